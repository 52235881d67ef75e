"""The file that holds what one bot printed in one game, and the tournament's notes on it."""

from pathlib import Path

from gameserver.framework.text import printable


class BotLog:
    def __init__(self, path: Path, limit: int) -> None:
        self._file = path.open("wb", buffering=0)
        self._bytes_left = limit

    @property
    def is_full(self) -> bool:
        return self._bytes_left < 0

    def write(self, data: bytes) -> None:
        if not (self.is_full or self._file.closed):
            self._file.write(data[: self._bytes_left])
            self._bytes_left -= len(data)
            if self.is_full:
                self._file.write(b"\n")

    def note(self, text: str) -> None:
        self.write(_line(text))

    def close(self, last_note: str) -> None:
        with self._file:
            self._file.write(_line(last_note))


def _line(text: str) -> bytes:
    return f"[tournament] {printable(text)}\n".encode()
