"""A room's time between matches, when a game may already take some actions."""

from collections.abc import Mapping, Sequence

from gameserver.framework.keys import new_secret
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.game import with_changes
from gameserver.framework.rules.referee import Referee


class WaitingRoom:
    """Nothing here is journalled. What lasts reaches the journal in the next match's opening.

    There are no seats yet, so the rules know each member by its slot.
    """

    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._referee: Referee | None = None
        self._lasting: dict[tuple[str, str], Action] = {}

    def referee(self, members: Mapping[str, Member]) -> Referee:
        if self._referee is None:
            referee = Referee.waiting(self._venue.rules, self._venue.options, new_secret())
            referee.take_lasting((members[who].slot, it) for (who, _), it in self._lasting.items())
            self._referee = referee
        return self._referee

    def remember(self, player: str, actions: Sequence[Action]) -> None:
        """Note any of these actions that last."""
        for action in actions:
            if self._venue.rules.actions[action.name].is_lasting:
                self._lasting.pop((player, action.name), None)
                self._lasting[player, action.name] = action

    def forget(self, player: str) -> None:
        self._lasting = {k: v for k, v in self._lasting.items() if k[0] != player}
        self._referee = None

    def lasting(self, viewer: str) -> tuple[Action, ...]:
        rules = self._venue.rules
        return tuple(
            action
            for (player, name), action in self._lasting.items()
            if player == viewer or not rules.has_secrets or rules.actions[name].is_public
        )

    def set_up_match(self, order: Sequence[Member], reservation: Reservation | None) -> Referee:
        seats = {member.player.id: seat for seat, member in enumerate(order)}
        lasting = [(seats[player], action) for (player, _), action in self._lasting.items()]
        venue = self._venue
        seed = (reservation.seed if reservation else None) or new_secret()
        times = reservation.seat_times(venue.time_control) if reservation else ()
        options = with_changes(venue.options, reservation.options if reservation else None)
        terms = seed, len(order), lasting, venue.time_control, times
        book_steps = len(reservation.opening) if reservation else 0
        referee = Referee.start(venue.rules, options, *terms, book_steps=book_steps)
        self._referee = None
        return referee
