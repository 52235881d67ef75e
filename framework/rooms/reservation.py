"""A room that the operator has opened for named players."""

from gameserver.framework.players import Player
from gameserver.framework.rules.actions import Action
from gameserver.framework.values import frozen


@frozen
class Booking:
    """One seat: for an account, or else for any guest of that name."""

    name: str
    account: int | None = None

    def is_for(self, player: Player) -> bool:
        return (self.name, self.account) == (player.name, player.account)


@frozen
class Reservation:
    bookings: tuple[Booking, ...]
    """In seat order, with no two alike."""
    opening: tuple[Action, ...] = ()
    """Actions that are played for the players before they take over."""

    def seat_of(self, player: Player) -> int | None:
        return next((i for i, each in enumerate(self.bookings) if each.is_for(player)), None)
