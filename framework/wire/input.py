"""Gets a connection's bytes to its decoder, and stops reading while too many of them wait."""

from typing import Any, Final

from gameserver.framework.wire.byte_queue import ByteQueue
from gameserver.framework.wire.codec import Decoder

_PORTION: Final = 4 * 1024
"""A decoder gets no more at a time, so that input which is slow to decode is paced too."""
_READ_AHEAD: Final = 16 * 1024


class Input:
    __slots__ = ("_decoder", "_is_paused", "_transport", "_unfed", "is_waiting")

    _decoder: Decoder[Any]

    def __init__(self, transport: Any) -> None:
        self.is_waiting = False
        """Whether there was more to handle when it was last put off."""
        self._transport = transport
        self._unfed: ByteQueue | None = None
        self._is_paused = False

    def decode_with(self, decoder: Decoder[Any], unread: bytes) -> None:
        self._decoder = decoder
        decoder.feed(unread)

    def size(self) -> int:
        """The bytes that are not yet part of a whole message."""
        return self._decoder.buffered + (0 if self._unfed is None else self._unfed.size)

    def add(self, data: bytes) -> None:
        if self._unfed is None and len(data) <= _PORTION:
            self._decoder.feed(data)
            return
        if self._unfed is None:
            self._unfed = ByteQueue()
        self._unfed.add(data)

    def next_message(self) -> Any:
        """None if the decoder needs more."""
        return self._decoder.next_message()

    def feed_portion(self) -> bool:
        """False if the decoder has had all that has come."""
        if (unfed := self._unfed) is None:
            return False
        portion = unfed.peek(_PORTION)
        unfed.drop(len(portion))
        if not unfed.size:
            self._unfed = None
        self._decoder.feed(portion)
        return True

    def put_off(self) -> int:
        """No message is wanted for now. Give the size of what waits."""
        size = self.size()
        self.is_waiting = size > 0 or self._is_paused
        if size > _READ_AHEAD and not self._is_paused:
            self._is_paused = True
            self._transport.pauseProducing()
        return size

    def read_on(self) -> None:
        self.is_waiting = False
        if self._is_paused:
            self._is_paused = False
            self._transport.resumeProducing()

    def clear(self) -> None:
        """Drop what the decoder has not had."""
        self._unfed = None
