"""Under load, lets input gather for a few milliseconds between turns of the reactor.

Waking the reactor, a commit and a write each cost the same for one message as for many. A server
that is kept busy by a trickle pays for all three on every message, and this makes them batches.
"""

import time
from collections.abc import Sequence

_PERIOD = 0.1
_BUSY_WRITES = 200  # in one period
_BUSY_CONNECTIONS = 50  # so that a few bots in a closed loop are never slowed
_WINDOW = 0.007
# A move waits out two windows, one before its commit and one during it.
_WINDOW_WITH_COMMIT = 0.0025


class Gatherer:
    def __init__(self) -> None:
        self._period_ends = self._woke = 0.0
        self._writes = 0
        self._written_to: set[int] = set()
        self._is_busy = False

    def pause(self, written_to: Sequence[object], is_committing: bool) -> None:
        """Call it after each flush. The time since the last pause counts toward the window."""
        now = time.monotonic()
        if now > self._period_ends:
            is_recent = now < self._period_ends + _PERIOD
            has_crowd = len(self._written_to) >= _BUSY_CONNECTIONS
            self._is_busy = is_recent and has_crowd and self._writes >= _BUSY_WRITES
            self._period_ends, self._writes, self._written_to = now + _PERIOD, 0, set()
        self._writes += len(written_to)
        if len(self._written_to) < _BUSY_CONNECTIONS:
            self._written_to.update(map(id, written_to))
        if self._is_busy:
            window = _WINDOW_WITH_COMMIT if is_committing else _WINDOW
            # Blocking is the point: the kernel holds the input, and the writer's thread runs.
            time.sleep(max(0.0, self._woke + window - now))
            self._woke = time.monotonic()
