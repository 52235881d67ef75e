"""Has the core imported as mypyc compiled it, provided that was from the source as it is now.

The Python is the truth. After an edit of a compiled module, all of it runs as it stands, until
`make compile` is run again.
"""

import hashlib
import os
import sys
import sysconfig
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

PACKAGE = Path(__file__).parent
FOLDER = PACKAGE / "_compiled"
SUFFIX: str = sysconfig.get_config_var("EXT_SUFFIX")
SWITCH = "GAMESERVER_INTERPRETED"

_MODULES = {
    "framework": "patches timing",
    "framework/lobby": "lobby pools presence registry router seats sessions",
    "framework/match": "clock decisions history match positions recorder schedule undo",
    "framework/rooms": "broadcaster bus ending handlers live membership moment moves outbox room"
    " roster saving seating starting timers validation waits",
    "framework/rules": "cells checkpoint exact portable position referee secrecy"
    " savepoint snapshots specs steps trying views",
    "framework/storage": "journal",
    "framework/storage/sql": "appending entries rows",
    "framework/wire": "adapter byte_queue connection costs deadline handler input output pacing"
    " scheduler sources state websocket",
    "codecs/gomokujson": "adapter board",
    "codecs/native": "adapter codec serialize updates",
    "codecs/objectpackets": "actions adapter positions",
    "codecs/superlab": "adapter codec",
    "codecs/xmlbot": "adapter codec notation plain writing",
}
FILES = [f"{folder}/{name}.py" for folder, names in _MODULES.items() for name in names.split()]
"""The modules that every message passes through."""


def stamp(package: Path = PACKAGE) -> str:
    """The name of a file that marks a build as made of this source, for this Python."""
    source = b"\0".join((package / file).read_bytes() for file in FILES)
    return f"{hashlib.sha256(SUFFIX.encode() + source).hexdigest()}.stamp"


class _Finder:
    def __init__(self) -> None:
        self._files = {file.name.removesuffix(SUFFIX): file for file in FOLDER.glob(f"*{SUFFIX}")}

    def find_spec(self, name: str, _path: object, _target: object = None, /) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def _is_fresh() -> bool:
    """Only a checkout, which has symlinks where a wheel has folders, can be edited."""
    return not (PACKAGE / "framework").is_symlink() or (FOLDER / stamp()).exists()


IS_IN_USE = not os.environ.get(SWITCH) and FOLDER.is_dir() and _is_fresh()

if IS_IN_USE:
    sys.meta_path.insert(0, _Finder())
