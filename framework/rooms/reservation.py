"""A room that the operator has opened for named players."""

from typing import Literal

from gameserver.framework.names import as_guest
from gameserver.framework.players import Player
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import JsonObject, frozen, replace

OfferState = Literal["open", "declined", "unreachable"]
"""A player is unreachable if it is not online, and has no way to learn of the offer later."""


@frozen
class Booking:
    """One seat: for an account, or else for any guest of that name."""

    name: str
    account: int | None = None
    time_control: TimeControl | None = None
    """In place of the room's, for this seat alone."""
    player: str | None = None
    """Set if it is for the player of this id alone."""
    offer: OfferState | None = None
    """Set if another player has offered it, and not the operator."""

    def is_for(self, player: Player) -> bool:
        if self.player is not None:
            return self.player == player.id
        return self.account == player.account and player.name in (self.name, as_guest(self.name))


@frozen
class Reservation:
    bookings: tuple[Booking, ...]
    """In seat order, with no two alike."""
    opening: tuple[Action, ...] = ()
    """Actions that are played for the players before they take over."""
    rematch_of: str = ""
    """Set if it is a player's, for the same people as in this match, and not the operator's."""
    seed: str | None = None
    """Matches with the same seed get the same deals."""
    time_control: TimeControl | None = None
    options: JsonObject | None = None
    """Those of the game's options that differ from the listener's."""
    chosen_seats: tuple[int, ...] = ()
    """Those that stay with their players in a rematch."""

    def seat_times(self, usual: TimeControl) -> tuple[TimeControl, ...]:
        """Empty unless a seat has a time of its own."""
        own = [each.time_control for each in self.bookings]
        return tuple(each or usual for each in own) if any(own) else ()

    def seat_of(self, player: Player) -> int | None:
        return next((i for i, each in enumerate(self.bookings) if each.is_for(player)), None)

    def with_successor(self, guest: Player, player: Player) -> "Reservation":
        bookings = [
            replace(each, name=player.name, account=player.account, player=player.id)
            if each.is_for(guest)
            else each
            for each in self.bookings
        ]
        return replace(self, bookings=tuple(bookings))
