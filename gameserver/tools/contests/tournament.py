"""Runs a tournament on a daemon inside this process, whose journal remembers its games."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from twisted.internet.defer import (
    CancelledError,
    Deferred,
    DeferredQueue,
    DeferredSemaphore,
)
from twisted.internet.endpoints import quoteStringArgument
from twisted.python.failure import Failure

from gameserver.framework.config import ConfigFile, ListenTable, Plan, plan_listeners
from gameserver.framework.journal_observer import JournalObserver
from gameserver.framework.limits import Limits
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.sql import suspensions
from gameserver.server.daemon.service import Daemon
from gameserver.server.web.operating import operate
from gameserver.tools.contests import journal
from gameserver.tools.contests.bots import Bot
from gameserver.tools.contests.cores import Cores, share_cores, usable_cores
from gameserver.tools.contests.deals import Deals
from gameserver.tools.contests.entrants import Entrants
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.game import Forfeit, Game, Host
from gameserver.tools.contests.launcher import Launcher
from gameserver.tools.contests.openings import Openings
from gameserver.tools.contests.projector import Projector, TournamentSite
from gameserver.tools.contests.resuming import resume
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
        self._builds: list[Deferred[None]] = []
        self._no_shows: dict[str, Forfeit] = {}
        self._has_any_started = False
        self.daemon = Daemon(self._plan(address))
        self.daemon.prepare()
        self.url = self.daemon.listeners[0].url

    async def open(self, again: Collection[str], keep: Collection[str]) -> None:
        """Once the daemon runs: abort what the last run left, and read what it finished."""
        core, terms, folder = self.daemon.core, self._terms, self._folder
        core.bus.observe(self._heard)
        for room in list(core.lobby.rooms):
            await operate(core, commands.CloseRoom(room))
        await core.journal.flush()
        while suspended := await core.database.read(suspensions.after, 0, 1):
            await operate(core, commands.CloseRoom(suspended[0].room))
        played = await core.database.read(journal.all_played, terms.rules.name)
        folder.hold_to(terms.fixed(), has_games=bool(played))
        self._has_any_started = bool(played)
        self._register, earlier = resume(terms, folder, played, again, keep)
        root = str(terms.file.seed) if terms.is_seeded else folder.secret_seed()
        self._deals = Deals(terms, root, self._register)
        scoreboard = Scoreboard(
            terms, earlier, self._register.swiss_rounds, self._deals.shared_seed
        )
        tokens = {bot.name: folder.token(bot.name) for bot in terms.bots if bot.is_remote}
        names = [bot.name for bot in terms.bots]
        accounts = await core.database.write(journal.add_accounts, names, tokens)
        if scoreboard.missing:
            network = self.daemon.listeners[0].factory.network
            launcher = Launcher(terms, folder, core.time.reactor)
            self._host = Host(terms, folder, network, accounts, self._entrants, launcher)
        self.scoreboard = self._projector.scoreboard = scoreboard
        for result in scoreboard.results():
            self._projector.note(result)

    async def build(self, on_start: Callable[[Bot], None]) -> dict[str, str]:
        """Build the bots that need it, and give the fault of each bot that cannot play."""
        launcher, turns = self._host.launcher, DeferredSemaphore(self._terms.file.concurrency)

        async def build_one(bot: Bot, version: str) -> None:
            async with turns:
                if not self.stopped.called:
                    on_start(bot)
                    await launcher.build(bot, version)

        for bot in self._terms.bots:
            if launcher.needs_build(bot, version := self._register.bots[bot.name].version):
                self._builds.append(Deferred.fromCoroutine(build_one(bot, version)))
        for build in self._builds:
            with suppress(CancelledError):
                await build
        return launcher.faults

    async def play(self, on_end: Callable[[Game], None]) -> None:
        """Play what is due. Raises `NobodyStarts` once every bot has failed, and none has come."""
        ended: DeferredQueue[tuple[Pairing, Failure | None]] = DeferredQueue()
        running: dict[Key, tuple[Pairing, list[Cores]]] = {}
        free = share_cores(usable_cores(), self._terms.file.concurrency, self._terms.players)
        failure = None

        def can_start(pairing: Pairing) -> bool:
            rivals = (each for each, _ in running.values())
            return not any(self._is_in_the_way(pairing, each) for each in rivals)

        while True:
            if free and not self.stopped.called and (pairing := self.scoreboard.take(can_start)):
                self._note_swiss_rounds()
                running[pairing.key] = pairing, (cores := free.pop())
                work = Deferred.fromCoroutine(self._play_one(pairing, cores, on_end))
                work.addBoth(partial(lambda done, how: ended.put((done, how)), pairing))
            elif running:
                pairing, how = await ended.get()
                free.append(running.pop(pairing.key)[1])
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
        for result in self.scoreboard.results():  # its deal was closed, or a kill came first
            await self._save_replay(result)
        if not self.scoreboard.missing:
            self._register.note_complete()
            self._folder.save_register(self._register)
        for observer in map(core.observer, self._terms.plugins.observers.values()):
            if isinstance(observer, JournalObserver):
                await observer.catch_up()

    def stop(self) -> None:
        """Start no more matches, and abort those that run. The next run plays them again."""
        if not self.stopped.called:
            self.stopped.callback(None)
        for build in self._builds:
            build.cancel()
        self._stop_games()

    def _is_in_the_way(self, pairing: Pairing, running: Pairing) -> bool:
        """An entrant plays one match at a time. No bot holds two hands of one deal at once."""
        both = [bot for bot in pairing.bots if bot.name in running.names]
        if any(bot.is_remote for bot in both):
            return True
        seed = self._deals.shared_seed(pairing) if both else None
        return seed is not None and seed == self._deals.shared_seed(running)

    def _note_swiss_rounds(self) -> None:
        if len(self.scoreboard.swiss_rounds) > len(self._register.swiss_rounds):
            self._register.swiss_rounds = list(self.scoreboard.swiss_rounds)
            self._folder.save_register(self._register)

    async def _save_replay(self, result: Result) -> None:
        which = result.pairing, result.match, self.scoreboard.is_deal_due
        await self.daemon.core.database.read(self._folder.save_replay, *which)

    def _stop_games(self) -> None:
        for game in list(self._games.values()):
            game.stop()

    async def _play_one(
        self, pairing: Pairing, cores: Sequence[Cores], on_end: Callable[[Game], None]
    ) -> None:
        room = await self._reserve(pairing)
        game = self._games[room] = Game(self._host, pairing, room, cores)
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
            await self._save_replay(result)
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
        played = await database.read(journal.find_played, game.match)
        return played.result(pairing) if played else None

    async def _reserve(self, pairing: Pairing) -> int:
        """Seats are booked for accounts that have no password, so no visitor can take one."""
        terms, accounts = self._terms, self._host.accounts
        bookings = (Booking(bot.name, accounts[bot.name], bot.own_time) for bot in pairing.bots)
        opening = self._openings[pairing.deal]
        reservation = Reservation(
            tuple(bookings),
            tuple(opening.actions),
            seed=self._deals.seed(pairing),
            time_control=terms.time_control,
            options=opening.options,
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
