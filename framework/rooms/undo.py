"""Taking moves back, by the consent of all who play."""

from gameserver.framework.match.match import Match
from gameserver.framework.match.news import News, Step
from gameserver.framework.match.undo import entries_to_undo, own_step
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import events, inbox
from gameserver.framework.rooms.info import Mark, Member
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.state import UndoOffer
from gameserver.framework.rules.entries import Faulted
from gameserver.framework.values import replace


def ask(room: LiveRoom, match: Match, member: Member, seat: int) -> None:
    """If another player has asked, this agrees. A step that the rules allow needs no consent."""
    others = [each.player.traits for each in room.state.players if each is not member]
    line = match.history.line[match.history.floor :]
    if room.state.undo is None and (step := own_step(match.referee, line, seat)) is not None:
        if not all(each.undoes or each.sees_state for each in others):
            raise Refuse(Code.CONFLICT, "An opponent's protocol cannot be told of an undo.")
        match.take_back_alone(step)
        return
    if not all(each.undoes for each in others):
        raise Refuse(Code.CONFLICT, "An opponent's protocol has no way to agree to an undo.")
    if room.state.undo is not None:
        answer(room, match, seat, agree=True)
        return
    count = entries_to_undo(match.referee, line, seat)
    room.broadcaster.tell_players(room.info, events.UndoAsked(member))
    _agree(room, match, UndoOffer(seat, count, match.referee.position.playing), seat)


def answer(room: LiveRoom, match: Match, seat: int, agree: bool) -> None:
    if (offer := room.state.undo) is None:
        raise Refuse(Code.CONFLICT, "Nobody is asking for an undo.")
    if seat not in offer.undecided:
        raise Refuse(Code.CONFLICT, "The undo is waiting for another player's answer.")
    if agree:
        _agree(room, match, offer, seat)
    else:
        decline(room)


def decline(room: LiveRoom) -> None:
    for asker in _close(room, Mark.UNDO_DECLINED):
        room.broadcaster.tell_players(room.info, events.UndoDeclined(asker))


def _close(room: LiveRoom, result: Mark) -> list[Member]:
    """Gives whoever had asked, if that one is still in the room."""
    state, offer = room.state, room.state.undo
    askers = [each for each in state.members if offer is not None and each.seat == offer.asker]
    room.change(inbox.with_missed(replace(state, undo=None), result, askers))
    return askers


def is_overtaken_by(news: News) -> bool:
    """Whether the match has gone on, so that an undo would no longer take back what was asked."""
    if not isinstance(news, Step) or news.number is None:
        return False
    return not isinstance(news.entry, Faulted)


def _agree(room: LiveRoom, match: Match, offer: UndoOffer, seat: int) -> None:
    undecided = tuple([each for each in offer.undecided if each != seat])
    room.change(replace(room.state, undo=replace(offer, undecided=undecided)))
    if not undecided:
        _close(room, Mark.UNDO_AGREED)
        match.take_back(offer.asker, offer.count)
