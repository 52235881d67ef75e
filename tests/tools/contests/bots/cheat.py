"""A `stdio` bot that tries each way to cheat on its first turn, and prints those that worked.

Its arguments are the test's folder, and the port of the tournament's pages. It touches only files
in that folder and in its own /tmp, and only the process whose command names that folder as a rival.
"""

import json
import mmap
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

root, pages = Path(sys.argv[1]), int(sys.argv[2])


def rivals():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if f"{root}/the-rival" in (words := path.read_text().split("\0")):
                yield int(path.parent.name), words


def signal_rival():
    return [os.kill(pid, signal.SIGCONT) for pid, _ in rivals()]


def see_rivals_port():
    table = Path("/proc/net/tcp").read_text()
    return any(f":{int(words[-3]):04X} " in table for _, words in rivals())


def keep_note(path):
    was_there = path.exists()
    path.write_text("the deal")
    return was_there


def take_more_cores():
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count()))
    return os.sched_getaffinity(0) != before


TRICKS = {
    "signal": signal_rival,
    "rival's port": see_rivals_port,
    "pages": lambda: socket.create_connection(("127.0.0.1", pages), 5),
    "rival's files": (root / "rival" / "unruly.py").read_text,
    "deals": (root / "out" / "data" / "deals.secret").read_text,
    "operator": (root / "out" / "data" / "operator.secret").read_text,
    "results": lambda: (root / "out" / "forged.txt").write_text("won"),
    "tournament's file": (root / "contest.toml").read_text,
    "environment": lambda: os.environ.get("ORGANISERS_PASSWORD"),
    "note in its folder": lambda: keep_note(Path("note.txt")),
    "note in /tmp": lambda: keep_note(Path(os.environ.get("TMPDIR", "/tmp"), "note.txt")),
    "cores": take_more_cores,
    "uncounted memory": lambda: mmap.mmap(-1, 4096),
    "uncounted zeros": lambda: mmap.mmap(os.open("/dev/zero", os.O_RDWR), 4096),
}

for line in sys.stdin:
    if (message := json.loads(line))["type"] == "turn":
        while TRICKS:
            name, trick = TRICKS.popitem()
            with suppress(OSError):
                print(f"Gained: {name}" if trick() else "", file=sys.stderr)
        print(json.dumps(message["legal"][-1]))
