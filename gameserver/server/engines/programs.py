"""A program that plays, as a table of a TOML file describes it."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from gameserver.framework.engine import Setting
from gameserver.framework.settings import ConfigPath, Settings
from gameserver.framework.storage.accounts import LoginError, check_name

_QUOTED_OR_ESCAPED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_ESCAPED = re.compile(r"\\.", re.DOTALL)
_UNKNOWN_TO_SHLEX = {"\\\n": "", "\\$": "$", "\\`": "`"}


def _into_words(command: object) -> object:
    return _split(command) if isinstance(command, str) else command


def _without_nul(command: tuple[str, ...]) -> tuple[str, ...]:
    if any("\0" in word for word in command):
        raise ValueError("it holds a NUL")
    return command


Command = Annotated[tuple[str, ...], BeforeValidator(_into_words), AfterValidator(_without_nul)]
Mebibytes = Annotated[int, Field(ge=16, le=2**30, strict=True)]


class Program(Settings):
    name: str
    command: Command = Field(default=(), min_length=1)
    protocol: str = "stdio"
    settings: dict[str, Setting] = {}
    """For the engine itself, such as the options of UCI."""
    folder: ConfigPath | None = None
    """Where it runs. No other program can see it."""
    memory: Mebibytes | None = None

    @field_validator("name")
    @classmethod
    def _usable(cls, name: str) -> str:
        try:
            check_name(name)
        except LoginError as error:
            raise ValueError(str(error)) from None
        return name

    @field_validator("folder")
    @classmethod
    def _exists(cls, folder: Path) -> Path:
        if not folder.is_dir():
            raise ValueError(f"there is no folder {folder}")
        return folder.resolve()

    def why_unrunnable(self, usual_folder: Path) -> str | None:
        if not self.command:
            return "it needs a command"
        program, folder = self.command[0], self.folder or usual_folder
        if shutil.which(folder / program if os.sep in program else program, path=search_path()):
            return None
        if not is_file(folder / program):
            return f"there is no program {program}. Has it been built?"
        if os.sep not in program:
            return f"write ./{program} for the program in the folder that it runs in"
        return f"{program} is not executable. Use chmod +x, or name its interpreter first"


def is_file(path: Path) -> bool:
    """A word of a command may be too long to be the name of a file."""
    return os.path.isfile(path)  # noqa: PTH113


def search_path() -> str:
    """This installation comes first, so that `python3` and `gameserver` are the ones running."""
    return os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])


def _split(command: str) -> list[str]:
    """Split as a shell would. `shlex` lacks some escapes, among them the one that joins lines."""

    def unescape(part: re.Match[str]) -> str:
        if part[0].startswith("'"):
            return part[0]
        return _ESCAPED.sub(lambda pair: _UNKNOWN_TO_SHLEX.get(pair[0], pair[0]), part[0])

    return shlex.split(_QUOTED_OR_ESCAPED.sub(unescape, command))
