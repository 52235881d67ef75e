"""The clock of the seats that are on turn."""

import math
from collections.abc import Callable

from gameserver.framework.timing import Alarm, GameTime


class TurnClock:
    """It starts once the turn's news has left the server and has been confirmed."""

    def __init__(self, time: GameTime, timed_out: Callable[[], None]) -> None:
        self.limit = math.inf
        self.turn = 0
        """Counts the resets, so that a late `start` cannot start another turn's clock."""
        self._time = time
        self._alarm = Alarm(time, timed_out)
        self._starts: float | None = None
        self._used = self._put_off = 0.0
        self._unconfirmed: list[int] = []

    def reset(self, used: float = 0.0) -> None:
        """Stop, for a new turn, of which `used` seconds are gone already."""
        self._starts, self._used, self._put_off = None, used, 0.0
        self._alarm.suspend()
        self.turn += 1

    def set_limit(self, seconds: float) -> None:
        """The least time that any seat on turn has. It is infinite while nobody is."""
        self.limit = seconds
        if self._starts is not None:
            self._run_from(self._starts)

    def start(self, turn: int, unconfirmed: list[int], grace: float) -> None:
        """Start when these seats have confirmed, or when the grace for that is over."""
        if turn == self.turn:
            self._unconfirmed = unconfirmed
            self._run_from(self._time.now() - self._used + (grace if unconfirmed else 0))

    def confirm(self, seat: int) -> None:
        if self._starts is not None and seat in self._unconfirmed:
            self._unconfirmed.remove(seat)
            if not self._unconfirmed:
                self._run_from(min(self._starts, self._time.now() - self._used))

    def put_off(self, seconds: float) -> None:
        """The time has run out, but is to do so again after this long."""
        starts = self._time.now() + seconds - self.limit
        self._put_off += starts - (self._starts or 0)
        self._run_from(starts)

    def used(self) -> float:
        """The seconds for which it has run in this turn."""
        if self._starts is None:
            return self._used
        return max(self._used, self._time.now() - self._starts)

    def overdue(self) -> float:
        """Seconds since the time first ran out."""
        return self.used() + self._put_off - self.limit

    def cancel(self) -> None:
        self.reset()
        self._alarm.discard()

    def _run_from(self, starts: float) -> None:
        self._starts = starts
        if self.limit < math.inf:
            self._alarm.at(starts + self.limit)
        else:
            self._alarm.suspend()
