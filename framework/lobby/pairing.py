"""Chooses a room for a player who asks for any."""

from gameserver.framework.players import Player
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.venue import Venue


class Pairing:
    """An index of the listed rooms that can be joined."""

    def __init__(self) -> None:
        self._pools: dict[str, dict[str, dict[int, Room]]] = {}
        """By the players' own choices, then by the venue's name."""
        self._reserved: dict[int, Room] = {}

    def update(self, room: Room) -> None:
        is_open, variant = room.is_joinable and room.key is None, room.venue.variant
        pools = self._pools.setdefault(variant, {})
        index = self._reserved if room.info.reserved_for else pools.setdefault(room.venue.name, {})
        if is_open:
            index[room.id] = room
        else:
            index.pop(room.id, None)
        if variant and not any(pools.values()):
            del self._pools[variant]

    def reserved_room(self, venue: Venue, player: Player) -> Room | None:
        rooms = (room for room in self._reserved.values() if room.venue.rules is venue.rules)
        return next((room for room in rooms if room.awaits(player)), None)

    def rooms_with_space(self, venue: Venue) -> list[Room]:
        found: list[Room] = []
        for rooms in self._pools.get(venue.variant, {}).values():
            if rooms and venue.pools_with(next(iter(rooms.values())).venue):
                found += rooms.values()
        return found

    def choose(
        self, venue: Venue, player: Player, may_open: bool, prefers_running: bool
    ) -> Room | None:
        """A reserved seat, or else the oldest room. With None, a new room is to be opened."""
        if reserved := self.reserved_room(venue, player):
            return reserved
        pool = self.rooms_with_space(venue)
        preferred = [room for room in pool if (room.info.match is not None) == prefers_running]
        if not preferred and may_open and not prefers_running:
            return None
        return min(preferred or pool, key=lambda room: room.id, default=None)
