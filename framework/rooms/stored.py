"""A room that waits, in the form in which it is stored."""

from pydantic import TypeAdapter

from gameserver.framework.players import Player
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.values import frozen


@frozen
class StoredMember:
    player: Player
    ready: bool
    kept_until: float | None
    """The date on which it loses its seat, if it was away."""


@frozen
class StoredRoom:
    terms: RoomTerms
    game: str
    opener: str
    members: tuple[StoredMember, ...]
    reservation: Reservation | None


STORED_ROOM = TypeAdapter(StoredRoom)
