"""A tournament's file, read and checked."""

import os
import re
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from gameserver.codecs.pbrain.adapter import GAME as PBRAIN_GAME
from gameserver.framework.config import pick, read_toml, validate
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Options
from gameserver.framework.settings import ConfigError, ConfigPath, Count, Seconds, Settings
from gameserver.framework.storage.accounts import LoginError, check_name
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.protocol import why_not_a_duel

HOST = "127.0.0.1"

_QUOTED_OR_ESCAPED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_ESCAPED = re.compile(r"\\.", re.DOTALL)
_UNKNOWN_TO_SHLEX = {"\\\n": "", "\\$": "$", "\\`": "`"}


class Bot(Settings):
    name: str
    command: tuple[str, ...] = Field(min_length=1)
    protocol: Literal["xmlbot", "pbrain"] = "xmlbot"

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

    def words(self, port: int) -> list[str]:
        return [word.replace("{host}", HOST).replace("{port}", str(port)) for word in self.command]


class TournamentFile(Settings):
    game: str = "paper_soccer"
    games: list[ConfigPath] = []
    options: dict[str, Any] = {}
    gauntlet: str | None = None
    games_per_pair: Count = Field(default=2, le=100_000)
    opening_turns: int = Field(default=0, ge=0, le=1000, strict=True)
    seed: int = Field(default=0, strict=True)
    move_time: Seconds = 5
    start_time: Seconds = 10
    output_bytes: Count = 4 * 1024 * 1024
    concurrency: Count = Field(default=1, le=256)
    bot: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Terms:
    source: Path
    file: TournamentFile
    bots: Sequence[Bot]
    plugins: Plugins
    rules: Rules
    options: Options

    @property
    def folder(self) -> Path:
        return self.source.absolute().parent

    def fixed(self) -> JsonObject:
        """What every game must share, for its result to be comparable with the others'."""
        shared = self.file.model_dump(include={"game", "move_time", "opening_turns", "seed"})
        return {**shared, "options": self.options.model_dump(mode="json")}

    def environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GAMESERVER_")}
        return inherited | {
            "PATH": _search_path(),
            "PYTHONUNBUFFERED": "1",  # so that what a bot printed survives its being killed
            "GAMESERVER_GAME": self.rules.name,
            "GAMESERVER_OPTIONS": self.options.model_dump_json(),
            "GAMESERVER_MOVE_TIME": f"{self.file.move_time:g}",
            "GAMESERVER_RULES": os.pathsep.join(map(str, self.file.games)),
        }


def read_terms(path: Path) -> Terms:
    """Raises `ConfigError`, before any game is played, for all that can be known to be wrong."""
    folder, source = path.absolute().parent, str(path)
    file = validate(TournamentFile, read_toml(path), folder, source)
    plugins = Plugins.load(file.games)
    rules = pick(plugins.games, file.game, "game", source)
    if why := why_not_a_duel(rules):
        raise ConfigError(f"{source}: xmlbot cannot carry {rules.name}: {why}")
    options = validate(type(rules.default_options), file.options, folder, f"{source}: [options]")
    bots = []
    for number, table in enumerate(file.bot, 1):
        bots.append(bot := validate(Bot, table, folder, f"{source}: [[bot]] {number}"))
        if why := _why_unfit(bot, rules, folder):
            raise ConfigError(f"{source}: [[bot]] {number} ({bot.name}): {why}")
    if len(bots) < 2:
        raise ConfigError(f"{source}: it takes at least two [[bot]] tables")
    ((name, count),) = Counter(bot.name for bot in bots).most_common(1)
    if count > 1:
        raise ConfigError(f"{source}: {count} bots are called {name!r}")
    if file.gauntlet is not None:
        pick({bot.name: bot for bot in bots}, file.gauntlet, "bot", f"{source}: gauntlet")
    return Terms(path, file, bots, plugins, rules, options)


def _split(command: str) -> list[str]:
    """Split as a shell would. `shlex` lacks some escapes, among them the one that joins lines."""

    def unescape(part: re.Match[str]) -> str:
        if part[0].startswith("'"):
            return part[0]
        return _ESCAPED.sub(lambda pair: _UNKNOWN_TO_SHLEX.get(pair[0], pair[0]), part[0])

    return shlex.split(_QUOTED_OR_ESCAPED.sub(unescape, command))


def _why_unfit(bot: Bot, rules: Rules, folder: Path) -> str | None:
    program = bot.command[0]
    if any("\0" in word for word in bot.command):
        return "its command holds a NUL"
    if bot.protocol == "pbrain" and rules.name != PBRAIN_GAME:
        return f"pbrain carries only {PBRAIN_GAME}"
    if bot.protocol == "xmlbot" and not any("{port}" in word for word in bot.command):
        return f'its command needs the port to connect to, as in "{program} {{host}} {{port}}"'
    if shutil.which(folder / program if os.sep in program else program, path=_search_path()):
        return None
    if not (folder / program).is_file():
        return f"there is no program {program}. Has it been built?"
    if os.sep not in program:
        return f"write ./{program} for the program in the file's folder"
    return f"{program} is not executable. Use chmod +x, or name its interpreter first"


def _search_path() -> str:
    """This installation comes first, so that `python3` and `gameserver` are the ones running."""
    return os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
