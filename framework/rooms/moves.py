"""A member's moves: each is played once, however often it is sent."""

from gameserver.framework.match.decisions import as_recorded
from gameserver.framework.rooms import choices
from gameserver.framework.rooms.commands import ANY_DECISION, Play
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.state import Choice
from gameserver.framework.rules.referee import OutOfTurn
from gameserver.framework.values import replace


def seat_of(member: Member) -> int:
    assert member.seat is not None, "every member of a room has a seat while its match runs"
    return member.seat


def play(room: LiveRoom, member: Member, command: Play) -> int | None:
    """If the move names a decision, gives the number of the seat's next one."""
    match = room.match
    decision = None if command.decision == ANY_DECISION else command.decision
    if decision is not None and _is_repeated(room, member, command, decision):
        return decision + 1
    chosen = _choices_after(room, member, command) if room.venue.rules.lasting_actions else None
    if match is not None:
        match.play(seat_of(member), command.actions, command.whole_turn, decision)
    elif decision is not None:
        raise OutOfTurn("That move is for a match that is over.")
    else:
        referee = room.waiting_referee()
        entry = referee.play(member.slot, command.actions)
        room.broadcaster.waiting_action(room.info, referee, entry)
        if chosen is None and not entry.transient:
            chosen = choices.with_passing(room.state, room.venue, member.player.id, entry.actions)
    if chosen is not None:
        room.change(replace(room.state, choices=chosen))
    return None if match is None or command.decision is None else match.decision(seat_of(member))


def _is_repeated(room: LiveRoom, member: Member, command: Play, decision: int) -> bool:
    if (match := room.match) is None:
        own = [each for each in room.state.last_answers if each.player == member.player.id]
        answers = [(each.decision, each.actions) for each in own]
    elif decision == match.decision(seat_of(member)):
        return False
    else:
        answers = match.history.decisions.answers(seat_of(member))
    return (decision, as_recorded(room.venue.rules, command.actions)) in answers


def _choices_after(room: LiveRoom, member: Member, command: Play) -> tuple[Choice, ...] | None:
    """None if the move leaves them as they are."""
    rules = room.venue.rules
    lasting = as_recorded(rules, [it for it in command.actions if it.name in rules.lasting_actions])
    return (
        choices.with_choices(room.state, room.venue, member.player.id, lasting) if lasting else None
    )
