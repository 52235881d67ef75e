"""One server's core, put together: all that listeners and observers are given."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import SecretStr
from twisted.internet.defer import Deferred

from gameserver.framework.audit import Audit
from gameserver.framework.calls import Calls, InThread
from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.keys import digest
from gameserver.framework.limits import Limits
from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.lobby.rooms import LOAD_ERRORS
from gameserver.framework.lobby.router import Router
from gameserver.framework.log_quota import quota_for_notes
from gameserver.framework.node import Node
from gameserver.framework.players import Traits, account_player, lasting_guest
from gameserver.framework.refusals import NO_STORE
from gameserver.framework.rooms import ending
from gameserver.framework.rooms.bus import Bus, Subscriber
from gameserver.framework.rooms.commands import OPERATOR, PassSeat
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.services import Services
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import Accounts, JwtCheck, Throttled
from gameserver.framework.storage.database import Connection, Database
from gameserver.framework.storage.journal import Journal
from gameserver.framework.storage.records import Account, SeatPassed, TimeMarked
from gameserver.framework.storage.sql import results, rooms
from gameserver.framework.timing import GameTime
from gameserver.framework.webhook_table import WebhookTable

S = TypeVar("S", bound=Subscriber)


class Core:
    def __init__(
        self,
        data: Path,
        games: Mapping[str, Rules],
        limits: Limits,
        time: GameTime,
        database: Database,
        in_thread: InThread,
        node: Node | None = None,
        make_router: Callable[["Core"], Router] | None = None,
        check_jwt: JwtCheck | None = None,
        webhooks: Sequence[WebhookTable] = (),
        call_in_thread: InThread | None = None,
    ) -> None:
        self.data = data
        self.operator_secret: SecretStr | None = None
        """From the configuration. Without one, it is in the data folder."""
        self.games = games
        self.limits = limits
        self.webhooks = webhooks
        self.time = time
        self.database = database
        self.store = database.store
        self.node = node or Node(time)
        self.bus = Bus()
        self.journal = Journal(database, time, self.node.append)
        self.queries = FairQueue(1)
        """For reads that a visitor can make long. Sources take turns at one reader."""
        self.audit = audit = Audit(time)
        self.note_quota = quota_for_notes(time)
        self.accounts = Accounts(database, time, limits, in_thread, self.queries, audit, check_jwt)
        calls = Calls(time.reactor, limits, call_in_thread or in_thread)
        services = Services(self.bus, self.journal, time, limits, self.node, calls)
        self.lobby = Lobby(services, database, self.queries, self.accounts.index, games)
        self.journal.on_unstorable.append(lambda match: self.bus.run([(self._abort, (match,))]))
        self.directory = self.lobby.directory
        self.checks: list[Callable[[], tuple[str, str] | None]] = [
            self._check_store,
            self.lobby.loader.fault,
        ]
        """Each gives a status and its cause, if the server is unwell."""
        self._observers: dict[Callable[..., Any], Any] = {}
        self.router = make_router(self) if make_router else Router(self.bus, self.lobby)

    @property
    def announcement(self) -> str | None:
        return self.lobby.presence.announcement

    def count_rooms(self) -> Counter[str]:
        """This node's open rooms, by game."""
        return Counter(room.info.game for room in self.lobby.rooms.values())

    def count_suspended(self) -> Counter[str]:
        """The suspended rooms of the whole store, by game."""
        counts: Counter[str] = Counter()
        for (game, _), count in (self.lobby.review.causes or {}).items():
            counts[game] += count
        return counts

    def rules_of(self, room: RoomInfo) -> Rules:
        """Those of its running match, which may be older than the ones in `games`."""
        newest = self.games[room.game]
        return newest.older.get(room.match.version, newest) if room.match else newest

    def recover(self, db: Connection, traits: Mapping[str, Traits]) -> None:
        """Take up what was running when a server that runs alone last stopped."""
        lobby = self.lobby
        self.time.continue_from(sql.game_time(db))
        self.node.last_room = rooms.highest_room(db)
        self.accounts.load(db)
        lobby.presence.announcement = sql.announcement(db)
        lobby.restorer.traits.update(traits)
        lobby.review.start(db)
        lobby.loader.load_all(db)
        self.accounts.index.on_ended.append(lambda _: lobby.loader.load_due())

    async def load_seat(self, secret: str) -> None:
        """Await it before reclaiming a seat, whose match may not be in memory.

        Raises `Throttled` if the store cannot say.
        """
        try:
            await self.lobby.loader.load_seat(secret)
        except LOAD_ERRORS:
            raise Throttled(NO_STORE.reason) from None

    async def pass_seats(self, secret: str, account: Account) -> None:
        """Give the account the seats and unseen results of the guest with this secret, on any node.

        Raises `Throttled` if one is out of reach just now. It is safe to repeat.
        """
        key, is_incomplete = digest(secret), False
        read, player = self.database.read, account_player(account.id)
        try:
            # Every seat that is kept for an absent player is stored.
            for room in await read(rooms.rooms_of_guest, key, player):
                answer = Deferred[object]()
                self.router.submit(OPERATOR, PassSeat(room, key, account), answer.callback)
                if await answer is not None and (found := await read(rooms.find, room)):
                    is_incomplete = is_incomplete or not found.suspended
            await self._pass_results(lasting_guest(key), account)
        except LOAD_ERRORS:
            raise Throttled(NO_STORE.reason) from None
        if is_incomplete:
            raise Throttled("One of your rooms cannot be reached just now. Try again.")

    async def _pass_results(self, guest: str, account: Account) -> None:
        player = account_player(account.id)
        seats = [
            SeatPassed(match.id, guest, player, account.name, account.id)
            for match in await self.database.read(results.unseen, guest)
            if all(seat.player != player for seat in match.seats)
        ]
        if seats:
            await self.database.write(results.pass_on, seats)

    async def rating(self, account: int, game: str) -> float | None:
        return await self.database.read(sql.rating_of, game, account)

    def mark_time(self) -> None:
        """Store the game time, so that after a crash every clock goes on from about here."""
        has_clocks = self.lobby.rooms or self.lobby.loader.has_idle_matches
        if has_clocks and not self.journal.is_stalled():
            self.journal.append(TimeMarked(self.time.now()))
            self.journal.hurry()

    def observer(self, make: Callable[["Core"], S]) -> S:
        """The one observer of this kind, which is made and subscribed on first use."""
        if make not in self._observers:
            self._observers[make] = make(self)
            self.bus.observe(self._observers[make])
        observer: S = self._observers[make]
        return observer

    def _abort(self, match: str) -> None:
        for room in list(self.lobby.rooms.values()):
            if (running := room.info.match) is not None and running.id == match:
                room.transact(partial(ending.close, room, Reason.INTERRUPTED))

    def _check_store(self) -> tuple[str, str] | None:
        if self.database.damage:
            return "damaged", self.database.damage
        return ("cannot store", self.journal.fault) if self.journal.fault else None
