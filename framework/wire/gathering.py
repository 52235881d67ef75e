"""Under a real-time load, lets input and output gather for a few milliseconds.

Waking the reactor and writing to a socket each cost the same for one message as for many. Moves
that wait for commits gather by themselves, and a pause would only delay them.
"""

import time
from typing import Generic, TypeVar

C = TypeVar("C")

_BEAT = 0.0041
_PERIOD = 0.1
_BUSY_WRITES = 1000  # in one period
_WRITES_PER_WAIT = 100
_BUSY_CONNECTIONS = 50  # so that a few bots in a closed loop are never slowed


class Gatherer(Generic[C]):
    """While it is busy, a message waits up to a beat to be read, and its output a beat for more."""

    def __init__(self) -> None:
        self.held: list[C] = []
        self._period_ends = self._woke = 0.0
        self._writes = self._waits = 0
        self._written_to: set[int] = set()
        self._is_busy = False

    def exchange(self, pending: list[C], waits: int) -> list[C]:
        """Take the connections that have new output, and give those that are to be flushed now.

        `waits` is how many have ever waited for a commit.
        """
        self._weigh(pending, waits)
        due, self.held = (self.held, pending) if self._is_busy else (self.held + pending, [])
        return due

    def pause(self) -> None:
        """Call it after each flush. The time since the last pause counts toward the beat."""
        if self._is_busy:
            # Blocking is the point: the kernel holds the input meanwhile.
            time.sleep(max(0.0, self._woke + _BEAT - time.monotonic()))
            self._woke = time.monotonic()

    def _weigh(self, pending: list[C], waits: int) -> None:
        now = time.monotonic()
        if now > self._period_ends:
            self._is_busy = (
                now < self._period_ends + _PERIOD
                and len(self._written_to) >= _BUSY_CONNECTIONS
                and self._writes >= max(_BUSY_WRITES, _WRITES_PER_WAIT * (waits - self._waits))
            )
            self._period_ends, self._written_to = now + _PERIOD, set()
            self._writes, self._waits = 0, waits
        self._writes += len(pending)
        if len(self._written_to) < _BUSY_CONNECTIONS:
            self._written_to.update(map(id, pending))
