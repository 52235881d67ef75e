"""What a room has for a player who is not looking at it."""

from collections.abc import Iterable

from gameserver.framework.players import Player
from gameserver.framework.rooms.info import Mark, Member
from gameserver.framework.rooms.state import Missed, RoomState
from gameserver.framework.values import replace


def marks(state: RoomState, player: str, is_on_turn: bool, is_asked: bool) -> tuple[Mark, ...]:
    """The most pressing comes first."""
    member = state.member(player)
    if member is None:
        return (Mark.REMATCH,)
    holds = {
        Mark.QUESTION: is_asked,
        Mark.TURN: is_on_turn and not is_asked,
        Mark.UNDO: state.undo is not None and member.seat in state.undo.undecided,
        Mark.READY if member.seat is None else Mark.REMATCH: _is_waited_for(state, member),
        Mark.REMATCH_DECLINED: any(each.offer == "declined" for each in state.offered),
    }
    return (*[mark for mark in holds if holds[mark]], *missed_by(state, player))


def _is_waited_for(state: RoomState, member: Member) -> bool:
    """By one who has said that it is ready."""
    if state.match is not None or member.ready:
        return False
    return any(each.ready and not each.player.traits.always_ready for each in state.players)


def missed_by(state: RoomState, player: str) -> tuple[Mark, ...]:
    return tuple([each.mark for each in state.missed if each.player == player])


def with_missed(state: RoomState, mark: Mark, members: Iterable[Member]) -> RoomState:
    """Those of them who are away will learn of it later."""
    new = [Missed(each.player.id, mark) for each in members if not each.present]
    return replace(state, missed=tuple(dict.fromkeys([*state.missed, *new]))) if new else state


def missing_the_end(state: RoomState, players: Iterable[Player]) -> tuple[str, ...]:
    """The ids of those players of the room's match who are not here, and may yet come back."""
    present = {each.player.id for each in state.members if each.present}
    return tuple([each.id for each in players if each.id not in present and each.may_return])
