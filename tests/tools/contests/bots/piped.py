"""A `stdio` bot that takes the same one of its legal actions, and copies its input to stderr."""

import json
import sys
import time

manners = sys.argv[1:]
choice = -1 if "last" in manners else 1 if "second" in manners else 0
if "slow-start" in manners:
    time.sleep(1.5)

for line in sys.stdin:
    print("<", line, end="", file=sys.stderr)
    message = json.loads(line)
    if message["type"] == "turn":
        if "late" in manners:
            time.sleep(message["time_left"] + 0.15)
        print("a stray line")
        if "mumbling" in manners:
            print("thinking...", end="")
        print("null" if "idle" in manners else json.dumps(message["legal"][choice]))
