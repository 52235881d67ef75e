"""Under a real-time load, lets input gather for a few milliseconds between turns of the reactor.

Waking the reactor and writing to a socket each cost the same for one message as for many. Moves
that wait for commits gather by themselves, and a pause would only delay them.
"""

import time
from collections.abc import Sequence

_WINDOW = 0.005
_PERIOD = 0.1
_BUSY_WRITES = 200  # in one period
_WRITES_PER_COMMIT = 100
_BUSY_CONNECTIONS = 50  # so that a few bots in a closed loop are never slowed


class Gatherer:
    def __init__(self) -> None:
        self._period_ends = self._woke = 0.0
        self._writes = self._commits = 0
        self._written_to: set[int] = set()
        self._is_busy = False

    def count_commit(self, _seconds: float) -> None:
        self._commits += 1

    def pause(self, written_to: Sequence[object]) -> None:
        """Call it after each flush. The time since the last pause counts toward the window."""
        now = time.monotonic()
        if now > self._period_ends:
            self._is_busy = (
                now < self._period_ends + _PERIOD
                and len(self._written_to) >= _BUSY_CONNECTIONS
                and self._writes >= max(_BUSY_WRITES, _WRITES_PER_COMMIT * self._commits)
            )
            self._period_ends, self._written_to = now + _PERIOD, set()
            self._writes = self._commits = 0
        self._writes += len(written_to)
        if len(self._written_to) < _BUSY_CONNECTIONS:
            self._written_to.update(map(id, written_to))
        if self._is_busy:
            # Blocking is the point: the kernel holds the input meanwhile.
            time.sleep(max(0.0, self._woke + _WINDOW - now))
            self._woke = time.monotonic()
