"""A member's moves: playing each one once, and taking them back by consent."""

from gameserver.framework.match.decisions import as_recorded
from gameserver.framework.match.match import Match
from gameserver.framework.match.undo import entries_to_undo
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import choices, events
from gameserver.framework.rooms.commands import ANY_DECISION, Play
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.state import Choice, UndoOffer
from gameserver.framework.rules.referee import OutOfTurn
from gameserver.framework.values import replace


def seat_of(member: Member) -> int:
    assert member.seat is not None, "every member of a room has a seat while its match runs"
    return member.seat


def play(room: Room, member: Member, command: Play) -> int | None:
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
    if chosen is not None:
        room.change(replace(room.state, choices=chosen))
    return None if match is None or command.decision is None else match.decision(seat_of(member))


def _is_repeated(room: Room, member: Member, command: Play, decision: int) -> bool:
    if (match := room.match) is None:
        own = [each for each in room.state.last_answers if each.player == member.player.id]
        answers = [(each.decision, each.actions) for each in own]
    elif decision == match.decision(seat_of(member)):
        return False
    else:
        answers = match.history.decisions.answers(seat_of(member))
    return (decision, as_recorded(room.venue.rules, command.actions)) in answers


def _choices_after(room: Room, member: Member, command: Play) -> tuple[Choice, ...] | None:
    """None if the move leaves them as they are."""
    rules = room.venue.rules
    lasting = as_recorded(rules, [it for it in command.actions if it.name in rules.lasting_actions])
    return (
        choices.with_choices(room.state, room.venue, member.player.id, lasting) if lasting else None
    )


def ask_undo(room: Room, match: Match, member: Member) -> None:
    """If another player has asked, this agrees."""
    if not all(each.player.traits.undoes for each in room.state.members if each is not member):
        raise Refuse(Code.CONFLICT, "An opponent's protocol has no way to agree to an undo.")
    if room.state.undo is not None:
        answer_undo(room, match, member, agree=True)
        return
    seat = seat_of(member)
    count = entries_to_undo(match.referee, match.history.line, seat)
    room.broadcaster.tell_players(room.info, events.UndoAsked(member))
    _agree(room, match, UndoOffer(seat, count, match.referee.position.playing), seat)


def answer_undo(room: Room, match: Match, member: Member, agree: bool) -> None:
    if (offer := room.state.undo) is None:
        raise Refuse(Code.CONFLICT, "Nobody is asking for an undo.")
    if member.seat not in offer.undecided:
        raise Refuse(Code.CONFLICT, "The undo is waiting for another player's answer.")
    if agree:
        _agree(room, match, offer, seat_of(member))
    else:
        room.decline_undo()


def _agree(room: Room, match: Match, offer: UndoOffer, seat: int) -> None:
    undecided = tuple([each for each in offer.undecided if each != seat])
    room.change(
        replace(room.state, undo=replace(offer, undecided=undecided) if undecided else None)
    )
    if not undecided:
        match.take_back(offer.asker, offer.count)
