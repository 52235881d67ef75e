"""How a room's match begins, or goes on from the store."""

from collections.abc import Sequence

from gameserver.framework.match.history import History
from gameserver.framework.match.match import Match
from gameserver.framework.match.recorder import Recorder
from gameserver.framework.match.resuming import Rebuilt
from gameserver.framework.players import Player
from gameserver.framework.rooms import choices, events, seating
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.state import Phase
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.referee import Referee
from gameserver.framework.values import replace


def count_down(room: LiveRoom, seconds: int) -> None:
    state = replace(room.state, phase=Phase.COUNTDOWN, countdown=seconds)
    room.change(state, events.CountedDown(seconds) if seconds else None)


def start_unasked(room: LiveRoom) -> None:
    try:
        start(room, None)
    except IllegalMove as refusal:
        state = seating.on_hold(room.state, room.venue)
        if isinstance(refusal, choices.ChoiceRefused):  # that choice is gone now
            state = state.with_new_countdown()
        room.change(state, events.StartRefused(refusal.reason))


def start(room: LiveRoom, by: Member | None) -> None:
    """Raises `IllegalMove` if the rules refuse."""
    venue, state = room.venue, room.state
    players = [member.player for member in seating.seat_order(state, venue)]
    try:
        referee = choices.set_up_match(state, venue, players)
    except choices.ChoiceRefused as refusal:
        room.change(replace(state, choices=refusal.standing))
        raise
    finally:
        room.stop_waiting()
    match_id = room.owner.new_match_id(room.key is None)
    book = state.reservation.opening if state.reservation else ()
    _try_book(referee, book)
    opening = referee.opening()
    match = _open(room, match_id, Rebuilt(referee, History(match_id, referee), opening), players)
    for seat, player in enumerate(players):
        state = state.with_member(player.id, seat=seat)
    starter = by.player.id if by else None
    state = replace(state, phase=Phase.PLAYING, countdown=0, match=match_id, starter=starter)
    room.change(replace(state, last_answers=(), choices=choices.lasting(state.choices, venue)))
    terms = replace(state.terms, reserved=seating.is_operators(state))
    match.begin(replace(terms, chosen_seats=seating.chosen_seats(state)), opening, book)
    room.broadcaster.started(room.info, match, by)


def _try_book(referee: Referee, book: Sequence[Action]) -> None:
    trial = referee.copy() if book else referee
    for action in book:
        trial.play(min(trial.position.on_turn, default=0), [action])


def go_on(room: LiveRoom, match_id: str, rebuilt: Rebuilt, players: Sequence[Player]) -> None:
    """With a match from the store. It is paused until the room finds that it may run."""
    match = _open(room, match_id, rebuilt, players)
    match.save()
    undo = room.state.undo if rebuilt.revised_from is None else None
    room.change(replace(room.state, phase=Phase.PAUSED, undo=undo))
    room.broadcaster.resumed(room.info, match)
    match.make_call()


def _open(room: LiveRoom, match_id: str, rebuilt: Rebuilt, players: Sequence[Player]) -> Match:
    recorder = Recorder(room.outbox, rebuilt.referee.rules, match_id, rebuilt.entries)
    limit = room.venue.settings.match_time
    room.match = Match(room, room.services.time, recorder, rebuilt, players, limit)
    return room.match
