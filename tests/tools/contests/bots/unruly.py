"""Bots that misbehave, each in one way. They use bare sockets, so that they start quickly."""

import os
import re
import signal
import socket
import sys
import time
from pathlib import Path

manner, host, port = sys.argv[1:4]


def connect(name="unruly"):
    link = socket.create_connection((host, int(port)))
    hello = f'<message type="hello"><mod-type>player</mod-type><name>{name}</name></message>'
    link.sendall(hello.encode())
    return link


def await_turn(link):
    for line in link.makefile():
        if 'begin="true"' in line or 'type="move"' in line:
            return


def echo(link):
    for line in link.makefile():
        print(line, end="")


def leave_an_orphan():
    """One that has forked twice, into a session of its own, and ignores polite signals."""
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(100)
        os._exit(0)
    os.wait()


match manner:
    case "exit":
        print("Goodbye before hello", file=sys.stderr)
        sys.exit(3)
    case "crash":
        leave_an_orphan()
        await_turn(link := connect())
        os.kill(os.getpid(), signal.SIGKILL)
    case "hang":
        leave_an_orphan()
        echo(connect())
        time.sleep(100)
    case "absent":
        time.sleep(100)
    case "flood":
        while True:
            print("x" * 1000)
    case "babble":
        link = connect()
        await_turn(link)
        link.sendall(b'<message type="nonsense"></message>' * 1000)
        echo(link)
    case "twice":
        link = connect("someone else")
        await_turn(link)
        try:
            connect()
        except ConnectionRefusedError:
            print("The second connection was refused.")
    case "gate":  # plays Gomoku along its own row, but stalls on its turn while a named file exists
        link = connect()
        for_me = iter(range(15))
        for line in link.makefile():
            if side := re.search(r'side="(-?1)"', line):
                row = int(side[1]) + 1
            if 'begin="true"' in line or 'type="move"' in line:
                if any(Path(name).exists() for name in sys.argv[4:]):
                    leave_an_orphan()
                    print("Stalled.")
                    time.sleep(100)
                move = f"<type>{next(for_me)}</type><type>{row}</type>"
                link.sendall(f'<message type="move">{move}</message>'.encode())
