"""Which of this machine's files a sandbox has, and where."""

import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import gameserver
from gameserver.server.engines.programs import is_file, search_path

_SYSTEM = "usr bin sbin lib lib32 lib64 libx32 nix/store sys/devices/system/cpu"
# Not all of /etc, which has the secrets of the machine and of its servers.
_SETTINGS = (
    "alternatives ld.so.* localtime passwd group nsswitch.conf hosts os-release"
    " java* python3* perl mono R fonts crypto-policies"
)
_INSTALLATION = "bin lib lib64 libexec include conf pyvenv.cfg"
"""What a program needs, of the folder that holds its `bin`. That folder could be a user's home."""


def installed() -> list[Path]:
    """The system's programs, this Python, and the packages and rule modules that are loaded."""
    paths = [Path("/", name) for name in _SYSTEM.split()]
    paths += (path for pattern in _SETTINGS.split() for path in Path("/etc").glob(pattern))
    pythons = (Path(prefix, "bin") for prefix in (sys.prefix, sys.base_prefix))
    for folder in *pythons, *map(Path, search_path().split(os.pathsep)):
        paths += _installation(folder)
    paths += map(Path, [site.getusersitepackages(), *folders_in("PYTHONPATH")])
    for module in [each for name, each in sys.modules.items() if "." not in name]:
        known = getattr(module, "__dict__", {})
        paths += map(Path, filter(None, known.get("__path__") or [known.get("__file__")]))
    paths += Path(gameserver.__file__).parent.iterdir()  # in a checkout, some are symlinks
    return _outermost(paths)


def folders_in(variable: str) -> list[str]:
    """As absolute paths, or they would lead into the bot's own folder."""
    entries = filter(None, os.environ.get(variable, "").split(os.pathsep))
    return [str(Path(each).resolve()) for each in entries]


def named_in(command: Sequence[str], folder: Path) -> list[Path]:
    """The program and the files that a command names, other than those in its own folder."""
    program = shutil.which(command[0], path=search_path()) if os.sep not in command[0] else None
    paths = [
        Path(os.path.normpath(folder / word)) for word in (program or command[0], *command[1:])
    ]
    files = [path for path in paths if not path.is_relative_to(folder) and is_file(path)]
    if paths[0] in files:
        files += _installation(paths[0].resolve().parent)
    return _outermost(files)


def arguments(
    shown: Iterable[Path], own: Mapping[Path, list[str]], hidden: Iterable[Path]
) -> list[str]:
    """For bubblewrap. `own` has the arguments that mount a folder, by its path without symlinks.

    A path is hidden even inside one that is shown, and the other way round. The innermost decides.
    """
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown} | dict(own)
    covers = {}
    for secret in {path.resolve() for path in hidden if path.exists()}:
        for path in mounts:
            if (real := _real(path)) in secret.parents:
                covers[path / secret.relative_to(real)] = secret
    words: list[str] = []
    last: list[str] = []
    is_shown: dict[Path, bool] = {}
    for path in sorted({*mounts, *covers}):
        is_in_view = next((is_shown[each] for each in path.parents if each in is_shown), False)
        if path in own or (path not in covers and not is_in_view):
            words += mounts[path]
            is_shown[path] = True
        elif path in covers and is_in_view:
            is_folder = covers[path].is_dir()
            words += ["--tmpfs", str(path)] if is_folder else ["--ro-bind", os.devnull, str(path)]
            last += ["--remount-ro", str(path)] if is_folder else []
            is_shown[path] = False
    return words + last


def _installation(folder: Path) -> Iterator[Path]:
    if folder.is_absolute() and folder.name in ("bin", "sbin"):
        yield folder
        yield from (folder.parent / name for name in _INSTALLATION.split())


def _outermost(paths: Iterable[Path]) -> list[Path]:
    """Those that exist, both as they are written and without symlinks, less any inside another."""
    existing = [Path(os.path.normpath(it)) for it in set(paths) if os.access(it, os.R_OK)]
    found = {each for path in existing for each in (path.absolute(), _real(path))}
    return [path for path in found if found.isdisjoint(path.parents)]


@cache
def _real(path: Path) -> Path:
    return path.resolve()
