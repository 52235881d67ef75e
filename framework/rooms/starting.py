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
from gameserver.framework.rules.actions import IllegalMove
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
        referee = choices.set_up_match(state, venue, [each.id for each in players])
    except choices.ChoiceRefused as refusal:
        room.change(replace(state, choices=refusal.standing))
        raise
    finally:
        room.waiting_referee = None
    match_id = room.owner.new_match_id(room.key is None)
    opening, history, book = referee.opening(), History(match_id, referee), []
    for action in state.reservation.opening if state.reservation else ():
        book.append(referee.play(min(referee.position.on_turn, default=0), [action]))
        history.add(referee, book[-1])
    match = _open(room, match_id, Rebuilt(referee, history, opening), players)
    for seat, player in enumerate(players):
        state = state.with_member(player.id, seat=seat)
    starter = by.player.id if by else None
    state = replace(state, phase=Phase.PLAYING, countdown=0, match=match_id, starter=starter)
    room.change(replace(state, last_answers=()))
    match.begin(replace(state.terms, reserved=seating.is_operators(state)), opening, book)
    room.broadcaster.started(room.info, match, by)


def go_on(room: LiveRoom, match_id: str, rebuilt: Rebuilt, players: Sequence[Player]) -> None:
    """With a match from the store. It is paused until the room finds that it may run."""
    match = _open(room, match_id, rebuilt, players)
    match.save()
    room.change(replace(room.state, phase=Phase.PAUSED))
    room.broadcaster.resumed(room.info, match)


def _open(room: LiveRoom, match_id: str, rebuilt: Rebuilt, players: Sequence[Player]) -> Match:
    recorder = Recorder(room.outbox, rebuilt.referee.rules, match_id, rebuilt.entries)
    limit = room.venue.settings.match_time
    room.match = Match(room, room.services.time, recorder, rebuilt, players, limit)
    return room.match
