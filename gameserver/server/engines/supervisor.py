"""Runs one bot, and ends it and all that it started once it exits or the server says so.

This is a script, which imports nothing of ours so as to start quickly. As a process of its own,
it still does its job after the server is killed. In a sandbox it is process 1, which the bot can
neither stop nor outlive, and it holds the bot to its limits.
"""

import ctypes
import errno
import fcntl
import json
import mmap
import os
import re
import resource
import select
import signal
import socket
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TypedDict

STOP = 3
"""A pipe from the server, on which nothing ever comes but its end."""
REPORT = 4
"""A pipe to the server, for a sentence on how the bot ended by itself."""
EXCESS = 5
"""A pipe to the server, for a sentence on the limit that the bot has passed."""
PORT = 6
"""A Unix socket, on which the server gets the port that the bot will connect to."""

HOST = "127.0.0.1"
MIB = 1024 * 1024
SUCCESS = "It exited with status 0."

_CHECK_TIME, _LONGEST_CHECK_TIME = 0.02, 0.2
_FEW_PROCESSES = 8
_FILE_COST = 1024  # what the kernel holds for a file, even an empty one
_RESIDENT = b"RssAnon", b"RssShmem", b"VmSwap"
_PROPORTIONAL = b"Pss_Anon", b"Pss_Shmem", b"SwapPss"
_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 4, 36
_SECCOMP_ALLOW, _SECCOMP_ERRNO = 0x7FFF0000, 0x00050000
_SECCOMP_MASKED_EQUAL = 7
_MMAP_FLAGS = 3  # the number of that argument
_CALLS = {
    # With these a bot could take its rival's share of the cores. They succeed, and do nothing.
    0: "sched_setaffinity sched_setscheduler sched_setattr setpriority setsid",
    # With these it could hold memory that is not counted, or keep notes in the kernel.
    errno.ENOSYS: "memfd_create memfd_secret shmget msgget semget io_uring_setup"
    " add_key request_key keyctl",
}


class Limits(TypedDict):
    memory: int
    """In MiB, with the files that it writes."""
    processes: int
    """Each thread counts as one."""
    cores: list[int]
    """Empty if it may use any."""
    scratch: list[str]
    """The folders whose files are held in memory."""


class Orders(TypedDict):
    """The script's one argument, in JSON."""

    command: list[str]
    """Empty, to learn only whether the limits can be set."""
    niceness: int
    has_port: bool
    limits: Limits | None
    """Set in a sandbox."""


def supervise(orders: Orders) -> None:
    limits = orders["limits"]
    if limits and os.getpid() != 1:
        sys.exit("Limits can be set only in a sandbox.")
    _detach(orders["niceness"])
    signals, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    command = _with_port(orders["command"]) if orders["has_port"] else orders["command"]
    restrict = partial(_restrict, limits, _call_filter()) if limits else None
    if restrict and not command:
        restrict()
        return
    try:
        bot = subprocess.Popen(command, process_group=0, preexec_fn=restrict)
    except OSError as error:
        _tell(REPORT, f"It could not be started: {error.strerror}.")
        return
    next_check = time.monotonic() + _CHECK_TIME
    try:
        while (status := _reap(bot.pid)) is None:
            wait = limits and max(0, next_check - time.monotonic())
            readable, _, _ = select.select([STOP, signals], [], [], wait)
            if STOP in readable or (readable and set(os.read(signals, 512)) != {signal.SIGCHLD}):
                return
            if not limits or (began := time.monotonic()) < next_check:
                continue
            if excess := _excess(limits):
                os.kill(-1, signal.SIGSTOP)  # not ended, so that the server hears the reason first
                _tell(EXCESS, excess)
                select.select([STOP], [], [], 1)
                return
            ended = time.monotonic()  # a slow check is made less often
            next_check = ended + min(max(_CHECK_TIME, 5 * (ended - began)), _LONGEST_CHECK_TIME)
        _tell(REPORT, _describe(status))
    finally:
        if not limits:  # in a sandbox, the kernel does it when process 1 exits
            _end_all(bot.pid)


def _detach(niceness: int) -> None:
    # What the terminal or a supervisor sends to the server's group must miss us. Linux shares the
    # CPU evenly between sessions, which is fair in a contest, but would undo any niceness.
    if niceness:
        os.nice(niceness)
        os.setpgid(0, 0)
        with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
            fcntl.ioctl(terminal, termios.TIOCNOTTY)
    else:
        os.setsid()
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that no orphan gets away by forking twice
        prctl(_PR_SET_DUMPABLE, int(os.getpid() != 1), 0, 0, 0)  # hides our pipes and our memory


def _with_port(command: list[str]) -> list[str]:
    """The port is opened here, because the server cannot reach into a sandbox's network."""
    with socket.create_server((HOST, 0)) as port, socket.socket(fileno=PORT) as server:
        socket.send_fds(server, [b"."], [port.fileno()])
        number = str(port.getsockname()[1])
    return [word.replace("{host}", HOST).replace("{port}", number) for word in command]


def _reap(bot: int) -> int | None:
    """Collect the orphans that have ended, and give the bot's status if it has."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == bot:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _describe(status: int) -> str:
    if status < 0:
        return f"It was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"It exited with status {status}." if status else SUCCESS


def _tell(pipe: int, sentence: str) -> None:
    with suppress(BrokenPipeError):
        os.write(pipe, sentence.encode())


def _end_all(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    import psutil  # late, since it is slow to load

    with suppress(ChildProcessError):  # which says that none is left
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


# The limits of a sandbox


def _call_filter() -> "partial[int]":
    """Gives the function that puts the filter in force, and that gives 0 if it could."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_SECCOMP_ALLOW))
    for error, names in _CALLS.items():
        for name in names.split():  # a name that the library does not know is passed over
            call = seccomp.seccomp_syscall_resolve_name(name.encode())
            seccomp.seccomp_rule_add_array(rules, _SECCOMP_ERRNO | error, call, 0, None)
    # The pages of such a mapping stay when no process has them in use, and cannot then be counted.
    flags = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    has_flags = struct.pack("IIQQ", _MMAP_FLAGS, _SECCOMP_MASKED_EQUAL, flags, flags)
    call = seccomp.seccomp_syscall_resolve_name(b"mmap")
    seccomp.seccomp_rule_add_array(rules, _SECCOMP_ERRNO | errno.EPERM, call, 1, has_flags)
    return partial(seccomp.seccomp_load, rules)


def _restrict(limits: Limits, load_filter: "partial[int]") -> None:
    """Runs in the bot's process, just before its program does."""
    if limits["cores"]:
        os.sched_setaffinity(0, limits["cores"])
    most = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 2 * limits["memory"] * MIB}
    # An older kernel would count the user's processes outside the sandbox too.
    if [int(part) for part in re.findall(r"\d+", os.uname().release)[:2]] >= [5, 14]:
        most[resource.RLIMIT_NPROC] = 2 * limits["processes"]
    for kind, value in most.items():
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (value, value))
    if load_filter():
        raise RuntimeError("the kernel refused the filter of system calls")


def _excess(limits: Limits) -> str | None:
    numbers = [it.name for it in os.scandir("/proc") if it.name.isdecimal() and it.name != "1"]
    free = limits["memory"] * MIB - sum(map(_stored, limits["scratch"]))
    with _paused(limits["cores"]) if len(numbers) > _FEW_PROCESSES else nullcontext():
        processes = list(map(_threads, numbers))
        if sum(map(len, processes)) > limits["processes"]:
            return f"It ran over {limits['processes']} processes and threads."
        resident = [_memory(each, "status", _RESIDENT) for each in processes]
    if sum(resident) <= free:
        return None
    # Pages that processes share were counted for each. The exact figure is slower to get.
    with _paused(limits["cores"]):
        exact = [_memory(each, "smaps_rollup", _PROPORTIONAL) for each in processes]
    if sum(own or most for own, most in zip(exact, resident, strict=True)) <= free:
        return None
    return f"It used over {limits['memory']:,} MiB of memory."


@contextmanager
def _paused(cores: list[int]) -> Iterator[None]:
    """A slow check runs in place of the bot, so that it takes no time from the bot's rival."""
    usual = os.sched_getaffinity(0)
    os.kill(-1, signal.SIGSTOP)
    os.sched_setaffinity(0, cores or usual)
    yield
    os.sched_setaffinity(0, usual)
    os.kill(-1, signal.SIGCONT)


def _threads(process: str) -> list[str]:
    try:
        with os.scandir(f"/proc/{process}/task") as threads:
            return [each.path for each in threads]
    except (FileNotFoundError, ProcessLookupError):
        return []


def _memory(threads: list[str], file: str, fields: tuple[bytes, ...]) -> int:
    """Any thread can tell a process's memory, except one that has ended."""
    for thread in threads:
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            lines = Path(thread, file).read_bytes().split(b"\n")
            if sizes := [int(line.split()[1]) for line in lines if line.startswith(fields)]:
                return sum(sizes) * 1024
    return 0


def _stored(folder: str) -> int:
    usage = os.statvfs(folder)
    files = usage.f_files - usage.f_ffree
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize + files * _FILE_COST


if __name__ == "__main__":
    supervise(json.loads(sys.argv[1]))
