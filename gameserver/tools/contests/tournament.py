"""Runs a tournament on a daemon inside this process, whose journal is its only memory."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from twisted.internet.defer import Deferred, DeferredList
from twisted.internet.endpoints import quoteStringArgument

from gameserver.framework.config import ConfigFile, ListenTable, Plan, plan_listeners
from gameserver.framework.keys import new_secret
from gameserver.framework.limits import Limits
from gameserver.framework.refusals import Refuse
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import HASHER
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary
from gameserver.server.daemon.service import Daemon
from gameserver.server.web.operating import operate
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.runner import BotRunner
from gameserver.tools.contests.schedule import Pairing
from gameserver.tools.contests.terms import Terms

Results = list[tuple[Pairing, MatchSummary]]
OnResult = Callable[[Pairing, Outcome | None, str], None]
"""Hears of each match that ends, with a sentence on how its loser forfeited."""


class Tournament:
    """Making it claims the folder and the viewer's port, or raises `ConfigError`."""

    def __init__(self, terms: Terms, folder: ResultsFolder, address: tuple[str, int]) -> None:
        self.stopped: Deferred[None] = Deferred()
        self._terms, self._folder = terms, folder
        self._running: dict[int, Deferred[events.Ended | None]] = {}
        self.daemon = Daemon(_plan(terms, folder, address))
        self.daemon.prepare()
        self.url = self.daemon.listeners[0].url

    async def open(self) -> None:
        """Once the daemon runs: abort what the last run left, and give each bot an account."""
        core = self._core = self.daemon.core
        core.bus.observe(self._heard)
        for room in list(core.lobby.rooms):
            await operate(core, commands.CloseRoom(room))
        names = [bot.name for bot in self._terms.bots]
        self._accounts = await core.database.write(_add_accounts, names)

    def results(self, pairings: Sequence[Pairing]) -> Deferred[Results]:
        """The pairings that have been played, in their own order, each with its one match."""
        return self._core.database.read(_find_results, self._terms.rules.name, pairings)

    async def play(self, pairings: Sequence[Pairing], on_result: OnResult) -> None:
        queue = iter(pairings)
        workers = [
            Deferred.fromCoroutine(self._work(queue, on_result))
            for _ in range(self._terms.file.concurrency)
        ]
        for succeeded, failure in await DeferredList(workers, consumeErrors=True):
            if not succeeded:
                failure.raiseException()  # type: ignore[attr-defined]

    def stop(self) -> None:
        """Start no more matches, and abort those that run. The next run plays them again."""
        if not self.stopped.called:
            self.stopped.callback(None)
        for room in list(self._running):
            self._core.router.submit(commands.OPERATOR, commands.CloseRoom(room), lambda _: None)

    async def _work(self, queue: Iterator[Pairing], on_result: OnResult) -> None:
        try:
            while not self.stopped.called and (pairing := next(queue, None)):
                await self._play_one(pairing, on_result)
        except BaseException:  # even the SystemExit that rich raises when the terminal has gone
            self.stop()
            raise

    async def _play_one(self, pairing: Pairing, on_result: OnResult) -> None:
        room, network = await self._reserve(pairing), self.daemon.listeners[0].factory.network
        closed = self._running[room] = Deferred()
        runners, ended = [], None
        try:
            for seat, bot in enumerate(pairing.bots):
                account, log = self._accounts[bot.name], self._folder.log(pairing, seat)
                runners.append(BotRunner(network, self._terms, bot, account, room, seat, log))
            ended = None if self.stopped.called else await closed
        finally:
            with suppress(Refuse):  # it is closed already, unless something went wrong here
                await operate(self._core, commands.CloseRoom(room))
            outcome = ended.outcome if ended else None
            exits = [Deferred.fromCoroutine(each.finish(outcome)) for each in runners]
            why = "".join([await each for each in exits])
        if ended and ended.outcome.status == "finished":
            await self._core.database.read(self._folder.save_replay, pairing, ended.match.id)
        on_result(pairing, outcome, why)

    async def _reserve(self, pairing: Pairing) -> int:
        """Seats are booked for accounts that nobody can log in to, so no visitor can take one."""
        bookings = tuple(Booking(bot.name, self._accounts[bot.name]) for bot in pairing.bots)
        venue = self.daemon.listeners[0].venue(self._terms.rules.name, Policy.AUTOMATIC)
        reserve = commands.Reserve(venue, Reservation(bookings, pairing.opening), pairing.room_name)
        return (await operate(self._core, reserve)).id

    def _heard(self, envelope: events.Envelope) -> None:
        event, room = envelope.event, envelope.room
        if room and room.id in self._running and isinstance(event, events.Ended | events.Closed):
            ended = event if isinstance(event, events.Ended) else None
            self._core.time.reactor.callLater(0, self._running.pop(room.id).callback, ended)


def _plan(terms: Terms, folder: ResultsFolder, address: tuple[str, int]) -> Plan:
    host, port = address
    endpoint = f"{'tcp6' if ':' in host else 'tcp'}:{port}:interface={quoteStringArgument(host)}"
    web = {"endpoint": endpoint, "move_time": terms.file.move_time, "registration": "closed"}
    file = ConfigFile(
        options={terms.rules.name: terms.file.options},
        # A late bot is timed out from its start. This must not get in ahead of that.
        limits=Limits(greeting_time=min(terms.file.start_time + 10, 1e9)),
        listen=[ListenTable.model_validate({"protocol": "web", **web})],
    )
    listeners = list(plan_listeners(file, terms.plugins, terms.folder, str(terms.source)))
    return Plan(terms.folder, folder.data, terms.plugins, file, listeners)


def _add_accounts(db: Connection, names: Sequence[str]) -> dict[str, int]:
    password_of_nobody = HASHER.hash(new_secret())
    for name in names:
        sql.add_account(db, name, password_of_nobody, time.time())
    return {account.name: account.id for account in sql.list_accounts(db)}


def _find_results(db: Connection, game: str, pairings: Sequence[Pairing]) -> Results:
    played: dict[tuple[str, ...], MatchSummary] = {}
    for match in sql.rated_matches(db, game):
        room = sql.room_terms(db, match.id)
        played.setdefault((room.name, *(seat.name for seat in match.seats)), match)
    return [(each, played[each.key]) for each in pairings if each.key in played]
