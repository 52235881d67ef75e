"""Bytes that wait: to be made into messages, or to be sent."""

from typing import Final

_SMALL: Final = 512


class ByteQueue:
    """It nearly always holds a single piece, which it hands on without copying.

    Past a small size, what follows is joined on only when it is looked at, so its time is linear.
    """

    __slots__ = ("_at", "_first", "_later", "size")

    def __init__(self) -> None:
        self.size = 0
        self._first = b""
        self._at = 0
        self._later: bytearray | None = None

    def add(self, data: bytes) -> None:
        if not self.size:
            self._first = data
        elif self._later is not None:
            self._later += data
        elif len(self._first) < _SMALL:
            self._first += data
        else:
            self._later = bytearray(data)
        self.size += len(data)

    def peek(self, most: int) -> bytes:
        if self._later is not None and self._at + most > len(self._first):
            self._first, self._at, self._later = self._first[self._at :] + self._later, 0, None
        if self._at == 0 and len(self._first) <= most:
            return self._first
        return self._first[self._at : self._at + most]

    def drop(self, size: int) -> None:
        """Let go of bytes that `peek` has just given."""
        self.size -= size
        self._at += size
        if not self.size:
            self._first, self._at, self._later = b"", 0, None

    def take_all(self) -> bytes:
        data = self.peek(self.size)
        self.drop(self.size)
        return data
