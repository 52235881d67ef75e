"""Serves the commands that need the store, and loads each idle match when its deadline comes."""

from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from twisted.internet.defer import Deferred, DeferredLock
from twisted.logger import Logger

from gameserver.framework.keys import digest, opens
from gameserver.framework.lobby.lobby import NO_SUCH_ROOM, Lobby, opener
from gameserver.framework.lobby.presence import Session
from gameserver.framework.lobby.recovery import Recovery
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.players import Traits
from gameserver.framework.refusals import Code, Refusal, Refuse
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Envelope, Unloaded
from gameserver.framework.rooms.info import HeldSeat, Member, RoomInfo
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, Database, StorageError
from gameserver.framework.storage.records import MatchClosed, MatchSummary, RoomTerms, StoredMatch
from gameserver.framework.storage.sql import rooms
from gameserver.framework.timing import Alarm
from gameserver.framework.values import replace

Step = Callable[[], None]
"""What is left to do on the bus, once the store has answered."""

_BATCH = 50
_RETRY_TIME = 1.0
_EARLY = 0.001
_NO_STORE = Refusal(Code.FAILED, "The server cannot read its store just now. Try again.")
_UNREADABLE = Outcome(Reason.INTERRUPTED, note="it could not be read from the store")

log = Logger(namespace="gameserver")


class Loader:
    hears = (Unloaded,)

    def __init__(self, lobby: Lobby, database: Database, games: Mapping[str, Rules]) -> None:
        self.traits: dict[str, Traits] = {}
        """Of each installed protocol."""
        self.recovery = Recovery(lobby, games, self.traits)
        self._lobby = lobby
        self._services = lobby.services
        self._database = database
        self._games = games
        self._alarm = Alarm(lobby.services.time, self.load_due, is_deadline=False)
        self._lock = DeferredLock()
        self._is_loading_due = False
        lobby.services.bus.observe(self)

    def __call__(self, _: Envelope) -> None:
        self.load_due()

    @property
    def has_idle_matches(self) -> bool:
        return self._alarm.due is not None or self._is_loading_due

    def handle(self, session: Session, command: Command[Any], reply: Reply) -> bool:
        """False if the command needs nothing from the store, and so is the lobby's."""
        is_outside = session.room is None
        match command:
            case commands.MyRooms():
                session.is_tab = True
                work = self._list_seats(session, reply)
            case commands.Join() | commands.Watch() if (
                is_outside and command.room not in self._lobby.rooms
            ):
                work = self._enter_idle(session, command, reply)
            case commands.Rematch() if is_outside:
                work = self._rematch(session, command.match, reply)
            case commands.OpenRoom() | commands.QuickJoin() if (
                (venue := self._lobby.venue_for(command))
                and venue.is_slow
                and session.player.traits.keeps_place
            ):
                work = self._open_slow(session, command, reply)
            case _:
                return False
        Deferred.fromCoroutine(self._finish(session, work, reply))
        return True

    def bring_back(self, room: int, then: Step) -> None:
        """Load that room if it is idle, and go on whether or not that has worked."""

        async def load() -> None:
            if room not in self._lobby.rooms:
                with suppress(StorageError):
                    await self._services.journal.flush()
                    found = await self._database.read(rooms.idle_room, room)
                    await self._load(room, is_idle=found is not None)
            self._services.bus.run([(then, ())])

        Deferred.fromCoroutine(load())

    async def _finish(
        self, session: Session, work: Coroutine[Any, Any, Step], reply: Reply
    ) -> None:
        try:
            step = await work
        except Refuse as refuse:
            step = partial(reply, refuse.refusal)
        except Exception:
            log.failure("A command could not be served from the store")
            step = partial(reply, _NO_STORE)
        self._services.bus.run([(self._lobby.retry, (session, step, reply))])

    # Commands

    async def _list_seats(self, session: Session, reply: Reply) -> Step:
        player = session.player.id
        loaded = self._lobby.held_seats(player)
        await self._services.journal.flush()
        idle = await self._database.read(_idle_matches, player)
        async with self._lock:  # a room may be on its way from the store into memory
            loaded_since = self._lobby.held_seats(player)
        held = {each.room.id: each for each in (*loaded_since, *loaded)}
        for terms, summary, is_on_turn in idle:
            if rules := self._games.get(summary.game):
                held[terms.id] = HeldSeat(
                    self._describe(terms, summary, rules), is_on_turn, terms.key
                )
        return partial(reply, in_order(held.values()))

    def _describe(self, terms: RoomTerms, summary: MatchSummary, rules: Rules) -> RoomInfo:
        venue, players = self.recovery.venue(terms, rules), tuple(self.recovery.players(summary))
        members = tuple(Member(each, n, n, False, False, n) for n, each in enumerate(players))
        match = MatchInfo(
            summary.id, players, venue.options.model_dump(mode="json"), {}, summary.refereed
        )
        return replace(
            venue.describe(terms.id, terms.name, terms.key), members=members, match=match
        )

    async def _enter_idle(
        self, session: Session, command: commands.Join | commands.Watch, reply: Reply
    ) -> Step:
        await self._services.journal.flush()  # it may have been unloaded a moment ago
        found = await self._database.read(rooms.idle_room, command.room)
        if found is not None:
            is_own = session.player.id in found.players
            if not (is_own or opens(found.terms.key, command.key)):
                raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
            # Visitors leave half of the rooms to players, however many matches they look into.
            if not is_own and len(self._lobby.rooms) >= self._services.limits.rooms // 2:
                raise Refuse(Code.CONFLICT, "The server is too busy to show that room now.")
        await self._load(command.room, is_idle=found is not None)
        return partial(self._lobby.handle, session.connection, command, reply)

    async def _open_slow(self, session: Session, command: Command[Any], reply: Reply) -> Step:
        idle = await self._database.read(rooms.count_idle_rooms, opener(session))
        self._lobby.check_share(session, idle)
        return partial(self._lobby.handle, session.connection, command, reply)

    async def _rematch(self, session: Session, match: str, reply: Reply) -> Step:
        summary = await self._database.read(sql.find_match, match)
        if summary is None or session.player.id not in [each.player for each in summary.seats]:
            raise Refuse(Code.NOT_FOUND, "You have played no such match.")
        if summary.outcome is None or summary.game not in session.games:
            raise Refuse(Code.CONFLICT, "That match is not over, or cannot be played here.")
        terms = await self._database.read(sql.room_terms, summary.id)
        venue = self.recovery.venue(terms, self._games[summary.game])
        if not venue.behaviour.closes_after_match:
            raise Refuse(Code.CONFLICT, "That match's own room stays open for another.")
        if venue.is_slow:
            await self._open_slow(session, commands.Rematch(match), reply)
        return partial(self._enter_rematch, session, summary, terms, venue, reply)

    def _enter_rematch(
        self, session: Session, summary: MatchSummary, terms: RoomTerms, venue: Venue, reply: Reply
    ) -> None:
        lobby = self._lobby
        seated = (room for each in summary.seats for room in lobby.seats.rooms_of(each.player))
        if room := next((r for r in seated if r.info.rematch_of == summary.id), None):
            lobby.enter(session, room, reply)
            return
        first, *others = (Booking(s.name, s.account, player=s.player) for s in summary.seats)
        room = lobby.open_for(session, venue, "", listed=terms.key is None)
        room.transact(partial(room.reserve, Reservation((*others, first), rematch_of=summary.id)))
        lobby.enter(session, room, reply)
        for each in summary.seats:
            with suppress(Refuse):  # it is the asker, or has gone
                lobby.invite(
                    commands.PassInvitation(each.player, session.player, room.info, room.key)
                )

    # Idle matches

    async def load_seat(self, secret: str) -> None:
        """If this secret reclaims a seat only in idle matches, load one of them."""
        if self._lobby.seats.holder(key := digest(secret)) is None:
            await self._services.journal.flush()
            room = await self._database.read(rooms.idle_room_by_key, key)
            await self._load(room or 0, is_idle=room is not None)

    def load_due(self) -> None:
        """Load the idle matches whose deadlines have come, and set the alarm for the next."""
        if self._is_loading_due:
            self._alarm.after(_RETRY_TIME)
        else:
            self._is_loading_due = True
            Deferred.fromCoroutine(self._load_due())

    async def _load_due(self) -> None:
        try:
            for room, due in (soonest := await self._database.read(rooms.soonest_due, _BATCH)):
                if (wait := due - self._services.node.shared_time()) > _EARLY:
                    self._set_alarm(wait)
                    return
                await self._load(room, is_idle=True)
            if len(soonest) == _BATCH:
                self._set_alarm(0.0)
        except StorageError as error:
            log.warn("Idle matches cannot be loaded for now: {error}", error=error)
            self._set_alarm(_RETRY_TIME)
        finally:
            self._is_loading_due = False

    def _set_alarm(self, seconds: float) -> None:
        due = self._services.time.now() + seconds
        self._alarm.at(min(due, self._alarm.due or due))

    async def _load(self, room: int, is_idle: bool) -> None:
        """If it is not idle, this only waits for whoever is loading it."""
        async with self._lock:
            now = self._services.node.shared_time()
            if is_idle and (stored := await self._database.write(self._take_up, room, now)):
                self.recovery.match(stored, was_idle=True)
                self._services.journal.flush()

    def _take_up(self, db: Connection, room: int, now: float) -> StoredMatch | None:
        node = self._services.node
        if (match := node.take_up(db, room, now)) is None:
            return None
        try:
            return sql.load_recent(db, match)
        except ValueError as error:
            log.error("Match {match} cannot be read: {error!r}", match=match, error=error)
            node.append(db, [MatchClosed(match, _UNREADABLE, self._services.time.wall())])
            return None


def in_order(seats: Iterable[HeldSeat]) -> tuple[HeldSeat, ...]:
    return tuple(sorted(seats, key=lambda each: (not each.is_on_turn, each.room.id)))


def _idle_matches(db: Connection, player: str) -> list[tuple[RoomTerms, MatchSummary, bool]]:
    idle = rooms.idle_rooms_of(db, player)
    found = {each.id: each for each in sql.find_matches(db, [it.match for it, _ in idle])}
    return [(room.terms, found[room.match], is_on_turn) for room, is_on_turn in idle]
