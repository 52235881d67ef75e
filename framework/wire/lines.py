"""Adapters whose messages are lines of UTF-8 text."""

from gameserver.framework.text import printable
from gameserver.framework.wire.adapter import Adapter
from gameserver.framework.wire.codec import ProtocolError


class LineDecoder:
    """Lines that end in LF or CRLF, given without the ending. `limit` counts all before the LF."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()
        self._searched = 0  # so that a line that trickles in is still read only once

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next_message(self) -> str | None:
        end = self._buffer.find(b"\n", self._searched, self._limit + 1)
        if end < 0:
            if len(self._buffer) > self._limit:
                raise ProtocolError(f"A line is longer than {self._limit:,} bytes.")
            self._searched = len(self._buffer)
            return None
        line = self._buffer[:end].removesuffix(b"\r")
        del self._buffer[: end + 1]
        self._searched = 0
        try:
            return line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ProtocolError("A line is not UTF-8.") from None

    @property
    def buffered(self) -> int:
        return len(self._buffer)


class LineAdapter(Adapter[str, str]):
    """What it sends is escaped, so no player's text can add a line or steer a terminal."""

    def make_decoder(self) -> LineDecoder:
        return LineDecoder(self.core.limits.message_bytes)

    def encode(self, message: str) -> bytes:
        return f"{printable(message)}\n".encode()
