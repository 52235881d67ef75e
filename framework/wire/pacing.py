"""How long a connection or an address must rest, so that it is slowed and starves no one."""

from typing import Final

SLICE_MESSAGES: Final = 200
SLICE_SECONDS: Final = 0.01


class Pacer:
    """Work is taken in slices. After each, the sender rests until it is within its rate again."""

    __slots__ = ("_began", "_rate", "_share", "messages", "seconds")

    def __init__(self, messages_per_second: int, share_of_cpu: float, now: float) -> None:
        self._rate = messages_per_second
        self._share = share_of_cpu
        self._began = now
        self.messages = 0
        self.seconds = 0.0

    def is_spent(self) -> bool:
        return self.messages >= SLICE_MESSAGES or self.seconds >= SLICE_SECONDS

    def rest(self, now: float) -> float:
        """End the slice, and give the seconds until the next."""
        due = self._began + max(self.messages / self._rate, self.seconds / self._share)
        self._began = max(due, now)
        self.messages, self.seconds = 0, 0.0
        return self._began - now
