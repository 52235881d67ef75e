"""Chooses a room for a player who asks for any."""

from collections import defaultdict

from gameserver.framework.players import Player
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.venue import Venue


class Pairing:
    """An index of the listed rooms that can be joined."""

    def __init__(self) -> None:
        self._with_space: defaultdict[Venue, dict[int, Room]] = defaultdict(dict)
        self._reserved: dict[int, Room] = {}

    def update(self, room: Room) -> None:
        index = self._reserved if room.info.reserved_for else self._with_space[room.venue]
        if room.is_joinable and room.key is None:
            index[room.id] = room
        else:
            index.pop(room.id, None)

    def reserved_room(self, venue: Venue, player: Player) -> Room | None:
        rooms = (room for room in self._reserved.values() if room.venue.rules is venue.rules)
        return next((room for room in rooms if room.awaits(player)), None)

    def rooms_with_space(self, venue: Venue) -> list[Room]:
        pools = (
            rooms for other, rooms in self._with_space.items() if rooms and venue.pools_with(other)
        )
        return [room for rooms in pools for room in rooms.values()]

    def choose(self, venue: Venue, player: Player, may_open: bool) -> Room | None:
        """A reserved seat, or the oldest room that waits. A running match is the last choice."""
        if reserved := self.reserved_room(venue, player):
            return reserved
        pool = self.rooms_with_space(venue)
        oldest = min(pool, key=lambda room: (room.info.match is not None, room.id), default=None)
        return None if oldest and oldest.info.match and may_open else oldest
