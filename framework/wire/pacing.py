"""How long a connection must rest, so that a fast sender is slowed and starves no one."""

from typing import Final

SLICE_MESSAGES: Final = 200
SLICE_SECONDS: Final = 0.01
_SHARE_OF_CPU = 0.25


class Pacer:
    """Work is taken in slices. After each, the sender rests until it is within its rate again."""

    __slots__ = ("_began", "_rate", "messages", "seconds")

    def __init__(self, messages_per_second: int, now: float) -> None:
        self._rate = messages_per_second
        self._began = now
        self.messages = 0
        self.seconds = 0.0

    def rest(self, now: float) -> float:
        """End the slice, and give the seconds until the next."""
        # A stall of the whole process can land in anyone's slice, so only so much is charged.
        seconds = min(self.seconds, 10 * SLICE_SECONDS)
        due = self._began + max(self.messages / self._rate, seconds / _SHARE_OF_CPU)
        self._began = max(due, now)
        self.messages, self.seconds = 0, 0.0
        return self._began - now
