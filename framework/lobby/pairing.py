"""Chooses a room for a player who asks for any."""

import math

from gameserver.framework.players import Player
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.venue import Venue

LONGEST_WAIT = 5.0


def window(waited: float) -> float:
    """How far apart two ratings may be, once one of the players has waited for so many seconds."""
    return 3 + waited**2 if waited < LONGEST_WAIT else math.inf


class Pairing:
    """An index of the listed rooms that can be joined."""

    def __init__(self) -> None:
        self._pools: dict[str, dict[str, dict[int, Room]]] = {}
        """By the players' own choices, then by the venue's name."""
        self._reserved: dict[int, Room] = {}
        self._rated: dict[int, tuple[float, float]] = {}
        """For a room that a rated player opened, the rating and the time."""

    def update(self, room: Room) -> None:
        is_reserved, variant = bool(room.info.reserved_for), room.venue.variant
        is_open = room.is_joinable and room.key is None if is_reserved else room.wants_players
        pools = self._pools.setdefault(variant, {})
        index = self._reserved if is_reserved else pools.setdefault(room.venue.name, {})
        if is_open:
            index[room.id] = room
        else:
            index.pop(room.id, None)
        if room.is_closed:
            self._rated.pop(room.id, None)
        if variant and not any(pools.values()):
            del self._pools[variant]

    def reserved_room(self, venue: Venue, player: Player) -> Room | None:
        rooms = (room for room in self._reserved.values() if room.venue.rules is venue.rules)
        return next((r for r in rooms if r.awaits(player) and not r.info.rematch_of), None)

    def rooms_with_space(self, venue: Venue) -> list[Room]:
        found: list[Room] = []
        for rooms in self._pools.get(venue.variant, {}).values():
            if rooms and venue.pools_with(next(iter(rooms.values())).venue):
                found += rooms.values()
        return found

    def candidates(
        self, venue: Venue, player: Player, may_open: bool, prefers_running: bool
    ) -> list[Room]:
        """The rooms that would do for this player. With none, a new room is to be opened."""
        pool = [room for room in self.rooms_with_space(venue) if not room.info.member(player.id)]
        preferred = [room for room in pool if (room.info.match is not None) == prefers_running]
        return preferred if preferred or (may_open and not prefers_running) else pool

    def note_rating(self, room: Room, rating: float, now: float) -> None:
        self._rated[room.id] = rating, now

    def nearest(self, rooms: list[Room], rating: float | None, now: float) -> Room | None:
        """The nearest in rating, and of those the oldest. None while all are still too far off."""
        best, least = None, (math.inf, math.inf)
        for room in rooms:
            gap = 0.0
            if rating is not None and (rated := self._rated.get(room.id)) is not None:
                gap = abs(rated[0] - rating)
                if gap > window(now - rated[1]):
                    continue
            if (gap, float(room.id)) < least:
                best, least = room, (gap, float(room.id))
        return best
