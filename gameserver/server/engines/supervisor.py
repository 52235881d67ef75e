"""Runs one bot, and ends it and all that it started once it exits or the server says so.

This is a script, which imports nothing of ours so as to start quickly. Its arguments are the bot's
niceness and command. As a process of its own, it still does its job after the server is killed.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

STOP = 3
"""A pipe from the server, on which nothing ever comes but its end."""
REPORT = 4
"""A pipe to the server, for a sentence on how the bot ended by itself."""

_PR_SET_CHILD_SUBREAPER = 36


def supervise(niceness: int, command: list[str]) -> None:
    # What the terminal or a supervisor sends to the server's group must miss us. Linux shares the
    # CPU evenly between sessions, which is fair in a contest, but would undo any niceness.
    if niceness:
        os.nice(niceness)
        os.setpgid(0, 0)
    else:
        os.setsid()
    if sys.platform == "linux":  # orphans become ours, so none gets away by forking twice
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        bot = subprocess.Popen(command, process_group=0)
    except OSError as error:
        _report(f"It could not be started: {error.strerror}.")
        return
    try:
        while bot.poll() is None:
            readable, _, _ = select.select([STOP, signals], [], [])
            if STOP in readable or set(os.read(signals, 512)) != {signal.SIGCHLD}:
                return
        _report(_describe(bot.returncode))
    finally:
        _end_all(bot.pid)


def _describe(status: int) -> str:
    if status < 0:
        return f"It was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"It exited with status {status}."


def _report(sentence: str) -> None:
    with suppress(BrokenPipeError):
        os.write(REPORT, sentence.encode())


def _end_all(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):  # which says that none is left
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


if __name__ == "__main__":
    supervise(int(sys.argv[1]), sys.argv[2:])
