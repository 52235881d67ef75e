"""The clock of the seats that are on turn."""

import math
from collections.abc import Callable

from gameserver.framework.timing import GameTime


class TurnClock:
    """It starts once the turn's news has left the server and has been confirmed."""

    def __init__(self, time: GameTime, moved: Callable[[], None]) -> None:
        """`moved` is called when `began` has changed, other than by a `reset`."""
        self.began = math.inf
        """The game time at which it stood at zero. It is infinite until the clock starts."""
        self.turn = 0
        """Counts the resets, so that a late `start` cannot start another turn's clock."""
        self._time = time
        self._moved = moved
        self._used = self._put_off = 0.0
        self._unconfirmed: list[int] = []

    def reset(self, used: float = 0.0) -> None:
        """Stop, for a new turn, of which `used` seconds are gone already."""
        self.began, self._used, self._put_off = math.inf, used, 0.0
        self.turn += 1

    def start(self, turn: int, unconfirmed: list[int], grace: float) -> None:
        """Start when these seats have confirmed, or when the grace for that is over."""
        if turn == self.turn:
            self._unconfirmed = unconfirmed
            self._run_from(self._time.now() - self._used + (grace if unconfirmed else 0))

    def confirm(self, seat: int) -> None:
        if self.began < math.inf and seat in self._unconfirmed:
            self._unconfirmed.remove(seat)
            if not self._unconfirmed:
                self._run_from(min(self.began, self._time.now() - self._used))

    def put_off(self, seconds: float, limit: float) -> None:
        """It has reached the limit, but is to do so again after this long."""
        began = self._time.now() + seconds - limit
        self._put_off += began - self.began
        self._run_from(began)

    def used(self) -> float:
        """The seconds for which it has run in this turn."""
        return max(self._used, self._time.now() - self.began)

    def overdue(self, limit: float) -> float:
        """Seconds since it first reached the limit."""
        return self.used() + self._put_off - limit

    def discard(self) -> None:
        """Stop for good, and let go of the match, which then need not wait for the collector."""
        self.reset()
        self._moved = lambda: None

    def _run_from(self, began: float) -> None:
        self.began = began
        self._moved()
