"""Four-byte frames, to and from bytes."""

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
from gameserver.framework.wire.codec import ProtocolError

MOVE, WIN, START, STOP, JOIN, LEAVE, MAP, JOIN_REPLY = range(8)


class FrameDecoder:
    def __init__(self, *, from_server: bool = False) -> None:
        self._from_server = from_server
        self._last_type = JOIN_REPLY if from_server else MAP
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next_message(self) -> Frame | None:
        buffer = self._buffer
        if buffer and buffer[0] > self._last_type:
            raise ProtocolError(f"There is no frame of type {buffer[0]}.")  # SL-17
        if len(buffer) < 4:
            return None
        kind, sender, a, b = buffer[:4]
        size = 4 + a if kind == JOIN else 4
        if len(buffer) < size:
            return None
        frame = _frame(kind, sender if self._from_server else 0, a, b, buffer[4:size])
        del buffer[:size]
        return frame

    @property
    def buffered(self) -> int:
        return len(self._buffer)


def _frame(kind: int, sender: int, a: int, b: int, name: bytearray) -> Frame:
    if kind == MOVE:
        return Move(a, b, sender)
    if kind == WIN:
        return Win(sender)
    if kind == START:
        return Start()
    if kind == STOP:
        return Stop()
    if kind == JOIN:
        return Join(bytes(name), b, sender)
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
