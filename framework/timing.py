"""The time that players are charged, and timers that are cheap to move."""

import math
from collections.abc import Callable
from time import thread_time

from twisted.internet.interfaces import IDelayedCall, IReactorTime

_BEAT = 0.05
_SLACK = 0.025
_EPSILON = 1e-6


class GameTime:
    """Seconds that pass only while the server is fit to serve.

    Time may run up to a horizon, which a heartbeat keeps moving on. If the process stalls, or
    `is_stalled` says that it cannot store, the horizon stays where it is, and so does time.
    """

    def __init__(self, reactor: IReactorTime, wall: Callable[[], float] | None = None) -> None:
        self.reactor = reactor
        self.source: Callable[[], float] = reactor.seconds
        self.wall: Callable[[], float] = wall or reactor.seconds
        """Seconds since 1970, for what is stored or shown. It may step, so no timer uses it."""
        self._horizon = math.inf
        self._lost = 0.0
        self._cpu_at_beat = 0.0
        self._heartbeat: IDelayedCall | None = None

    def now(self) -> float:
        now = self.source()
        return (now if now < self._horizon else self._horizon) - self._lost

    def continue_from(self, time: float) -> None:
        """Go on from where an earlier run of the server stood. Call it before any alarm is set."""
        self._lost += self.now() - time

    def worked(self, seconds: float) -> float:
        """How much of the span that has just passed can have been work, and not a stall."""
        return min(seconds, thread_time() - self._cpu_at_beat)

    def start(self, is_stalled: Callable[[], bool]) -> None:
        self._cpu_at_beat = thread_time()
        if not is_stalled():
            now = self.source()
            self._lost += max(0.0, now - self._horizon)
            self._horizon = now + _BEAT + _SLACK
        self._heartbeat = self.reactor.callLater(_BEAT, self.start, is_stalled)

    def stop(self) -> None:
        """Stand still for good."""
        self._horizon = min(self.source(), self._horizon)
        if self._heartbeat is not None and self._heartbeat.active():
            self._heartbeat.cancel()


class Alarm:
    """A timer in game time. Putting it off costs the reactor nothing, so every move may do so."""

    __slots__ = ("_call", "_callback", "_is_deadline", "_time", "_wakes", "due")

    def __init__(
        self, time: GameTime, callback: Callable[[], None], is_deadline: bool = True
    ) -> None:
        self._is_deadline = is_deadline
        self._time = time
        self._callback = callback
        self._call: IDelayedCall | None = None
        self._wakes = math.inf
        self.due: float | None = None

    def after(self, seconds: float) -> None:
        self.at(self._time.now() + seconds)

    def at(self, due: float) -> None:
        if due < self._wakes:
            self.cancel()
            self._sleep(due, max(0.0, due - self._time.now()))
        self.due = due

    def suspend(self) -> None:
        """Unset an alarm that will soon be set again."""
        self.due = None

    def cancel(self) -> None:
        if self._call is not None:
            self._call.cancel()
        self._call, self._wakes, self.due = None, math.inf, None

    def discard(self) -> None:
        """Cancel for good, and let go of its owner, which then need not wait for the collector."""
        self.cancel()
        self._callback = lambda: None

    def _sleep(self, wakes: float, delay: float, has_polled: bool = False) -> None:
        self._wakes = wakes
        self._call = self._time.reactor.callLater(delay, self._wake, has_polled)

    def _wake(self, has_polled: bool) -> None:
        self._call, self._wakes = None, math.inf
        if self.due is None:
            return
        remaining = self.due - self._time.now()
        if remaining > _EPSILON:
            self._sleep(self.due, max(remaining, 0.001))
        elif self._is_deadline and not has_polled:
            # One more turn of the reactor reads whatever arrived in time.
            self._sleep(self.due, 0, has_polled=True)
        else:
            self.due = None
            self._callback()
