"""Runs a bot inside bubblewrap, with its own files, processes and network."""

import json
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from twisted.logger import Logger

from gameserver.framework.config import Plan
from gameserver.server.engines import mounts, supervisor
from gameserver.server.engines.programs import Program
from gameserver.server.engines.supervisor import Limits, Orders

MEMORY = 1024
PROCESSES = 256

# /dev/full gives zeros too, but cannot be mapped as memory that nobody could count.
_SEPARATE = (
    "--unshare-all --unshare-user --disable-userns --cap-drop ALL --as-pid-1"
    " --proc /proc --dev /dev --dev-bind /dev/full /dev/zero --tmpfs /tmp"
)
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "JAVA_HOME")
_SEARCH_PATHS = ("PYTHONPATH", "LD_LIBRARY_PATH")

log = Logger(namespace="gameserver")


class NoSandbox(Exception):
    """The message says why none can be made here."""


@dataclass(frozen=True)
class Sandbox:
    """Get one from `find`, and fit it to each bot with `for_program`."""

    bubblewrap: str
    shown: Sequence[Path]
    has_overlays: bool
    """Whether a bot can write in its own folder. If not, it still has /tmp."""
    hidden: Sequence[Path] = ()
    memory: int = MEMORY
    processes: int = PROCESSES
    cores: Sequence[int] = ()
    source: Path | None = None
    """The folder that the bot sees in place of the one that it runs in."""
    keeps_files: bool = False
    """Whether what it writes in that folder stays, as for a build."""

    @classmethod
    def find(cls, folders: Iterable[Path], hidden: Iterable[Path]) -> Self:
        """Try it out on each file system that has one of the `folders`. Raises `NoSandbox`."""
        if sys.platform != "linux":
            raise NoSandbox("bubblewrap needs Linux")
        if (bubblewrap := shutil.which("bwrap")) is None:
            raise NoSandbox("bubblewrap is not installed")
        sandbox = cls(bubblewrap, mounts.installed(), True, list(hidden))
        samples = {folder.stat().st_dev: folder for folder in folders}.values()
        for each in sandbox, replace(sandbox, has_overlays=False):
            if (why := next(filter(None, map(each._why_unusable, samples)), None)) is None:
                return each
        raise NoSandbox(why)

    def for_program(self, program: Program, folder: Path, is_trusted: bool = True) -> Self:
        """If the operator wrote its command, it is `is_trusted` with the files that that names."""
        named = mounts.named_in(program.command, folder) if is_trusted else []
        secrets = {path.resolve() for path in self.hidden}
        allowed = (it for it in named if secrets.isdisjoint([it.resolve(), *it.resolve().parents]))
        return replace(self, shown=[*self.shown, *allowed], memory=program.memory or self.memory)

    def command(self, orders: Orders, folder: Path) -> list[str]:
        """What starts the supervisor in the sandbox."""
        place, source = str(real := folder.resolve()), str(self.source or folder)
        scratch = ["/tmp", "/dev"]
        if self.keeps_files:
            own = ["--bind", source, place]
        elif self.has_overlays:
            own = ["--overlay-src", source, "--tmp-overlay", place]
            scratch.append(place)
        else:
            own = ["--ro-bind", source, place]
        limits = Limits(
            memory=self.memory, processes=self.processes, cores=[*self.cores], scratch=scratch
        )
        return [
            self.bubblewrap,
            *_SEPARATE.split(),
            *mounts.arguments(self.shown, {real: own}, self.hidden),
            *("--remount-ro", "/", "--chdir", place),
            # Isolated, so that it loads nothing from a folder in which the bot has a say.
            *(sys.executable, "-IS", supervisor.__file__, json.dumps(orders | {"limits": limits})),
        ]

    def environment(self) -> dict[str, str]:
        """All that a bot gets of the server's environment."""
        heap = self.memory * 3 // 4  # Java and Node would go by the machine's memory
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "HOME": "/tmp",
            **{name: os.pathsep.join(mounts.folders_in(name)) for name in _SEARCH_PATHS},
            "PYTHONUSERBASE": site.getuserbase(),
            "GAMESERVER_MEMORY": str(self.memory),
            "JAVA_TOOL_OPTIONS": f"-Xmx{heap}m",
            "NODE_OPTIONS": f"--max-old-space-size={heap}",
        }

    def _why_unusable(self, folder: Path) -> str | None:
        command = self.command(Orders(command=[], niceness=0, has_port=False, limits=None), folder)
        done = subprocess.run(command, env=self.environment(), capture_output=True, text=True)
        if done.returncode == 0:
            return None
        return done.stderr.strip().rpartition("\n")[2].rstrip(".") or "bubblewrap failed"


def sandbox_for_opponents(plan: Plan, programs: Iterable[Program]) -> Sandbox | None:
    """The operator chose these programs, so where there is no sandbox they run without one."""
    folders = [each.folder for each in programs if each.folder]
    try:
        return Sandbox.find(
            [plan.folder, *folders], filter(None, [plan.data, plan.source, *folders])
        )
    except NoSandbox as why:
        log.warn("The [[opponent]] engines run without a sandbox: {why}", why=str(why))
        return None
