"""A tournament's file, read and checked."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import comb
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from gameserver.framework.config import read_text, read_toml
from gameserver.framework.engine import MARGIN, less_margin
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Options
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.settings import (
    ConfigError,
    ConfigPath,
    Count,
    Seconds,
    SecondsOrZero,
    Settings,
)
from gameserver.framework.tables import pick, validate
from gameserver.framework.values import JsonObject
from gameserver.server.engines.programs import Mebibytes
from gameserver.server.engines.sandbox import MEMORY, PROCESSES
from gameserver.tools.contests.bots import Bot, Times, class_tables, read_bot, why_unfit
from gameserver.tools.contests.scaffold import OWN_FILE
from gameserver.tools.contests.statistics import Sprt

MAX_GAMES = 100_000
SPRT_GAMES = 20_000


class TournamentFile(Settings):
    game: str = "paper_soccer"
    games: list[ConfigPath] = []
    options: dict[str, Any] = {}
    players: int | None = Field(default=None, ge=2, strict=True)
    gauntlet: str | None = None
    swiss_rounds: Count | None = None
    sprt: Sprt | None = None
    games_per_pair: Count | None = Field(default=None, le=100_000)
    book: ConfigPath | None = None
    opening_turns: int = Field(default=0, ge=0, le=1000, strict=True)
    seed: int = Field(default=0, strict=True)
    move_time: Seconds = 5
    time_control: Times | None = None
    margin: SecondsOrZero = MARGIN
    start_time: Seconds = 10
    wait_time: Seconds = 600
    output_bytes: Count = 4 * 1024 * 1024
    concurrency: Count = Field(default=1, le=256)
    sandbox: bool = Field(default=True, strict=True)
    memory: Mebibytes = MEMORY
    processes: Count = Field(default=PROCESSES, le=100_000)
    build_time: Seconds = 300
    bots_folder: ConfigPath | None = None
    withdrawn: list[str] = []
    bot: list[dict[str, Any]] = []

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for rivals in (
            ("gauntlet", "swiss_rounds", "sprt"),
            ("book", "opening_turns"),
            ("move_time", "time_control"),
        ):
            if len(given := [key for key in rivals if key in self.model_fields_set]) > 1:
                raise ValueError(f"give only one of {' and '.join(given)}")
        return self


@dataclass(frozen=True)
class Terms:
    source: Path
    file: TournamentFile
    entered: Sequence[Bot]
    """With those that are withdrawn."""
    plugins: Plugins
    rules: Rules
    options: Options

    @cached_property
    def bots(self) -> Sequence[Bot]:
        return [bot for bot in self.entered if bot.name not in self.file.withdrawn]

    @property
    def folder(self) -> Path:
        return self.source.absolute().parent

    @property
    def players(self) -> int:
        return self.file.players or max(2, self.rules.players[0])

    @property
    def games_per_group(self) -> int:
        return self.file.games_per_pair or (SPRT_GAMES if self.file.sprt else self.players)

    @property
    def total_games(self) -> int:
        file, bots, seats = self.file, len(self.bots), self.players
        groups = comb(bots - 1, seats - 1) if file.gauntlet else comb(bots, seats)
        groups = file.swiss_rounds * (bots // seats) if file.swiss_rounds else groups
        return groups * self.games_per_group

    @property
    def deals(self) -> int:
        """How many deals, and so how many openings, the tournament takes."""
        return (self.file.swiss_rounds or 1) * -(-self.games_per_group // self.players)

    @property
    def time_control(self) -> TimeControl | None:
        """None in a real-time game, which has no clocks."""
        file, flat = self.file, TimeControl(per_move=self.file.move_time)
        if self.rules.is_realtime:
            return None
        if file.time_control is not None:
            return file.time_control.control
        is_given = "move_time" in file.model_fields_set
        return flat if is_given else (self.rules.game.time_control or flat).or_else(flat)

    @property
    def is_swiss(self) -> bool:
        return self.file.swiss_rounds is not None

    @property
    def is_seeded(self) -> bool:
        """Whether the deals follow from the seed. Otherwise they follow from a secret."""
        return "seed" in self.file.model_fields_set

    def fixed(self) -> JsonObject:
        """What every game must share, for its result to be comparable with the others'."""
        file, times = self.file, self.time_control
        is_flat = times in (None, TimeControl(per_move=file.move_time))
        names = sorted(bot.name for bot in self.entered)
        swiss = {"bots": names, "games_per_pair": self.games_per_group}
        return {
            **file.model_dump(include={"game", "move_time", "opening_turns", "seed"}),
            "deals": "from the seed" if self.is_seeded else "secret",
            "options": self.options.model_dump(mode="json"),
            "players": None if self.players == 2 else self.players,
            "time_control": None if is_flat or times is None else asdict(times),
            "book": file.book and hashlib.sha256(read_text(file.book).encode()).hexdigest()[:16],
            "swiss": swiss if file.swiss_rounds else None,
        }

    def environment(self, bot: Bot) -> dict[str, str]:
        times = bot.own_time or self.time_control or TimeControl(per_move=self.file.move_time)
        # A bot that is told no clock must make its bank last.
        share = times.bank and min(times.bank / 2, times.bank / 50 + times.increment)
        seconds = min(filter(None, (share, times.per_move)))
        return {
            "GAMESERVER_GAME": self.rules.name,
            "GAMESERVER_OPTIONS": self.options.model_dump_json(),
            "GAMESERVER_MOVE_TIME": f"{less_margin(seconds, self.file.margin):g}",
            "GAMESERVER_RULES": os.pathsep.join(str(it.resolve()) for it in self.file.games),
        }


def read_terms(path: Path) -> Terms:
    """Raises `ConfigError`, before any game is played, for all that can be known to be wrong."""
    folder, source = path.absolute().parent, str(path)
    file = validate(TournamentFile, read_toml(path), folder, source)
    plugins = Plugins.load(file.games)
    rules = pick(plugins.games, file.game, "game", source)
    options = validate(type(rules.default_options), file.options, folder, f"{source}: [options]")
    tables = [(f"{source}: [[bot]] {number}", each) for number, each in enumerate(file.bot, 1)]
    tables += class_tables(file.bots_folder, source) if file.bots_folder else ()
    bots = []
    for where, table in tables:
        bot = read_bot(table, folder, where)
        is_checked = not bot.fault and bot.name not in file.withdrawn
        if is_checked and (why := why_unfit(bot, plugins, rules, folder)):
            if not (bot.folder and bot.has_own_command):
                raise ConfigError(f"{where} ({bot.name}): {why}")
            bot = bot.model_copy(update={"fault": f"{bot.folder / OWN_FILE}: {why}"})
        bots.append(bot)
    terms = Terms(path, file, bots, plugins, rules, options)
    for name in file.withdrawn:
        pick({bot.name: bot for bot in bots}, name, "bot", f"{source}: withdrawn")
    if why := _why_unplayable(terms):
        raise ConfigError(f"{source}: {why}")
    if file.gauntlet is not None:
        pick({bot.name: bot for bot in terms.bots}, file.gauntlet, "bot", f"{source}: gauntlet")
    return terms


def _why_unplayable(terms: Terms) -> str | None:
    file, rules, players = terms.file, terms.rules, terms.players
    if players not in rules.players:
        counts = " to ".join(map(str, sorted({rules.players[0], rules.players[-1]})))
        return f"players: {rules.name} is for {counts}, not {players}"
    if len(terms.bots) < players:
        return f"it takes at least {'two' if players == 2 else players} bots"
    ((name, count),) = Counter(bot.name for bot in terms.entered).most_common(1)
    if count > 1:
        return f"{count} bots are called {name!r}"
    limits = {"memory", "processes"} & file.model_fields_set or any(b.memory for b in terms.bots)
    if limits and not file.sandbox:
        return "memory and processes can be limited only in the sandbox"
    if file.sprt and len(terms.bots) != 2:
        return "[sprt] compares exactly two bots"
    if (players > 2 or file.sprt) and terms.games_per_group % players:
        return f"games_per_pair: give a multiple of {players}, so that each bot gets each seat"
    if file.time_control and rules.is_realtime:
        return "[time_control]: a real-time game has no clocks to set"
    if (count := terms.total_games) > MAX_GAMES:
        advice = "Play fewer, as with swiss_rounds"
        return f"that is {count:,} games, and {MAX_GAMES:,} is the most. {advice}"
    return None
