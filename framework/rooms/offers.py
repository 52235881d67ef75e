"""A rematch: who sits where in it, and what has become of its offer to each player."""

from collections.abc import Callable

from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import events, seating
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.values import replace


def rematch(
    match: str, players: list[Player], chosen: tuple[int, ...], is_told: Callable[[Player], bool]
) -> Reservation:
    """`players` is by seat. Each moves up by one seat, except in those that were `chosen`."""
    bookings = [
        Booking(it.name, it.account, player=it.id, offer="open" if is_told(it) else "unreachable")
        for it in players
    ]
    moving = [each for seat, each in enumerate(bookings) if seat not in chosen]
    moved = iter([*moving[1:], *moving[:1]])
    seated = [each if seat in chosen else next(moved) for seat, each in enumerate(bookings)]
    return Reservation(tuple(seated), rematch_of=match, chosen_seats=chosen)


def decline(room: LiveRoom, player: Player) -> None:
    """The room stays, so that those who offered it learn of this. The player may still join."""
    state, reservation = room.state, room.state.reservation
    if reservation is None or seating.is_operators(state) or not seating.awaits(state, player):
        raise Refuse(Code.CONFLICT, "This room has no offer for you.")
    bookings = tuple(
        replace(each, offer="declined") if each.is_for(player) else each
        for each in reservation.bookings
    )
    if bookings != reservation.bookings:
        declined = replace(reservation, bookings=bookings)
        room.change(replace(state, reservation=declined), events.Declined(player))
