"""The shape of a codec: bytes to typed messages, incrementally, within bounds and with no I/O."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

M_co = TypeVar("M_co", covariant=True)

Bytes = bytes | bytearray | memoryview


class ProtocolError(Exception):
    """The peer sent something after which its stream cannot be read any further."""


class Goodbye(Exception):
    """The peer has ended the stream in good order."""


class Decoder(Protocol[M_co]):
    """One direction of one connection."""

    def feed(self, data: bytes) -> None:
        """Take bytes as they arrive, cut anywhere."""

    def next_message(self) -> M_co | None:
        """Give the next whole message, or None until more is fed. Raises only `ProtocolError`."""

    @property
    def buffered(self) -> int:
        """How many bytes are held that no message has been made of yet."""


def drain(decoder: Decoder[M_co]) -> Iterator[M_co]:
    """Yield every whole message that the decoder holds."""
    while (message := decoder.next_message()) is not None:
        yield message
