"""What crossed the wire in one case: bounded, safe to print, and without the user's secrets."""

import time
from collections import deque
from collections.abc import Iterable

from gameserver.framework.text import printable
from gameserver.framework.values import frozen

SENT, RECEIVED, REMARK = "→", "←", "·"

_MAX_LINES = 300
_MAX_TEXT = 1000


@frozen
class Line:
    seconds: float
    peer: str
    direction: str
    text: str


class Transcript:
    def __init__(self, secrets: Iterable[str]) -> None:
        self.secrets = set(secrets)
        self._lines: deque[Line] = deque(maxlen=_MAX_LINES)
        self._count = 0
        self._began = 0.0

    def add(self, peer: str, direction: str, text: str) -> None:
        self._began = self._began or time.monotonic()
        self._count += 1
        self._lines.append(Line(time.monotonic() - self._began, peer, direction, self.clean(text)))

    def clean(self, text: str) -> str:
        for secret in filter(None, self.secrets):
            text = text.replace(secret, "(secret)")
        rest = len(text) - _MAX_TEXT
        return printable(text[:_MAX_TEXT]) + (f"… and {rest:,} more characters" if rest > 0 else "")

    def lines(self) -> tuple[Line, ...]:
        if lost := self._count - len(self._lines):
            return Line(0, "", REMARK, f"{lost:,} earlier lines are left out"), *self._lines
        return tuple(self._lines)
