"""A room's lasting actions: which of them are kept, and how they carry into the next match.

While a room waits there are no seats yet, so the rules know each member by its slot.
"""

from collections.abc import Mapping, Sequence
from typing import Final

from gameserver.framework.keys import new_secret
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.state import Choice, RoomState
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.game import with_changes
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.values import replace

MAX_OUTDATED: Final = 20
"""Earlier calls that one player's later choices may depend on."""
MAX_PASSING: Final = 50


class ChoiceRefused(IllegalMove):
    """The rules refuse a choice in the seat that its player has got."""

    def __init__(self, reason: str, standing: tuple[Choice, ...]) -> None:
        super().__init__(reason)
        self.standing = standing


def waiting_referee(state: RoomState, venue: Venue) -> Referee:
    referee = Referee.waiting(venue.rules, venue.options, new_secret())
    _replay(referee, state.choices, _slots(state))
    return referee


def with_choices(
    state: RoomState, venue: Venue, player: str, actions: Sequence[Action]
) -> tuple[Choice, ...]:
    """A new call replaces the player's earlier one, unless a later choice depends on that."""
    choices = (*state.choices, *[Choice(player, it) for it in actions])
    for old in _outdated(lasting(choices, venue), player):
        others = tuple([each for each in choices if each is not old])
        if _count_refused(state, venue, others) <= _count_refused(state, venue, choices):
            choices = others
    if len(_outdated(lasting(choices, venue), player)) > MAX_OUTDATED:
        raise Refuse(Code.CONFLICT, "Too many of your choices depend on your earlier ones.")
    return choices


def with_passing(
    state: RoomState, venue: Venue, player: str, actions: Sequence[Action]
) -> tuple[Choice, ...]:
    """Actions that do not last are kept until the match starts, for the waiting room's view."""
    choices = (*state.choices, *[Choice(player, each) for each in actions])
    own = [it for it in choices if it.player == player and not _lasts(venue, it)]
    forgotten = {id(each) for each in own[:-MAX_PASSING]}
    return tuple([each for each in choices if id(each) not in forgotten])


def lasting(choices: tuple[Choice, ...], venue: Venue) -> tuple[Choice, ...]:
    return tuple([each for each in choices if _lasts(venue, each)])


def _lasts(venue: Venue, choice: Choice) -> bool:
    return choice.action.name in venue.rules.lasting_actions


def reviewed(state: RoomState, venue: Venue) -> RoomState:
    """Without the choices that depended on those of a player who has left."""
    return (
        replace(state, choices=_standing(state, venue, state.choices)) if state.choices else state
    )


def shown_to(state: RoomState, venue: Venue, viewer: str) -> tuple[Action, ...]:
    rules = venue.rules
    latest = {(each.player, each.action.name): each for each in state.choices}
    return tuple(
        each.action
        for each in lasting(state.choices, venue)
        if each is latest[each.player, each.action.name]
        if each.player == viewer or not rules.has_secrets or _is_public(venue, each.action)
    )


def set_up_match(state: RoomState, venue: Venue, players: Sequence[Player]) -> Referee:
    """`players` is in seat order. Raises `IllegalMove` if the rules refuse the start."""
    reservation, seats = state.reservation, {it.id: seat for seat, it in enumerate(players)}
    seed = (reservation.seed if reservation else None) or new_secret()
    if chosen := lasting(state.choices, venue):
        trial = Referee.waiting(venue.rules, venue.options, seed, len(players))
        standing, reason = _replay(trial, chosen, seats)
        if reason is not None:
            # The reason is that player's own, and could give its choice away.
            why = "." if venue.rules.has_secrets else f": {reason}"
            raise ChoiceRefused(f"A player's choice does not hold in this match{why}", standing)
    taken = [(seats[each.player], each.action) for each in chosen]
    times = reservation.seat_times(venue.time_control) if reservation else ()
    options = with_changes(venue.options, reservation.options if reservation else None)
    terms = seed, len(players), taken, venue.time_control, times
    book_steps = len(reservation.opening) if reservation else 0
    identities = [each.identity for each in players]
    return Referee.start(venue.rules, options, *terms, book_steps=book_steps, identities=identities)


def _is_public(venue: Venue, action: Action) -> bool:
    spec = venue.rules.actions.get(action.name)
    return spec is not None and spec.is_public


def _slots(state: RoomState) -> dict[str, int]:
    return {member.player.id: member.slot for member in state.players}


def _outdated(choices: tuple[Choice, ...], player: str) -> list[Choice]:
    own = [each for each in choices if each.player == player]
    latest = {each.action.name: each for each in own}
    return [each for each in own if each is not latest[each.action.name]]


def _standing(state: RoomState, venue: Venue, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
    referee = Referee.waiting(venue.rules, venue.options, new_secret())
    return _replay(referee, choices, _slots(state))[0]


def _count_refused(state: RoomState, venue: Venue, choices: tuple[Choice, ...]) -> int:
    return len(choices) - len(_standing(state, venue, choices))


def _replay(
    referee: Referee, choices: tuple[Choice, ...], seats: Mapping[str, int]
) -> tuple[tuple[Choice, ...], str | None]:
    """Those that the rules take, and their reason for refusing one."""
    taken: list[Choice] = []
    reason = None
    for choice in choices:
        try:
            referee.play(seats[choice.player], [choice.action])
        except IllegalMove as refusal:
            reason = reason or refusal.reason
        except RuleError:  # it was made in a match, and needs what `setup` makes
            reason = reason or "The rules cannot take it before a match has begun."
        else:
            taken.append(choice)
    return tuple(taken), reason
