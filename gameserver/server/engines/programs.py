"""A program that plays, as a table of a TOML file describes it."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from pydantic import Field, field_validator

from gameserver.framework.engine import Setting
from gameserver.framework.settings import Settings
from gameserver.framework.storage.accounts import LoginError, check_name

_QUOTED_OR_ESCAPED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_ESCAPED = re.compile(r"\\.", re.DOTALL)
_UNKNOWN_TO_SHLEX = {"\\\n": "", "\\$": "$", "\\`": "`"}


class Program(Settings):
    name: str
    command: tuple[str, ...] = Field(default=(), min_length=1)
    protocol: str = "stdio"
    settings: dict[str, Setting] = {}
    """For the engine itself, such as the options of UCI."""

    @field_validator("name")
    @classmethod
    def _usable(cls, name: str) -> str:
        try:
            check_name(name)
        except LoginError as error:
            raise ValueError(str(error)) from None
        return name

    @field_validator("command", mode="before")
    @classmethod
    def _into_words(cls, command: object) -> object:
        return _split(command) if isinstance(command, str) else command

    def why_unrunnable(self, folder: Path) -> str | None:
        if not self.command:
            return "it needs a command"
        program = self.command[0]
        if any("\0" in word for word in self.command):
            return "its command holds a NUL"
        if shutil.which(folder / program if os.sep in program else program, path=search_path()):
            return None
        if not (folder / program).is_file():
            return f"there is no program {program}. Has it been built?"
        if os.sep not in program:
            return f"write ./{program} for the program in the file's folder"
        return f"{program} is not executable. Use chmod +x, or name its interpreter first"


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
