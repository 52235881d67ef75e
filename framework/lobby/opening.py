"""Opens new rooms, within the limits on the server, on a listener and on an address."""

from functools import partial

from gameserver.framework.keys import digest, new_secret
from gameserver.framework.limits import MAX_NAME
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import ending
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import RoomState
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.database import Database
from gameserver.framework.storage.records import RoomsNumbered
from gameserver.framework.storage.sql import rooms
from gameserver.framework.text import storable

_NUMBERS_AHEAD = 100


class Opener:
    """A room that it gives is empty. Seat someone in its first transaction, or it closes."""

    def __init__(
        self, services: Services, database: Database, registry: Registry, presence: Presence
    ) -> None:
        self._services = services
        self._database = database
        self._registry = registry
        self._presence = presence
        self._numbered_to = 0

    def open_reserved(self, venue: Venue, name: str, reservation: Reservation) -> Room:
        """For the operator, to whom no limit applies."""
        return self._open(venue, name, None, "", False, reservation, None)

    def open_for(
        self,
        session: Session,
        venue: Venue,
        name: str = "",
        listed: bool = True,
        is_by_hand: bool = False,
        reservation: Reservation | None = None,
        code: str | None = None,
    ) -> Room:
        """It is charged to the session's address."""
        self.check_share(session)
        spare = self._spare_room(venue)
        if spare is None and self._is_full(venue):
            raise Refuse(Code.CONFLICT, "Every room is in use.")
        key = None if listed else new_secret()
        room = self._open(venue, name, key, opener(session), is_by_hand, reservation, code)
        if spare is not None:
            spare.transact(partial(ending.close, spare, Reason.ABANDONED))
        return room

    def may_open(self, session: Session, venue: Venue) -> bool:
        return not self._is_full(venue) and self._share_left(session) > 0

    def check_share(self, session: Session, idle: int = 0) -> None:
        """`idle` is how many rooms that are not in memory were opened from the same address."""
        if idle >= self._share_left(session):
            why = "Too many rooms that were opened from your address are still open."
            raise Refuse(Code.CONFLICT, why)

    async def check_idle_share(self, session: Session) -> None:
        self.check_share(session, await self._database.read(rooms.count_idle, opener(session)))

    def _open(
        self,
        venue: Venue,
        name: str,
        key: str | None,
        source: str,
        is_by_hand: bool,
        reservation: Reservation | None,
        code: str | None,
    ) -> Room:
        number = self._new_number()
        terms = venue.terms(number, storable(name, MAX_NAME) or f"Room {number}", key)
        state = RoomState(
            terms,
            venue.rules.name,
            source,
            is_by_hand=is_by_hand,
            reservation=reservation,
            code=code,
        )
        return self._registry.add(venue, state, is_stored=False)

    def _share_left(self, session: Session) -> int:
        """Each player who is online may have one, so only rooms that were left behind add up."""
        allowed = self._presence.by_source[session.source] + self._services.limits.rooms_per_address
        return allowed - self._registry.by_opener[opener(session)]

    def _is_full(self, venue: Venue) -> bool:
        is_server_full = len(self._registry.rooms) >= self._services.limits.rooms
        return is_server_full or self._is_at_own_limit(venue)

    def _is_at_own_limit(self, venue: Venue) -> bool:
        most = venue.settings.rooms
        return most is not None and self._registry.by_venue[venue.name] >= most

    def _spare_room(self, venue: Venue) -> Room | None:
        """On a full server or listener, an invitation that nobody has taken up gives way."""
        if not self._is_full(venue):
            return None
        may_be_any = not self._is_at_own_limit(venue)
        for room in self._registry.rooms.values():
            is_unused = not (room.state.match or room.state.reservation) and room.is_deserted()
            if is_unused and (may_be_any or room.venue.name == venue.name):
                return room
        return None

    def _new_number(self) -> int:
        """The store is told well ahead how far the numbers go, so that none is ever used again."""
        if (number := self._services.node.new_room_number()) is None:
            raise Refuse(Code.CONFLICT, "No room can be opened just now. Try again.")
        if number + _NUMBERS_AHEAD > self._numbered_to:
            self._numbered_to = number + 2 * _NUMBERS_AHEAD
            self._services.journal.append(RoomsNumbered(self._numbered_to))
            self._services.journal.hurry()
        return number


def opener(session: Session) -> str:
    """Stands for the session's address in the store. It is too short to give the address away."""
    return digest(session.source)[:6]
