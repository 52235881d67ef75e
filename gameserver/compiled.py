"""Has the core imported as mypyc compiled it, provided that was from the source as it is now.

The Python is the truth. After any edit it runs as it stands, until `make compile` is run again.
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


def stamp(package: Path = PACKAGE) -> str:
    """The name of a file that marks a build as made of this source, for this Python.

    Modules that are not compiled count too, since their types and constants are built in.
    """
    files = sorted(
        file for part in ("framework", "codecs") for file in (package / part).rglob("[!.]*.py")
    )
    source = b"\0".join(file.read_bytes() for file in files)
    return f"{hashlib.sha256(SUFFIX.encode() + source).hexdigest()}.stamp"


class _Finder:
    def __init__(self) -> None:
        self._files = {file.name.removesuffix(SUFFIX): file for file in FOLDER.glob(f"*{SUFFIX}")}

    def find_spec(self, name: str, _path: object, _target: object = None, /) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


IS_IN_USE = not os.environ.get(SWITCH) and FOLDER.is_dir() and (FOLDER / stamp()).exists()

if IS_IN_USE:
    sys.meta_path.insert(0, _Finder())
