"""The rooms in this node's memory, with the indexes that follow them."""

from collections import Counter

from gameserver.framework.counts import Counts
from gameserver.framework.lobby.pools import Pools
from gameserver.framework.lobby.presence import Presence
from gameserver.framework.lobby.seats import Seats
from gameserver.framework.match.recorder import MatchIds
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import RoomState
from gameserver.framework.rooms.venue import Venue


class Registry:
    def __init__(self, services: Services, presence: Presence) -> None:
        self.rooms: dict[int, Room] = {}
        self.seats = Seats()
        self.pools = Pools()
        self.by_venue: Counter[str] = Counter()
        self.by_opener: Counts[str] = Counts()
        self._services = services
        self._presence = presence
        self._match_ids = MatchIds()

    def add(self, venue: Venue, state: RoomState, is_stored: bool) -> Room:
        room = self.rooms[state.terms.id] = Room(self._services, self, venue, state, is_stored)
        self.by_venue[venue.name] += 1
        self.by_opener.add(state.opener)
        return room

    # What rooms call

    def new_match_id(self, listed: bool) -> str:
        return self._match_ids.next(self._services.time.wall(), listed)

    def entered(self, connection: int, room: int) -> None:
        self._presence.by_connection[connection].room = self.rooms[room]

    def exited(self, connection: int, room: int) -> None:
        session = self._presence.by_connection.get(connection)
        if session and session.room is not None and session.room.id == room:
            is_back = session.room.roster.connections.get(session.player.id) == connection
            session.room = session.room if is_back else None

    def changed(self, number: int, members_before: tuple[Member, ...]) -> None:
        if (room := self.rooms.get(number)) is None:
            return
        self.seats.follow(room, members_before)
        self.pools.follow(room)
        if room.is_gone:
            del self.rooms[room.id]
            self.by_venue[room.venue.name] -= 1
            self.by_opener.remove(room.state.opener)
