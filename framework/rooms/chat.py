"""Which lines of chat a room keeps, and which of them a member is shown."""

from collections.abc import Sequence
from typing import Final

from gameserver.framework.rooms import inbox
from gameserver.framework.rooms.info import ChatLine, Mark, Member
from gameserver.framework.rooms.state import HeardLine, RoomState
from gameserver.framework.values import replace

LINES_KEPT: Final = 100
CHARACTERS_KEPT: Final = 8000


def with_line(state: RoomState, line: ChatLine, hearers: tuple[str, ...] | None) -> RoomState:
    """Each member has its own latest lines, or a line that it lost would tell of hidden ones."""
    chat = (*state.chat, HeardLine(line, state.arrivals, hearers))
    kept = {index for member in state.players for index in _latest(chat, member)}
    state = replace(state, chat=tuple([chat[index] for index in sorted(kept)]))
    hearing = [each for each in state.players if hearers is None or each.player.id in hearers]
    return inbox.with_missed(state, Mark.CHAT, hearing)


def shown_to(state: RoomState, member: Member) -> tuple[ChatLine, ...]:
    return tuple([state.chat[index].line for index in reversed(_latest(state.chat, member))])


def _latest(chat: Sequence[HeardLine], member: Member) -> list[int]:
    """Newest first."""
    found: list[int] = []
    size = 0
    for index in range(len(chat) - 1, -1, -1):
        heard = chat[index]
        if member.arrival >= heard.arrivals or len(found) == LINES_KEPT:
            break
        if heard.hearers is None or member.player.id in heard.hearers:
            size += len(heard.line.text)
            if found and size > CHARACTERS_KEPT:
                break
            found.append(index)
    return found
