"""What crossed the wire in one case: bounded, safe to print, and without the user's secrets."""

import time
from collections import deque
from collections.abc import Iterable

from gameserver.framework.conformance.patterns import show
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
    """A message is put into words only at the end, since most lines of a long case are dropped."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self.secrets = set(secrets)
        self._entries: deque[tuple[float, str, str, object]] = deque(maxlen=_MAX_LINES)
        self._count = 0
        self._began = 0.0

    def add(self, peer: str, direction: str, what: object) -> None:
        """`what` is the text of a remark, or else a message."""
        self._began = self._began or time.monotonic()
        self._count += 1
        self._entries.append((time.monotonic() - self._began, peer, direction, what))

    def clean(self, text: str) -> str:
        for secret in filter(None, self.secrets):
            text = text.replace(secret, "(secret)")
        rest = len(text) - _MAX_TEXT
        return printable(text[:_MAX_TEXT]) + (f"… and {rest:,} more characters" if rest > 0 else "")

    def lines(self) -> tuple[Line, ...]:
        lines = [
            Line(at, peer, direction, self.clean(str(what) if direction == REMARK else show(what)))
            for at, peer, direction, what in self._entries
        ]
        if lost := self._count - len(lines):
            lines.insert(0, Line(0, "", REMARK, f"{lost:,} earlier lines are left out"))
        return tuple(lines)
