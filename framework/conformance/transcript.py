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
    is_aside: bool = False
    """It has no bearing on the result, and a short report leaves it out."""


class Transcript:
    """A message is put into words only at the end, since most lines of a long case are dropped."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self.secrets = set(secrets)
        self.tidying = range(0)
        """The numbers of the lines in which the kit only leaves the server as it found it."""
        self._asides: dict[int, object] = {}
        self._entries: deque[tuple[float, str, str, object]] = deque(maxlen=_MAX_LINES)
        self._count = 0
        self._began = 0.0

    def __len__(self) -> int:
        return self._count

    def add(self, peer: str, direction: str, what: object) -> None:
        """`what` is the text of a remark, or else a message."""
        self._began = self._began or time.monotonic()
        self._count += 1
        self._entries.append((time.monotonic() - self._began, peer, direction, what))

    def put_aside(self, *messages: object) -> None:
        """These very objects only served to keep the kit in step with the server."""
        self._asides |= {id(each): each for each in messages}

    def clean(self, text: str) -> str:
        for secret in filter(None, self.secrets):
            text = text.replace(secret, "(secret)")
        rest = len(text) - _MAX_TEXT
        return printable(text[:_MAX_TEXT]) + (f"… and {rest:,} more characters" if rest > 0 else "")

    def lines(self) -> tuple[Line, ...]:
        lost = self._count - len(self._entries)
        lines = [Line(0, "", REMARK, f"{lost:,} earlier lines are left out")] if lost else []
        for number, (at, peer, direction, what) in enumerate(self._entries, lost):
            text = self.clean(str(what) if direction == REMARK else show(what))
            is_aside = number in self.tidying or id(what) in self._asides
            lines.append(Line(at, peer, direction, text, is_aside))
        return tuple(lines)
