"""Shares something scarce between the addresses that want it."""

import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from twisted.internet.defer import Deferred, maybeDeferred

T = TypeVar("T")


class _Job(NamedTuple):
    start: Callable[[], Any]
    result: Deferred[Any]


class FairQueue:
    """Runs a few jobs at a time. The next is that of the source which has had the least time.

    A source earns nothing by being idle, and owes nothing once all are. So a newcomer goes
    first, however many jobs the others have waiting.
    """

    def __init__(self, slots: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._free = self._slots = slots
        self._clock = clock
        self._waiting: dict[Hashable, deque[_Job]] = {}
        self._used: dict[Hashable, float] = {}
        """Seconds, for each source that has had more than `_level`."""
        self._level = 0.0
        self._is_starting = False

    def waiting(self, source: Hashable) -> int:
        return len(self._waiting.get(source, ()))

    def run(self, source: Hashable, start: Callable[[], Any]) -> Deferred[Any]:
        """`start` gives a result, or something to await for it.

        Cancelling drops a job that still waits. One that has begun keeps its slot to its end.
        """
        job = _Job(start, Deferred(lambda _: self._remove(source, job)))
        self._waiting.setdefault(source, deque()).append(job)
        self._start_jobs()
        return job.result

    def _remove(self, source: Hashable, job: _Job) -> None:
        if job in (jobs := self._waiting.get(source, deque())):
            jobs.remove(job)
            if not jobs:
                del self._waiting[source]

    def _start_jobs(self) -> None:
        if self._is_starting:  # a job has ended at once, and the loop below goes on
            return
        self._is_starting = True
        while self._free and self._waiting:
            source = min(self._waiting, key=lambda each: self._used.get(each, 0))
            self._level = max(self._level, self._used.get(source, 0))
            self._used = {each: used for each, used in self._used.items() if used >= self._level}
            self._remove(source, job := self._waiting[source][0])
            self._free -= 1
            began = self._clock()
            maybeDeferred(job.start).addBoth(self._end, source, job, began)
        self._is_starting = False
        if self._free == self._slots:
            self._used.clear()

    def _end(self, result: object, source: Hashable, job: _Job, began: float) -> None:
        self._used[source] = self._used.get(source, self._level) + self._clock() - began
        self._free += 1
        self._start_jobs()
        if not job.result.called:
            job.result.callback(result)
