"""An index of the listed rooms that have a free seat."""

from gameserver.framework.lobby.pairing import Offer, is_open
from gameserver.framework.players import Player
from gameserver.framework.rooms import seating
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.venue import Venue


class Pools:
    def __init__(self) -> None:
        self._pools: dict[str, dict[str, dict[int, Room]]] = {}
        """By the players' own choices, then by the venue's name."""
        self._reserved: dict[int, Room] = {}
        self._rated: dict[int, tuple[float, float]] = {}
        """For a room that a rated player opened, the rating and the time."""

    def follow(self, room: Room) -> None:
        state, variant = room.state, room.venue.variant
        pools = self._pools.setdefault(variant, {})
        if seating.is_operators(state):
            index, is_wanted = self._reserved, state.match is None
        else:
            index, is_wanted = pools.setdefault(room.venue.name, {}), is_open(room.info, room.venue)
        if is_wanted and not room.is_gone:
            index[room.id] = room
        else:
            index.pop(room.id, None)
        if room.is_gone:
            self._rated.pop(room.id, None)
        if variant and not any(pools.values()):
            del self._pools[variant]

    def note_rating(self, room: Room, rating: float, now: float) -> None:
        self._rated[room.id] = rating, now

    def reserved_room(self, venue: Venue, player: Player) -> Room | None:
        rooms = (room for room in self._reserved.values() if room.venue.rules is venue.rules)
        return next((room for room in rooms if seating.awaits(room.state, player)), None)

    def rooms_with_space(self, venue: Venue) -> list[Room]:
        found: list[Room] = []
        for rooms in self._pools.get(venue.variant, {}).values():
            if rooms and venue.pools_with(next(iter(rooms.values())).venue):
                found += rooms.values()
        return found

    def offer(self, room: Room, now: float) -> Offer:
        if (rated := self._rated.get(room.id)) is None:
            return Offer(room.info)
        return Offer(room.info, rated[0], now - rated[1])
