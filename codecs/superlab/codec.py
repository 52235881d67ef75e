"""Four-byte frames, to and from bytes."""

from typing import Final

from gameserver.codecs.superlab.messages import (
    Frame,
    Join,
    JoinReply,
    Leave,
    Map,
    Move,
    Start,
    Stop,
    Win,
)
from gameserver.protocol import ByteQueue, ProtocolError

MOVE: Final = 0
WIN: Final = 1
START: Final = 2
STOP: Final = 3
JOIN: Final = 4
LEAVE: Final = 5
MAP: Final = 6
JOIN_REPLY: Final = 7


class FrameDecoder:
    def __init__(self, *, from_server: bool = False) -> None:
        self._from_server = from_server
        self._last_type = JOIN_REPLY if from_server else MAP
        self._unread = ByteQueue()

    def feed(self, data: bytes) -> None:
        self._unread.add(data)

    def next_message(self) -> Frame | None:
        head = self._unread.peek(4)
        if len(head) > 0 and head[0] > self._last_type:
            raise ProtocolError(f"There is no frame of type {head[0]}.")  # SL-17
        if len(head) < 4:
            return None
        kind, sender, a, b = head[0], head[1] if self._from_server else 0, head[2], head[3]
        size = 4 + a if kind == JOIN else 4
        if self._unread.size < size:
            return None
        frame = _frame(kind, sender, a, b, self._unread.peek(size)[4:])
        self._unread.drop(size)
        return frame

    @property
    def buffered(self) -> int:
        return self._unread.size


def _frame(kind: int, sender: int, a: int, b: int, name: bytes) -> Frame:
    if kind == MOVE:
        return Move(a, b, sender)
    if kind == WIN:
        return Win(sender)
    if kind == START:
        return Start()
    if kind == STOP:
        return Stop()
    if kind == JOIN:
        return Join(name, b, sender)
    if kind == LEAVE:
        return Leave(sender)
    if kind == MAP:
        return Map(a)
    return JoinReply(sender, bool(a), bool(b))


def encode(frame: Frame) -> bytes:
    match frame:
        case Move():
            return bytes((MOVE, frame.id, frame.x, frame.y))
        case Win():
            return bytes((WIN, frame.id, 0, 0))
        case Start():
            return bytes((START, 0, 0, 0))
        case Stop():
            return bytes((STOP, 0, 0, 0))
        case Join():
            return bytes((JOIN, frame.id, len(frame.name), frame.picture)) + frame.name
        case Leave():
            return bytes((LEAVE, frame.id, 0, 0))
        case Map():
            return bytes((MAP, 0, frame.number, 0))
        case JoinReply():
            return bytes((JOIN_REPLY, frame.id, frame.accepted, frame.admin))
