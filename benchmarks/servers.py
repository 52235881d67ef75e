"""Starts a server in a process of its own, and reads what it costs."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from gameserver import compiled
from gameserver.tools.load.engine import Address

PEERS = Path(__file__).parent / "peers"
EXAMPLES = Path(__file__).parents[1] / "examples"

_START_TIME = 60
_LISTENER = re.compile(r"^  (\S+) +\w+://([\d.]+):(\d+)\s", re.MULTILINE)
_TROUBLE = re.compile(r"Traceback|#error\]|#critical\]|^\w*Error\b|^ERROR|Uncaught", re.MULTILINE)


class BenchmarkError(Exception):
    """Something went wrong, so no figure can be trusted."""


@dataclass(frozen=True)
class Server:
    pid: int
    addresses: Mapping[str, Address]
    start_up_seconds: float
    log: Path
    partner: "Server | None" = None
    """Another node of its cluster, whose CPU counts as its own."""

    def cpu_seconds(self) -> float:
        """By the process's CPU clock, which counts all its threads, past and present."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise BenchmarkError("the server's process is gone")
        return time.clock_gettime(clock.value) + (self.partner.cpu_seconds() if self.partner else 0)

    def resident_bytes(self) -> int:
        return psutil.Process(self.pid).memory_info().rss


def listener(protocol: str, **keys: object) -> str:
    """A `[[listen]]` table on a free loopback port."""
    keys = {"protocol": protocol, "endpoint": "tcp:0:interface=127.0.0.1", **keys}
    return "[[listen]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def games(*files: Path) -> str:
    """The key that loads these games. It comes before any table."""
    return f"games = {json.dumps([str(file) for file in files])}\n"


def daemon(
    folder: Path, config: str, *, interpreted: bool = False, may_stop: bool = False
) -> AbstractContextManager[Server]:
    (folder / "gameserver.toml").write_text(config)
    twistd = Path(sys.executable).with_name("twistd")
    command = [str(twistd), "-n", "--pidfile=", "gameserver", "--config", "gameserver.toml"]
    switch = ["env", f"{compiled.SWITCH}=1"] if interpreted else []
    return _running(switch + command, folder, ready="reactor class", may_stop=may_stop)


def node(folder: Path, script: str) -> AbstractContextManager[Server]:
    return _running(
        [str(PEERS / "node_modules/node/bin/node"), str(PEERS / script)], folder, ready="  peer "
    )


def workerd(folder: Path) -> AbstractContextManager[Server]:
    """The program itself, since npm's launcher would be a process of its own."""
    (program,) = PEERS.glob("node_modules/@cloudflare/workerd-*/bin/workerd")
    command = [str(program), "serve", str(PEERS / "workerd.capnp"), "--control-fd=1"]
    return _running(command, folder, ready='"port"', read_addresses=_control_addresses)


def pinned_packages() -> dict[str, str]:
    return dict(json.loads((PEERS / "package.json").read_text())["dependencies"])


def install_node_peers() -> None:
    if not (shutil.which("node") and shutil.which("npm")):
        raise BenchmarkError("the peers need Node and npm. Install them, or pass --no-peers")
    if subprocess.run(["npm", "ls"], cwd=PEERS, capture_output=True).returncode:
        command = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
        if subprocess.run(command, cwd=PEERS, stdout=sys.stderr).returncode:
            raise BenchmarkError("npm could not install the peers")


def _banner_addresses(log: str) -> dict[str, Address]:
    return {name: (host, int(port)) for name, host, port in _LISTENER.findall(log)}


def _control_addresses(log: str) -> dict[str, Address]:
    events = (json.loads(line) for line in log.splitlines() if '"port"' in line)
    return {event["socket"]: ("127.0.0.1", event["port"]) for event in events}


@contextmanager
def _running(
    command: Sequence[str],
    folder: Path,
    ready: str,
    may_stop: bool = False,
    read_addresses: Callable[[str], Mapping[str, Address]] = _banner_addresses,
) -> Iterator[Server]:
    log, began = folder / "server.log", time.monotonic()
    environment = os.environ | {"NODE_ENV": "production"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        while ready not in (text := log.read_text()):
            if process.poll() is not None or time.monotonic() > began + _START_TIME:
                raise BenchmarkError(f"the server did not start:\n{log.read_text()}")
            time.sleep(0.005)
        yield Server(process.pid, read_addresses(text), time.monotonic() - began, log)
        if process.poll() is not None and not may_stop:
            raise BenchmarkError(f"the server stopped:\n{log.read_text()[-2000:]}")
    finally:
        process.kill()
        process.wait()
    if trouble := _TROUBLE.search(text := log.read_text()):
        raise BenchmarkError(f"the server logged an error:\n{text[trouble.start() :][:2000]}")
