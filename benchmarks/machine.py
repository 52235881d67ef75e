"""The hardware and the versions that a run's figures belong to."""

import os
import platform
import sqlite3
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.servers import pinned_packages
from gameserver import compiled

LOAD = "Load average before the run"
_DISTRIBUTIONS = ("gameserver-framework", "twisted", "msgspec", "mypy", "pydantic", "websockets")


def describe(folder: Path, *, with_peers: bool) -> dict[str, str]:
    fields = (line.partition(":") for line in _output("lscpu").splitlines())
    model = next((value.strip() for key, _, value in fields if key.strip() == "Model name"), "")
    memory = psutil.virtual_memory().total / 2**30
    disk = _output("findmnt", "--noheadings", "--output", "FSTYPE", "--target", str(folder))
    cores = len(os.sched_getaffinity(0))
    core = "compiled" if compiled.IS_IN_USE else "interpreted"
    build = "debug" if sysconfig.get_config_var("Py_DEBUG") else "release"
    system = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Linux {platform.release()}"
    facts = {
        "Hardware": f"{cores} cores of {model} ({platform.machine()}), {memory:.1f} GiB",
        "System": f"{system}, with the journal on {disk}",
        LOAD: f"{os.getloadavg()[0]:.2f}",
        "Python": f"{sys.version}, a {build} build",
        "Ours": f"the core {core}, SQLite {sqlite3.sqlite_version}, "
        + ", ".join(f"{name} {version(name)}" for name in _DISTRIBUTIONS),
    }
    if with_peers:
        pins = pinned_packages() | {"pettingzoo": version("pettingzoo")}
        facts["Peers"] = ", ".join(f"{name} {pin}" for name, pin in pins.items())
    return facts


def _output(*command: str) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.check_output(command, text=True, env=environment).strip()
