"""The clock of the seats that are on turn."""

from collections.abc import Callable

from gameserver.framework.timing import Alarm, GameTime


class TurnClock:
    """It starts once the turn's news has left the server and has been confirmed."""

    def __init__(self, time: GameTime, move_time: float, timed_out: Callable[[], None]) -> None:
        self.move_time = move_time
        self.turn = 0
        """Counts the resets, so that a late `start` cannot start another turn's clock."""
        self._time = time
        self._alarm = Alarm(time, timed_out)
        self._starts: float | None = None
        self._used = self._put_off = 0.0
        self._unconfirmed: list[int] = []

    def reset(self, used: float = 0) -> None:
        """Stop, for a new turn, of which `used` seconds are gone already."""
        self._starts, self._used, self._put_off = None, used, 0.0
        self._alarm.suspend()
        self.turn += 1

    def start(self, turn: int, unconfirmed: list[int], grace: float) -> None:
        """Start when these seats have confirmed, or when the grace for that is over."""
        if turn == self.turn:
            self._unconfirmed = unconfirmed
            self._run_from(self._time.now() - self._used + (grace if unconfirmed else 0))

    def confirm(self, seat: int) -> None:
        if self._starts is not None and seat in self._unconfirmed:
            self._unconfirmed.remove(seat)
            if not self._unconfirmed:
                self._run_from(min(self._starts, self._time.now()))

    def put_off(self, seconds: float) -> None:
        """The time has run out, but is to do so again after this long."""
        starts = self._time.now() + seconds - self.move_time
        self._put_off += starts - (self._starts or 0)
        self._run_from(starts)

    def used(self, now: float) -> float:
        return 0 if self._starts is None else max(0.0, now - self._starts)

    def time_left(self) -> float:
        return max(0.0, self.move_time - self.used(self._time.now()))

    def overdue(self) -> float:
        """Seconds since the time first ran out."""
        return self.used(self._time.now()) + self._put_off - self.move_time

    def cancel(self) -> None:
        self.reset()
        self._alarm.discard()

    def _run_from(self, starts: float) -> None:
        self._starts = starts
        self._alarm.at(starts + self.move_time)
