"""Runs the built-in bot and the operator's engines as opponents, and keeps them in their seats.

Each plays from a process of its own. Its player's id says which it is and who called it, so that
whichever daemon has its room can start it again, and count it against the same caller.
"""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import count
from pathlib import Path

from twisted.logger import Logger

from gameserver.framework.config import Plan
from gameserver.framework.core import Core
from gameserver.framework.counts import THIS_MACHINE, Tallies
from gameserver.framework.engine import Assignment, is_for_engines
from gameserver.framework.keys import digest, new_secret
from gameserver.framework.players import OPPONENT_PREFIX, OPPONENT_TRAITS, Player
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.events import Envelope
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.settings import ConfigError, Seconds
from gameserver.framework.tables import pick, validate
from gameserver.framework.text import printable
from gameserver.framework.timing import Alarm
from gameserver.framework.wire.listener import ListenerPlan
from gameserver.framework.wire.network import Network
from gameserver.framework.wire.protocol import WireProtocol
from gameserver.server.engines.listener import BotListener
from gameserver.server.engines.process import STDERR, BotProcess
from gameserver.server.engines.programs import Program
from gameserver.server.engines.sandbox import Sandbox, sandbox_for_opponents
from gameserver.server.engines.searching import why_no_search
from gameserver.server.spawning import NICENESS, rule_files

MAX_BOTS = 8
MAX_FAILURES = 3
IDLE_TIME = 60
START_TIME = 60

_REVIEW_TIME = 10
_RESTART_TIME = 0.05
"""Above 0, so that nothing starts once the daemon is stopping and game time stands still."""

log = Logger(namespace="gameserver")


class Denial(Enum):
    UNFIT = auto()
    """The room has no seat that this bot can take."""
    TOO_OFTEN = auto()
    ALL_BUSY = auto()


class Denied(Exception):
    def __init__(self, kind: Denial, reason: str) -> None:
        super().__init__(reason)
        self.kind, self.reason = kind, reason


class _Table(Program):
    game: str | None = None
    think_time: Seconds = 2
    sandbox: bool = True


@dataclass(frozen=True)
class Offer:
    label: str
    name: str
    """Its players' name, before their number."""
    program: _Table
    protocol: WireProtocol
    games: Sequence[str]
    folder: Path
    sandbox: Sandbox | None = None
    random_in: Sequence[str] = ()
    """The games in which it plays at random, so that its level makes no difference."""


def read_offers(plan: Plan) -> dict[str, Offer]:
    """The built-in levels, and the `[[opponent]]` tables. Raises `ConfigError`."""
    games, protocols = plan.plugins.games, plan.plugins.protocols
    offers, listing = {}, [name for name, rules in games.items() if _lists_turns(rules)]
    stdio, random_in = protocols["stdio"], [name for name in listing if why_no_search(games[name])]
    for level in "easy", "normal", "hard":
        command = sys.executable, "-Pm", "gameserver", "searcher", "--stdio", f"--level={level}"
        program, label = _Table(name=level, command=command, think_time=10), f"{level.title()} bot"
        offers[level] = Offer(label, "Bot", program, stdio, listing, plan.folder, None, random_in)
    engines = {name: each for name, each in protocols.items() if is_for_engines(each)}
    numbered = {f"[[opponent]] {n}": values for n, values in enumerate(plan.file.opponent, 1)}
    tables = {where: validate(_Table, it, plan.folder, where) for where, it in numbered.items()}
    is_wanted = any(table.sandbox for table in tables.values())
    sandbox = sandbox_for_opponents(plan, tables.values()) if is_wanted else None
    for where, table in tables.items():
        protocol = pick(engines, table.protocol, "protocol of engines", where)
        carried = {name: rules for name, rules in games.items() if not protocol.why_not(rules)}
        if table.game is not None:
            carried = {table.game: pick(carried, table.game, f"game for {protocol.name}", where)}
        why = "that name is taken" if table.name in offers else table.why_unrunnable(plan.folder)
        if why:
            raise ConfigError(f"{where} ({table.name}): {why}")
        folder = table.folder or plan.folder
        own = sandbox.for_program(table, folder) if sandbox and table.sandbox else None
        offers[table.name] = Offer(table.name, table.name, table, protocol, [*carried], folder, own)
    return offers


def _lists_turns(rules: Rules) -> bool:
    is_listing = rules.game.legal_actions is not Game.legal_actions
    return not rules.is_realtime and (is_listing or rules.candidates is not None)


@dataclass(eq=False)
class _Bot:
    player: Player
    room: int
    process: BotProcess
    started_at: float
    idle_since: float | None
    """None while it has a match, and a person is there."""
    parting: Reason | None = None
    """Set once it has been sent away."""

    @property
    def caller(self) -> int:
        """The number of the address that called it."""
        masked = self.player.id.removeprefix(OPPONENT_PREFIX).partition("/")[0]
        return int(masked, 16) ^ _mask(self.player)


def _mask(player: Player) -> int:
    """An id is public, and must not show that two callers share an address. A key is not public."""
    return int(player.key[:16], 16)


@dataclass
class _Notes:
    """On the opponents of one room, by their players' ids."""

    match: str | None = None
    failures: Counter[str] = field(default_factory=Counter)
    """In that match, or since the last one."""
    resting: set[str] = field(default_factory=set)
    """Those that gave way to other bots, and come back when a person does."""


class Opponents:
    """A daemon has one: `core.observer(Opponents)`."""

    hears = ()

    def __init__(self, core: Core) -> None:
        self._core, self._now = core, core.time.source
        self.offers: Mapping[str, Offer] = {}
        self._bots: dict[str, _Bot] = {}
        self._rooms: defaultdict[int, _Notes] = defaultdict(_Notes)
        self._called = Tallies(60, self._now)
        self._numbers = count(1)
        self._salt = new_secret()
        self._reviewer = Alarm(core.time, self._review)

    def __call__(self, _: Envelope) -> None:
        """It follows the directory instead, which in a cluster has every node's rooms."""

    def start(self, network: Network, offers: Mapping[str, Offer]) -> None:
        """Call this before matches are recovered."""
        self._network, self.offers = network, offers
        self._core.directory.followers.append(self._follow)

    def call(self, opponent: str, room: RoomInfo, key: str | None, source: str) -> Player:
        """Start one of the `offers` for that address, to join the room. Raises `Denied`."""
        core, offer = self._core, self.offers[opponent]
        if room.game not in offer.games:
            is_realtime = core.games[room.game].is_realtime
            why = "This game runs in real time, and the bot only takes turns."
            raise Denied(
                Denial.UNFIT, why if is_realtime else f"{offer.label} cannot play this game."
            )
        coming = [
            b for b in self._bots.values() if b.room == room.id and not room.member(b.player.id)
        ]
        is_full = len(room.members) + len(coming) >= room.capacity
        if is_full or room.match is not None or room.reserved_for:
            raise Denied(Denial.UNFIT, "There is no free seat for a bot.")
        if source not in THIS_MACHINE and self._called[source] >= core.limits.new_bots_per_address:
            raise Denied(
                Denial.TOO_OFTEN,
                "Too many bots were called from your address. Try again in a minute.",
            )
        if not self._make_space(caller := self._caller_at(source)):
            raise Denied(Denial.ALL_BUSY, f"All {MAX_BOTS} bots are playing. Try again later.")
        self._called.add(source)
        name = f"{offer.name} {next(self._numbers)}"
        player = Player.create(name, offer.protocol.name, OPPONENT_TRAITS)
        player = replace(player, id=f"{OPPONENT_PREFIX}{caller ^ _mask(player):016x}/{opponent}")
        self._run(offer, player, room, key)
        return player

    def _caller_at(self, source: str) -> int:
        """A number for that address. The salt is never stored, so nothing leads back from it."""
        return int(digest(self._salt + source)[:16], 16)

    # Starting and ending processes

    def _run(self, offer: Offer, player: Player, room: RoomInfo, key: str | None) -> None:
        def note(text: str) -> None:
            log.warn("{name}: {line}", name=player.name, line=printable(text[:1000]))

        def printed(stream: int, data: bytes) -> bool:
            for line in data.decode(errors="replace").splitlines() if stream == STDERR else ():
                note(line)
            return True

        rules, protocol = self._core.rules_of(room), offer.protocol
        process = BotProcess(self._core.time.reactor, printed)
        bot = _Bot(player, room.id, process, self._now(), self._now())
        options = {room.game: rules.default_options}
        plan = ListenerPlan(player.name, protocol, "", room.game, protocol.settings(), options)
        listener = BotListener(self._network, plan, note, lambda cause, _: self._lost(bot, cause))
        settings, seconds = offer.program.settings, offer.program.think_time
        assignment = Assignment(player, room.id, key, settings, think_time=seconds)
        listener.connect_pipes(process, assignment)
        self._rooms[room.id].resting.discard(player.id)
        self._review_within(_REVIEW_TIME)
        if process.connection is None:  # the server has its most connections
            return
        self._bots[player.id] = bot
        files = rule_files(self._core.games[room.game])  # its next match may have another version
        environment = {"GAMESERVER_RULES": os.pathsep.join(files)}
        process.start(offer.program.command, offer.folder, environment, NICENESS, offer.sandbox)

    def _lost(self, bot: _Bot, cause: Reason) -> Reason:
        """Its connection is closing. If that is our fault or its own, its seat is kept."""
        del self._bots[bot.player.id]
        self._core.time.reactor.callLater(0, bot.process.kill)
        if bot.parting is not None or cause is Reason.LEFT:
            return bot.parting or cause
        self._rooms[bot.room].failures[bot.player.id] += 1
        self._review_within(_RESTART_TIME)
        if bot.process.report:
            log.warn("{name}: {how}", name=bot.player.name, how=bot.process.report)
        return Reason.INTERRUPTED

    def _send_away(self, bot: _Bot, parting: Reason) -> None:
        assert bot.process.connection is not None
        bot.parting = parting
        bot.process.connection.close(parting)

    def _make_space(self, caller: int | None) -> bool:
        """End a bot that has long been idle, or one of an address that has more than its share."""
        if len(self._bots) < MAX_BOTS:
            return True
        bots, now = self._bots.values(), self._now()
        held = Counter(bot.caller for bot in bots)

        def idle_time(bot: _Bot) -> float:
            return -1 if bot.idle_since is None else now - bot.idle_since

        bot = max(bots, key=lambda it: (idle_time(it) > IDLE_TIME, held[it.caller], idle_time(it)))
        room = self._core.directory.unlisted_too.get(bot.room)
        if idle_time(bot) > IDLE_TIME and room and room.match:
            self._rooms[bot.room].resting.add(bot.player.id)
            self._send_away(bot, Reason.INTERRUPTED)
        elif idle_time(bot) > IDLE_TIME or (
            caller is not None and held[bot.caller] > held[caller] + 1
        ):
            self._send_away(bot, Reason.LEFT)
        return len(self._bots) < MAX_BOTS

    # Following rooms

    def _follow(self, room: RoomInfo) -> None:
        if room.id not in self._rooms and not any(it.player.is_opponent for it in room.members):
            return
        if self._rooms[room.id].match != (match := room.match.id if room.match else None):
            self._rooms[room.id] = _Notes(match)
        self._review_within(_RESTART_TIME)
        for bot in self._bots.values():
            if bot.room == room.id:
                since = self._now() if bot.idle_since is None else bot.idle_since
                bot.idle_since = None if room.match and _is_attended(room) else since

    def _review_within(self, seconds: float) -> None:
        due = self._core.time.now() + seconds
        self._reviewer.at(min(due, self._reviewer.due or due))

    def _review(self) -> None:
        for number in list(self._rooms):
            room = self._core.directory.unlisted_too.get(number)
            if room is None:  # it is closed, unloaded, or on its way to another node
                del self._rooms[number]
            elif all(each.player.is_opponent for each in room.everyone):
                self._clear(room)
            elif number in self._core.lobby.rooms:
                self._bring_back(room)
        for bot in list(self._bots.values()):
            self._check(bot)
        if self._rooms or self._bots:
            self._review_within(_REVIEW_TIME)

    def _check(self, bot: _Bot) -> None:
        """A room that the directory has lost is over only once the bot has heard so."""
        connection = bot.process.connection
        assert connection is not None
        if connection.adapter.room is None and bot.room not in self._core.directory.unlisted_too:
            self._send_away(bot, Reason.LEFT)
        elif connection.adapter.player is None and self._now() > bot.started_at + START_TIME:
            connection.close(Reason.TIMEOUT, f"It did not start within {START_TIME} s.")

    def _clear(self, room: RoomInfo) -> None:
        """Bots that are left to themselves would play on without end."""
        del self._rooms[room.id]
        if room.members:
            self._close(room)
        for bot in [each for each in self._bots.values() if each.room == room.id]:
            self._send_away(bot, Reason.LEFT)

    def _bring_back(self, room: RoomInfo) -> None:
        notes = self._rooms[room.id]
        for player in (each.player for each in room.members if not each.present):
            is_needed = _is_attended(room) or (room.match and player.id not in notes.resting)
            if not (player.is_opponent and is_needed) or player.id in self._bots:
                continue
            offer = self.offers.get(player.id.partition("/")[2])
            if offer is None or notes.failures[player.id] >= MAX_FAILURES:
                self._close(room)
            elif self._make_space(None):
                key = self._core.lobby.rooms[room.id].key
                self._run(offer, replace(player, traits=OPPONENT_TRAITS), room, key)

    def _close(self, room: RoomInfo) -> None:
        self._core.router.submit(commands.OPERATOR, commands.CloseRoom(room.id), lambda _: None)


def _is_attended(room: RoomInfo) -> bool:
    return any(each.present and not each.player.is_opponent for each in room.everyone)
