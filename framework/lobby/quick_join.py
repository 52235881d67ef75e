"""Seats a player who asks for any room, after a short wait for a near rating if that is needed."""

from functools import partial

from gameserver.framework.lobby.opening import Opener
from gameserver.framework.lobby.pairing import Seeker, pair, window
from gameserver.framework.lobby.presence import Session
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.sessions import Sessions
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refusal, Refuse
from gameserver.framework.rooms import seating
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import QuickJoin
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.values import replace

_PAUSE = 0.25
_STOPPED = Refusal(Code.CONFLICT, "You have stopped looking for an opponent.")


class _Wait:
    def __init__(self, session: Session, venue: Venue, command: QuickJoin, reply: Reply) -> None:
        self.session = session
        self.venue = venue
        self.command = command
        self.reply = reply


class QuickJoins:
    def __init__(
        self,
        services: Services,
        venues: Venues,
        registry: Registry,
        opener: Opener,
        sessions: Sessions,
    ) -> None:
        self._services = services
        self._venues = venues
        self._registry = registry
        self._opener = opener
        self._sessions = sessions
        self._waits: dict[int, _Wait] = {}

    def join(self, session: Session, venue: Venue, command: QuickJoin, reply: Reply) -> None:
        player, rating, pools = session.player, command.rating, self._registry.pools
        if room := pools.reserved_room(venue, player):
            self._sessions.enter(session, room, reply)
            return
        may_open = self._opener.may_open(session, venue)
        seeker = Seeker(player.id, rating, command.prefers_running, may_open, command.seat)
        rooms = self._pair(seeker, venue)
        if rooms:
            self._sessions.enter(
                session, self._registry.rooms[rooms[0].id], reply, seat=command.seat
            )
        elif rooms is not None and (room := self.other_room(player, command)):
            self._sessions.enter(session, room, reply, is_ready=True, seat=command.seat)
        elif rooms is None and rating is not None and not self._is_sought(venue, rating):
            self._waits[session.connection] = wait = _Wait(session, venue, command, reply)
            job = partial(self._try_again, wait), ()
            self._services.time.reactor.callLater(_PAUSE, self._services.bus.run, [job])
        else:
            room = self._opener.open_for(session, venue)
            if rating is not None:
                pools.note_rating(room, rating, self._services.time.now())
            self._sessions.enter(session, room, reply, seat=command.seat)

    def stop(self, connection: int) -> None:
        if (wait := self._waits.pop(connection, None)) is not None:
            wait.reply(_STOPPED)

    def other_room(self, player: Player, command: QuickJoin) -> Room | None:
        """A room that someone opened by hand, and in which a quick join may take a seat."""
        venue = self._venues.chosen(replace(command, venue=command.or_venue))
        rooms = self._pair(Seeker(player.id, seat=command.seat), venue) if venue else None
        return self._registry.rooms[rooms[0].id] if rooms else None

    def _pair(self, seeker: Seeker, venue: Venue) -> list[RoomInfo] | None:
        pools, time = self._registry.pools, self._services.time
        rooms = pools.rooms_with_space(venue)
        allowed = [
            it for it in rooms if not seating.is_banned(it.state, seeker.player, time.wall())
        ]
        return pair(seeker, [pools.offer(room, time.now()) for room in allowed])

    def _is_sought(self, venue: Venue, rating: float) -> bool:
        """Whether someone who waits would take a seat in a room that this player opened."""
        return any(
            abs((each.command.rating or 0.0) - rating) <= window(0.0)
            and venue.pools_with(each.venue)
            for each in self._waits.values()
        )

    def _try_again(self, wait: _Wait) -> None:
        session = wait.session
        if self._waits.get(session.connection) is wait:
            del self._waits[session.connection]
            try:
                self._sessions.check_unchanged(session)
                self.join(session, wait.venue, wait.command, wait.reply)
            except Refuse as refuse:
                wait.reply(refuse.refusal)
