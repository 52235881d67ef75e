"""Follows a room's match to its end, and closes the room. A failure ends one or the other."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from twisted.logger import Logger

from gameserver.framework.match.match import Match
from gameserver.framework.match.resuming import RULE_FAILURE
from gameserver.framework.refusals import RULES_FAILED, Code, Refusal, Refuse, suspension_text
from gameserver.framework.rooms import events, inbox, seating, undo
from gameserver.framework.rooms.events import Exit
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.questions import log_rule_error
from gameserver.framework.rooms.state import LastAnswer, Phase
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn
from gameserver.framework.storage.records import ResultsMarked
from gameserver.framework.values import replace

_SUSPENDED = Refusal(Code.FAILED, suspension_text(RULE_FAILURE), None, {"suspended": RULE_FAILURE})

log = Logger(namespace="gameserver")


def follow_match(room: LiveRoom) -> None:
    """Tell everyone the match's news, and its end."""
    if (match := room.match) is None:
        return
    news, match.news, room.questions = match.news, [], None
    for each in news:
        if room.state.undo is not None and undo.is_overtaken_by(each):
            undo.decline(room)
        room.broadcaster.report(room.info, match, each)
    if match.outcome is not None:
        _conclude(room, match, match.outcome)


def _conclude(room: LiveRoom, match: Match, outcome: Outcome) -> None:
    room.match = None
    answers = [
        LastAnswer(member.player.id, *answer)
        for member in room.state.members
        if member.seat is not None
        for answer in match.history.decisions.answers(member.seat)[-1:]
    ]
    if absent := inbox.missing_the_end(room.state, match.info.players):
        room.outbox.record(ResultsMarked(match.info.id, absent, is_seen=False))
    state = replace(room.state, match=None, undo=None, last_answers=tuple(answers))
    room.change(seating.on_hold(state, room.venue), events.Ended(match.info, outcome))
    if (successor := room.venue.successor) is not None:
        room.use(successor)
    # A seat's secret was good for this match alone.
    leaving = [
        each
        for each in room.state.members
        if each.player.is_restricted or not (each.present or each.is_screen)
    ]
    is_host_lost = any(seating.closes_without(room.state, room.venue, each) for each in leaving)
    if room.venue.behaviour.closes_after_match or is_host_lost:
        close(room, Reason.ABANDONED)
    else:
        for member in leaving:
            room.unseat(member, Exit.LOST)


def close(room: LiveRoom, reason: Reason) -> None:
    """`reason` is for its match, if one runs."""
    if room.match is not None:
        room.match.end(Outcome(reason))
        attempt(room, partial(follow_match, room))
        follow_match(room)  # its end, even if the news before that could not be told
    if not room.is_gone:
        room.empty(replace(room.state, phase=Phase.CLOSED), events.Closed())


def _suspend(room: LiveRoom, match: Match) -> None:
    """It leaves memory, and waits in the store for rules that have been mended."""
    with suppress(RuleError):
        follow_match(room)
    state = replace(room.state, phase=Phase.UNLOADED)
    match.pause()
    match.stop()
    room.saver.save_suspended(state, match, RULE_FAILURE, room.services.node.shared_time())
    room.broadcaster.tell(
        room.info, events.Suspended(room.id, state.game, state.match, RULE_FAILURE)
    )
    room.broadcaster.tell_connections(room.info, events.Closed())
    room.empty(state, events.Unloaded())
    room.match = None


def attempt(room: LiveRoom, work: Callable[[], object]) -> object:
    """Do the work. If it fails, give the refusal that says so."""
    try:
        return work()
    except Exception as error:
        return refusal_for(room, error)


def refusal_for(room: LiveRoom, error: Exception) -> Refusal:
    """Call it while the error is being handled. A failure stops the match, or else the room."""
    if isinstance(error, Refuse):
        return error.refusal
    if isinstance(error, IllegalMove):
        code = Code.OUT_OF_TURN if isinstance(error, OutOfTurn) else Code.ILLEGAL
        return Refusal(code, error.reason, error.step, error.hint)
    match = room.match
    if isinstance(error, RuleError):
        is_kept = match is not None and match.outcome is None and room.venue.is_slow
        log_rule_error(room.venue.rules, error, goes_on=is_kept)
        if match is not None:
            match.record_failure()
            if is_kept:
                _suspend(room, match)
                return _SUSPENDED
    else:
        log.failure("Room {room} failed", room=room.id)
    if match is not None:
        match.end(Outcome(Reason.RULE_ERROR))
    else:
        close(room, Reason.RULE_ERROR)
    return RULES_FAILED
