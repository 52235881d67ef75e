"""Reads a captured stream as messages, each with its offset."""

from collections.abc import Iterable, Iterator
from typing import Any

from gameserver.framework.wire.codec import Decoder, Goodbye, ProtocolError


class Fault(Exception):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


def read_capture(decoder: Decoder[Any], chunks: Iterable[bytes]) -> Iterator[tuple[int, object]]:
    """Raises `Fault` at the first. Bytes are fed singly, which shows where each message starts."""
    start = fed = 0
    try:
        for byte in _singly(chunks):
            if not decoder.buffered:
                start = fed
            decoder.feed(byte)
            fed += len(byte)
            while (message := decoder.next_message()) is not None:
                yield start, message
                start = fed - decoder.buffered
    except Goodbye:
        return
    except ProtocolError as error:
        seen = f" (seen at offset {fed - 1})" if fed - 1 > start else ""
        raise Fault(start, f"{error}{seen}") from None
    if decoder.buffered:
        raise Fault(start, f"The stream ends {fed - start:,} byte(s) into a message.")


def _singly(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        for i in range(len(chunk)):
            yield chunk[i : i + 1]
    yield b""  # the end
