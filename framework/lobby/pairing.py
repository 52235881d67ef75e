"""Which room a player gets who asks for any. It is pure, so one node and a cluster share it."""

import math
from collections.abc import Iterable
from typing import Final, NamedTuple

from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.venue import Venue

LONGEST_WAIT: Final = 5.0


class Seeker(NamedTuple):
    player: str
    rating: float | None = None
    prefers_running: bool = False
    may_open: bool = True
    """Whether it could have a room of its own."""
    seat: int | None = None


class Offer(NamedTuple):
    room: RoomInfo
    rating: float | None = None
    """That of its opener, who has waited for so many seconds."""
    waited: float = 0.0


def window(waited: float) -> float:
    """How far apart two ratings may be, once one of the players has waited for so many seconds."""
    return 3 + waited**2 if waited < LONGEST_WAIT else math.inf


def is_open(room: RoomInfo, venue: Venue) -> bool:
    """Whether a stranger may be put there. Nobody waits for the absent, except in a slow match."""
    if not room.listed or room.reserved_for or len(room.members) >= room.capacity:
        return False
    if room.match is not None:
        return venue.takes_latecomers
    return venue.is_slow or all(each.present for each in room.members)


def pair(seeker: Seeker, offers: Iterable[Offer]) -> list[RoomInfo] | None:
    """The open rooms that will do: the nearest in rating first, and of those the oldest.

    With an empty list, the seeker opens a room. With None it waits, as all are still too far off.
    """
    pool = [each for each in offers if _has_seat_for(seeker, each.room)]
    preferred = [each for each in pool if (each.room.match is not None) == seeker.prefers_running]
    if preferred or (seeker.may_open and not seeker.prefers_running):
        pool = preferred
    gaps = [(_gap(seeker, each), each) for each in pool]
    near = [(gap, each.room) for gap, each in gaps if gap <= window(each.waited)]
    if pool and not near:
        return None
    return [room for _, room in sorted(near, key=lambda each: (each[0], each[1].id))]


def _has_seat_for(seeker: Seeker, room: RoomInfo) -> bool:
    if seeker.seat is not None and (room.match is not None or room.is_chosen(seeker.seat)):
        return False
    return not room.member(seeker.player)


def _gap(seeker: Seeker, offer: Offer) -> float:
    if seeker.rating is None or offer.rating is None:
        return 0.0
    return abs(offer.rating - seeker.rating)
