"""Bytes to messages and back. The same codec serves both sides."""

import re

from mypy_extensions import mypyc_attr

from gameserver.codecs.xmlbot.framing import Framer, Piece
from gameserver.codecs.xmlbot.messages import NO_ID, Bad, Message
from gameserver.codecs.xmlbot.plain import take_plain
from gameserver.codecs.xmlbot.reading import read, salvage_id
from gameserver.codecs.xmlbot.writing import write
from gameserver.protocol import ByteQueue, Limits, extending_ascii

_DECLARED = re.compile(rb"""\sencoding\s*=\s*["']([^"']*)["']""")
_DEFAULTS = Limits()


@mypyc_attr(allow_interpreted_subclasses=True)
class MessageDecoder:
    def __init__(self, limits: Limits = _DEFAULTS, encoding: str = "utf-8") -> None:
        """The encoding goes by Python's own name for it."""
        self.encoding = encoding
        self._max_message = limits.message_bytes
        self._nesting = limits.nesting
        self._unread = ByteQueue()
        self._framer = Framer(limits.message_bytes)

    def feed(self, data: bytes) -> None:
        self._unread.add(data)

    def next_message(self) -> Message | Bad | None:
        framer = self._framer
        if framer.is_idle:
            if not self._unread.size:
                return None
            if (plain := take_plain(self._unread, self._max_message)) is not None:
                return plain
        framer.buffer += self._unread.take_all()
        while (found := framer.next_piece()) is not None:
            if message := self._interpret(*found):
                return message
        return None

    @property
    def buffered(self) -> int:
        return self._unread.size + len(self._framer.buffer)

    def _interpret(self, piece: Piece, data: bytes) -> Message | Bad | None:
        match piece:
            case Piece.MESSAGE:
                try:
                    return read(data.decode(self.encoding), self._nesting)
                except UnicodeError:
                    reason = f"The message is not in {self.encoding}. Declare its encoding."
                    return Bad(salvage_id(data.decode("latin-1")), reason)
            case Piece.DOCTYPE:
                return Bad(salvage_id(data.decode("latin-1")), "A DOCTYPE is not allowed.")
            case Piece.STRAY:
                return Bad(NO_ID, "There is text outside a <message> element.")
            case Piece.BOM:
                self.encoding = "utf-8"
            case Piece.DECLARATION if declared := _DECLARED.search(data):
                try:
                    self.encoding = extending_ascii(declared[1].decode("latin-1"))
                except ValueError as error:
                    return Bad(NO_ID, f"The declaration cannot be used: {error}.")
        return None


def encode(message: Message, encoding: str = "utf-8") -> bytes:
    """With no declaration, only UTF-8 and ASCII with references read the same to every parser."""
    return write(message).encode("utf-8" if encoding == "utf-8" else "ascii", "xmlcharrefreplace")
