"""A `stdio` bot that takes too much of one thing on its first turn. Each has a bound of its own."""

import ctypes
import json
import os
import sys
import threading
import time
from pathlib import Path

MIB = 2**20


def hold(mebibytes):
    held = b"x" * mebibytes * MIB
    time.sleep(30)
    os._exit(len(held) == 0)


def take(what):
    match what:
        case "forks":
            for _ in range(7):  # 128 processes
                os.fork()
        case "threads":
            for _ in range(50):
                threading.Thread(target=time.sleep, args=[30]).start()
        case "children":  # each is within the limit
            for _ in range(4):
                if not os.fork():
                    hold(60)
        case "thread":  # it outlives the first one, whose status then shows no memory
            threading.Timer(0.1, hold, [200]).start()
            ctypes.CDLL(None).pthread_exit(None)
        case "shared":  # which is one copy, and within the limit
            held = b"x" * 60 * MIB
            for _ in range(4):
                if not os.fork():
                    time.sleep(30)
                    os._exit(len(held) == 0)
            time.sleep(0.2)
            return
        case folder:
            for number in range(20):
                Path(folder, f"ballast-{number}").write_bytes(bytes(10 * MIB))
    hold(1)


wanted = sys.argv[1:]
for line in sys.stdin:
    if (message := json.loads(line))["type"] == "turn":
        while wanted:
            take(wanted.pop())
        print(json.dumps(message["legal"][-1]))
