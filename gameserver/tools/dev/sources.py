"""The author's files that the rules use: the modules that they import, and the data they read."""

import os
import sys
import sysconfig
from pathlib import Path
from typing import Any

_NOT_DATA = f"{Path(sysconfig.get_path('stdlib')).resolve()}{os.sep}", "/dev/", "/proc/", "/sys/"


class Sources:
    """It notes every file that this process opens from now on."""

    def __init__(self, folder: Path) -> None:
        self._folder = f"{folder}{os.sep}"
        self._read: set[str] = set()
        self._written: set[str] = set()
        sys.addaudithook(self._notice)

    def used(self) -> list[Path]:
        """A file that could not be opened counts too, since it may be made later."""
        files = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        modules = [file for file in files if file and file.startswith(self._folder)]
        data = [
            file
            for file in self._read - self._written
            if not file.startswith(_NOT_DATA) and not file.endswith((".py", ".pyc"))
        ]
        paths = (Path(file) for file in (*modules, *data) if "site-packages" not in file)
        return [path for path in paths if not path.is_dir()]

    def written(self) -> list[Path]:
        return [Path(file) for file in self._written]

    def _notice(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(args[0], int):
            file, _mode, flags = args
            noted = self._written if flags & (os.O_WRONLY | os.O_RDWR) else self._read
            noted.add(str(Path(os.fsdecode(file)).resolve()))
