"""Runs a tournament on a daemon inside this process, whose journal remembers its games."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from twisted.internet.defer import Deferred, DeferredQueue
from twisted.internet.endpoints import quoteStringArgument
from twisted.python.failure import Failure

from gameserver.framework.config import ConfigFile, ListenTable, Plan, plan_listeners
from gameserver.framework.journal_observer import JournalObserver
from gameserver.framework.keys import digest, new_secret
from gameserver.framework.limits import Limits
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import HASHER
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary
from gameserver.server.daemon.service import Daemon
from gameserver.server.web.operating import operate
from gameserver.tools.contests.entrants import Entrants
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.game import Forfeit, Game, Host
from gameserver.tools.contests.openings import Openings
from gameserver.tools.contests.projector import Projector, TournamentSite
from gameserver.tools.contests.schedule import Key, Pairing
from gameserver.tools.contests.scoreboard import Scoreboard
from gameserver.tools.contests.standings import Result
from gameserver.tools.contests.terms import Terms


class NobodyStarts(Exception):
    def __init__(self, forfeits: Sequence[Forfeit]) -> None:
        self.forfeits = forfeits


class Tournament:
    """Making it claims the folder and the ports, or raises `ConfigError`."""

    scoreboard: Scoreboard

    def __init__(self, terms: Terms, folder: ResultsFolder, address: tuple[str, int]) -> None:
        self.stopped: Deferred[None] = Deferred()
        self._terms, self._folder = terms, folder
        self._openings = Openings(terms)
        folder.adopt(terms.fixed())
        self._entrants, self._projector = Entrants(terms), Projector(terms)
        self._games = self._projector.games
        self._no_shows: dict[str, Forfeit] = {}
        self._has_any_started = False
        self.daemon = Daemon(self._plan(address))
        self.daemon.prepare()
        self.url = self.daemon.listeners[0].url

    async def open(self) -> None:
        """Once the daemon runs: abort what the last run left, and read what it finished."""
        core, terms, folder = self.daemon.core, self._terms, self._folder
        core.bus.observe(self._heard)
        for room in list(core.lobby.rooms):
            await operate(core, commands.CloseRoom(room))
        tokens = {bot.name: folder.token(bot.name) for bot in terms.bots if bot.is_remote}
        names = [bot.name for bot in terms.bots]
        accounts = await core.database.write(_add_accounts, names, tokens)
        network = self.daemon.listeners[0].factory.network
        self._host = Host(terms, folder, network, accounts, self._entrants)
        played = await core.database.read(_find_matches, terms.rules.name)
        self._has_any_started = bool(played)
        if not played:
            folder.forget_void_games()
        void = folder.void_games()

        def earlier(pairing: Pairing) -> Result | None:
            if match := played.get(pairing.key):
                return Result.of(pairing, match)
            return Result.void(pairing) if void and folder.game(pairing) in void else None

        self.scoreboard = self._projector.scoreboard = Scoreboard(terms, earlier)
        for result in self.scoreboard.results():
            self._projector.note(result)

    async def play(self, on_end: Callable[[Game], None]) -> None:
        """Play what is due. Raises `NobodyStarts` once every bot has failed, and none has come."""
        ended: DeferredQueue[tuple[Pairing, Failure | None]] = DeferredQueue()
        running: dict[Key, Pairing] = {}
        failure = None

        def can_start(pairing: Pairing) -> bool:
            busy = {bot.name for each in running.values() for bot in each.bots if bot.is_remote}
            return busy.isdisjoint(pairing.names)

        while True:
            is_free = not self.stopped.called and len(running) < self._terms.file.concurrency
            if is_free and (pairing := self.scoreboard.take(can_start)):
                running[pairing.key] = pairing
                work = Deferred.fromCoroutine(self._play_one(pairing, on_end))
                work.addBoth(partial(lambda done, how: ended.put((done, how)), pairing))
            elif running:
                pairing, how = await ended.get()
                del running[pairing.key]
                if failure := failure or how:  # even rich's SystemExit, when the terminal has gone
                    self.stop()
            else:
                break
        if failure is not None:
            failure.raiseException()

    async def close(self) -> None:
        """No more games will be played. Bring the folder up to date."""
        core = self.daemon.core
        self._entrants.close()
        self._projector.is_over = True
        for result in self.scoreboard.results():  # a kill may have come before a game's file
            await core.database.read(self._folder.save_replay, result.pairing, result.match)
        for observer in map(core.observer, self._terms.plugins.observers.values()):
            if isinstance(observer, JournalObserver):
                await observer.catch_up()

    def stop(self) -> None:
        """Start no more matches, and abort those that run. The next run plays them again."""
        if not self.stopped.called:
            self.stopped.callback(None)
        self._stop_games()

    def _stop_games(self) -> None:
        for game in list(self._games.values()):
            game.stop()

    async def _play_one(self, pairing: Pairing, on_end: Callable[[Game], None]) -> None:
        room = await self._reserve(pairing)
        game = self._games[room] = Game(self._host, pairing, room)
        if self.stopped.called or self.scoreboard.accepted:
            game.stop()
        try:
            await game.play()
            result = await self._result_of(game)
        finally:
            del self._games[room]
        if self.scoreboard.accepted:
            return
        if result is None:
            self.scoreboard.give_up()
        else:
            self.scoreboard.add(result)
            self._projector.note(result)
        on_end(game)
        if self.scoreboard.accepted:
            self._stop_games()
        self._no_shows |= {each.name: each for each in game.forfeits}
        if not self._has_any_started and len(self._no_shows) == len(self._terms.bots):
            raise NobodyStarts(list(self._no_shows.values()))

    async def _result_of(self, game: Game) -> Result | None:
        database, pairing = self.daemon.core.database, game.pairing
        if game.outcome is not None and game.outcome.reason is Reason.ABANDONED:
            self._folder.save_void(pairing)
            return Result.void(pairing)
        if game.match is None or game.outcome is None or game.outcome.status == "aborted":
            return None
        await database.read(self._folder.save_replay, pairing, game.match)
        match = await database.read(sql.find_match, game.match)
        return Result.of(pairing, match) if match else None

    async def _reserve(self, pairing: Pairing) -> int:
        """Seats are booked for accounts that have no password, so no visitor can take one."""
        terms, accounts = self._terms, self._host.accounts
        bookings = (Booking(bot.name, accounts[bot.name], bot.own_time) for bot in pairing.bots)
        root = terms.file.seed if terms.is_seeded else self._folder.secret_seed()
        seed = hashlib.sha256(f"{root}/{pairing.deal}".encode()).hexdigest()[:32]
        opening = self._openings[pairing.deal]
        reservation = Reservation(
            tuple(bookings), opening, seed=seed, time_control=terms.time_control
        )
        venue = self.daemon.listeners[0].venue(terms.rules.name, Policy.AUTOMATIC)
        reserve = commands.Reserve(venue, reservation, pairing.room_name)
        return (await operate(self.daemon.core, reserve)).id

    def _heard(self, envelope: events.Envelope) -> None:
        if envelope.room and (game := self._games.get(envelope.room.id)):
            self._has_any_started |= isinstance(envelope.event, events.Joined)
            game.heard(envelope.event)

    def _plan(self, address: tuple[str, int]) -> Plan:
        terms, (host, port) = self._terms, address

        def table(protocol: str, port: int, **keys: object) -> ListenTable:
            kind = "tcp6" if ":" in host else "tcp"
            endpoint = f"{kind}:{port}:interface={quoteStringArgument(host)}"
            return ListenTable.model_validate({"protocol": protocol, "endpoint": endpoint, **keys})

        tables = [table("web", port, registration="closed")]
        if any(bot.is_remote and bot.protocol == "xmlbot" for bot in terms.bots):
            tables.append(table("xmlbot", port and port + 1, game=terms.rules.name))
        # A late bot is timed out from its start. The greeting's time must not get in ahead of that.
        limits = Limits(greeting_time=min(terms.file.start_time + 10, 1e9))
        options = {terms.rules.name: terms.file.options}
        file = ConfigFile(options=options, limits=limits, listen=tables)
        listeners = []
        for plan in plan_listeners(file, terms.plugins, terms.folder, str(terms.source)):
            if plan.protocol.name == "web":
                adapter = partial(
                    TournamentSite, projector=self._projector, entrants=self._entrants
                )
            else:
                adapter = self._entrants.adapter_for(plan.protocol.adapter)
            listeners.append(replace(plan, protocol=replace(plan.protocol, adapter=adapter)))
        return Plan(terms.folder, self._folder.data, terms.plugins, file, listeners)


def _add_accounts(
    db: Connection, names: Sequence[str], tokens: Mapping[str, str]
) -> dict[str, int]:
    password_of_nobody, now = HASHER.hash(new_secret()), time.time()
    for name in names:
        sql.add_account(db, name, password_of_nobody, now)
    for account in sql.list_accounts(db):
        token = tokens.get(account.name)
        if token is None or sql.token_holder(db, digest(token), now) is None:
            sql.end_sessions(db, account.id)  # a token whose file is gone is void
            if token is not None and (found := sql.find_account(db, account.name)):
                sql.add_token(db, digest(token), found[0], None)
    return {account.name: account.id for account in sql.list_accounts(db)}


def _find_matches(db: Connection, game: str) -> dict[Key, MatchSummary]:
    played: dict[Key, MatchSummary] = {}
    for match in sql.matches_of_accounts(db, game):
        if (room := sql.room_terms(db, match.id)).reserved:
            played.setdefault((room.name, *(seat.name for seat in match.seats)), match)
    return played
