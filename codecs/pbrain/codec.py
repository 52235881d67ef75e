"""Commands to lines, and lines to replies."""

import re

from gameserver.codecs.pbrain.messages import (
    Begin,
    Board,
    Command,
    End,
    Info,
    Move,
    Ok,
    Other,
    Remark,
    Reply,
    Start,
    Turn,
)
from gameserver.protocol import ProtocolError

_LINE_END = re.compile(rb"[\r\n]")
_MOVE = re.compile(r"(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})")


class ReplyDecoder:
    """A line ends at CR or at LF, so CRLF leaves an empty one, which is dropped."""

    def __init__(self, longest: int) -> None:
        self._longest = longest
        self._buffer = bytearray()
        self._searched = 0

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next_message(self) -> Reply | None:
        while end := _LINE_END.search(self._buffer, self._searched, self._longest + 1):
            line = self._buffer[: end.start()]
            del self._buffer[: end.end()]
            self._searched = 0
            if line:
                return _read(line.decode("utf-8-sig", "replace").strip())
        self._searched = len(self._buffer)
        if self._searched > self._longest:
            raise ProtocolError(f"A line has {self._longest:,} bytes at most.")
        return None

    @property
    def buffered(self) -> int:
        return len(self._buffer)


def _read(line: str) -> Reply:
    if not line or line.upper().startswith(("MESSAGE", "DEBUG")):
        return Remark()
    if line.upper() == "OK":
        return Ok()
    if move := _MOVE.fullmatch(line):
        return Move(int(move[1]), int(move[2]))
    return Other(line)


def encode(command: Command) -> bytes:
    return "".join(f"{line}\r\n" for line in _lines(command)).encode()


def _lines(command: Command) -> list[str]:
    match command:
        case Start(size):
            return [f"START {size}"]
        case Info(key, value):
            return [f"INFO {key} {value}"]
        case Begin():
            return ["BEGIN"]
        case Turn(x, y):
            return [f"TURN {x},{y}"]
        case Board(stones):
            return ["BOARD", *(f"{x},{y},{1 if own else 2}" for x, y, own in stones), "DONE"]
        case End():
            return ["END"]
