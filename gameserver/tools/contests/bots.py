"""A tournament's bots: its `[[bot]]` tables, the folders of a class, and their own `bot.toml`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from gameserver.framework.config import read_toml
from gameserver.framework.engine import Setting, is_for_engines
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.settings import ConfigError, Seconds, SecondsOrZero, Settings
from gameserver.framework.tables import validate
from gameserver.server.engines.programs import Command, Program
from gameserver.tools.contests.scaffold import OWN_FILE

_OWN_FILE_BYTES = 16384
_REMOTE_PROTOCOLS = ("native", "xmlbot")


class Times(Settings):
    bank: Seconds | None = None
    increment: SecondsOrZero = 0
    per_move: Seconds | None = None

    @model_validator(mode="after")
    def _sets_a_limit(self) -> Self:
        if self.control.first_turn is None:
            raise ValueError("give a bank, a per_move or both")
        return self

    @property
    def control(self) -> TimeControl:
        return TimeControl(self.bank, self.increment, self.per_move)


class _OwnFile(Settings):
    """What an entrant may decide. Its name, its time and its memory are the organiser's."""

    command: Command = Field(min_length=1)
    build: Command = ()
    protocol: str = "stdio"
    settings: dict[str, Setting] = {}


class _Table(Program):
    build: Command = ()
    time_control: Times | None = None


class Bot(_Table):
    has_own_command: bool = False
    """Whether its command comes from its author, and not from the organiser."""
    fault: str = ""
    """What is wrong with its own file. Then it forfeits, and the others play on."""

    @property
    def is_remote(self) -> bool:
        return not self.command and self.folder is None

    @property
    def own_time(self) -> TimeControl | None:
        return self.time_control.control if self.time_control else None


def class_tables(folder: Path, source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """For each subfolder, words that say where it is, and its `[[bot]]` table."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_dir())
    except OSError as error:
        raise ConfigError(f"{source}: bots_folder: {folder}: {error.strerror}") from None
    for path in paths:
        holds_results = (path / "terms.json").exists() and not (path / OWN_FILE).exists()
        if not (holds_results or path.name.startswith((".", "__"))):  # such as .git and __MACOSX
            yield str(path), {"name": path.name, "folder": path}


def read_bot(values: dict[str, Any], folder: Path, where: str) -> Bot:
    table = validate(_Table, values, folder, where)
    given = {key: getattr(table, key) for key in table.model_fields_set}
    if table.folder is not None and not table.command:
        try:
            given = _read_own_file(table.folder / OWN_FILE) | given | {"has_own_command": True}
        except ConfigError as error:
            return Bot(**given, fault=str(error))
    words = " ".join(given.get("command", ()))
    usual = "xmlbot" if "{port}" in words else "stdio" if "command" in given else "native"
    return Bot(**{"protocol": usual, **given})


def _read_own_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        lower = next(path.parent.glob(f"*/{OWN_FILE}"), None)
        hint = f", but there is {lower}: move that folder's files up" if lower else ""
        raise ConfigError(f"{path} is missing{hint}")
    if path.stat().st_size > _OWN_FILE_BYTES:
        raise ConfigError(f"{path} is over {_OWN_FILE_BYTES:,} bytes long")
    own = validate(_OwnFile, read_toml(path), path.parent, str(path))
    return {key: getattr(own, key) for key in own.model_fields_set}


def why_unfit(bot: Bot, plugins: Plugins, rules: Rules, folder: Path) -> str | None:
    if (protocol := plugins.protocols.get(bot.protocol)) is None:
        known = ", ".join(sorted(plugins.protocols))
        return f"unknown protocol {bot.protocol!r}. There are: {known}"
    engines = [name for name, each in plugins.protocols.items() if is_for_engines(each)]
    usable = _REMOTE_PROTOCOLS if bot.is_remote else (*engines, "xmlbot")
    if bot.protocol not in usable:
        return f"a bot with {'no' if bot.is_remote else 'a'} command speaks {' or '.join(usable)}"
    if why := protocol.why_not(rules):
        return f"{bot.protocol} cannot carry {rules.name}: {why}. Try stdio, which carries any game"
    if bot.time_control and rules.is_realtime:
        return "a real-time game has no clocks to set"
    if bot.settings and bot.protocol not in engines:
        return f"{bot.protocol} has no way to pass settings on"
    if bot.build and bot.folder is None:
        return "give it a folder, for its build to run in"
    if bot.is_remote:
        return None
    if bot.protocol == "xmlbot" and not any("{port}" in word for word in bot.command):
        example = f"{bot.command[0]} {{host}} {{port}}"
        return f'its command needs the port to connect to, as in "{example}"'
    return None if bot.build else bot.why_unrunnable(folder)
