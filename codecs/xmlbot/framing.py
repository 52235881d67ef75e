"""Cuts the stream into the things that may follow each other on it (XB-11, XB-13).

An XML parser cannot do this, because it cannot go on after an ill-formed message. Working on bytes
is sound for any encoding that extends ASCII.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Generator
from enum import Enum, auto

from gameserver.protocol import ProtocolError


class Piece(Enum):
    MESSAGE = auto()
    DOCTYPE = auto()  # together with the message that it introduces
    DECLARATION = auto()
    BOM = auto()
    STRAY = auto()


_PADDING = re.compile(rb"[\s\0]*")
_OPENING = re.compile(rb"<message[\s/>]|<!DOCTYPE|<!--|<\?|" + BOM_UTF8)
_OPENERS = (b"<message ", b"<!DOCTYPE", b"<!--", b"<?", BOM_UTF8)
_NEXT_MESSAGE = re.compile(rb"<message[\s/>]")
_LANDMARK = re.compile(rb"</message[\s>]|<message[\s/>]|<!--|<!\[CDATA\[|<\?")
_IN_TAG = re.compile(rb"""[<>"']""")
_END_OF_VALUE = {b'"': re.compile(rb'[<"]'), b"'": re.compile(rb"[<']")}
_ENDS = {
    opener: re.compile(re.escape(end))
    for opener, end in {b"<!--": b"-->", b"<![CDATA[": b"]]>", b"<?": b"?>", b"<": b">"}.items()
}
_LONGEST_MARK = len(b"</message>")

Found = tuple[Piece, bytes]


class Framer:
    def __init__(self, max_message: int) -> None:
        self.buffer = bytearray()
        self.is_idle = True
        """Whether it is between two pieces and holds nothing, so that others may read the next."""
        self._max_message = max_message
        self._pieces = self._scan()

    def next_piece(self) -> Found | None:
        self.is_idle = False
        found = next(self._pieces, None)
        if found is not None and found[0] is not Piece.STRAY and _PADDING.fullmatch(self.buffer):
            self.buffer.clear()
            self.is_idle = True
        return found

    def _scan(self) -> Generator[Found | None, None, None]:
        """Yields None whenever it needs more bytes, and keeps its place, so its time is linear."""
        buffer = self.buffer
        while True:
            if padding := _PADDING.match(buffer):
                del buffer[: padding.end()]
            opening = _OPENING.match(buffer)
            if opening is None:
                if any(opener.startswith(buffer) for opener in _OPENERS):
                    self.is_idle = not buffer
                    yield None
                else:
                    yield from self._skip_stray_text()
                continue
            opener = bytes(opening[0])
            if opener == BOM_UTF8:
                yield Piece.BOM, self._take(len(opener))
            elif opener in _ENDS:
                end = yield from self._find(_ENDS[opener], len(opener))
                if (text := self._take(end.end())).startswith(b"<?xml"):
                    yield Piece.DECLARATION, text
            else:
                length = yield from self._find_end_of_message()
                piece = Piece.DOCTYPE if opener == b"<!DOCTYPE" else Piece.MESSAGE
                yield piece, self._take(length)

    def _skip_stray_text(self) -> Generator[Found | None, None, None]:
        yield Piece.STRAY, b""
        found = yield from self._find(_NEXT_MESSAGE, 0)
        self._take(found.start())

    def _find_end_of_message(self) -> Generator[None, None, int]:
        depth = at = 0
        while True:
            found = yield from self._find(_LANDMARK, at)
            mark = bytes(found[0])
            if mark in _ENDS:
                at = (yield from self._find(_ENDS[mark], found.end())).end()
                continue
            if mark.startswith(b"</"):
                at = (yield from self._find(_ENDS[b"<"], found.start())).end()
                depth -= 1
            else:
                at, is_empty = yield from self._find_end_of_tag(found.start() + 1)
                depth += not is_empty
            if depth <= 0:
                return at

    def _find_end_of_tag(self, at: int) -> Generator[None, None, tuple[int, bool]]:
        """Also say whether its element is empty. A `<` ends a tag whose quotes do not match."""
        while True:
            found = yield from self._find(_IN_TAG, at)
            if end := _END_OF_VALUE.get(bytes(found[0])):
                found = yield from self._find(end, found.end())
            if found[0] == b"<":
                return found.start(), False
            at = found.end()
            if found[0] == b">":
                return at, self.buffer.endswith(b"/>", 0, at)

    def _find(self, mark: re.Pattern[bytes], start: int) -> Generator[None, None, re.Match[bytes]]:
        while (found := mark.search(self.buffer, start, self._max_message)) is None:
            if len(self.buffer) >= self._max_message:
                raise ProtocolError(f"A message has {self._max_message:,} bytes at most.")
            start = max(start, len(self.buffer) - _LONGEST_MARK)
            yield None
        return found

    def _take(self, length: int) -> bytes:
        taken = bytes(self.buffer[:length])
        del self.buffer[:length]
        return taken
