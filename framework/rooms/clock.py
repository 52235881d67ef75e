"""The clock of the seats that are on turn."""

from collections.abc import Callable

from gameserver.framework.rooms.venue import RoomSettings
from gameserver.framework.timing import Alarm, GameTime

_RECHECK_TIME = 0.05


class TurnClock:
    """It starts once the turn's news has left the server and has been confirmed."""

    def __init__(
        self, time: GameTime, settings: RoomSettings, timed_out: Callable[[], None]
    ) -> None:
        self._time = time
        self._move_time = settings.move_time
        self._grace = settings.grace_to_confirm
        self._alarm = Alarm(time, timed_out)
        self._turn = 0
        self._starts: float | None = None
        self._unconfirmed: list[int] = []

    def reset(self) -> int:
        """Stop, for a new turn, and give the number to `start` it by."""
        self._starts = None
        self._alarm.suspend()
        self._turn += 1
        return self._turn

    def start(self, turn: int, unconfirmed: list[int], used: float = 0) -> None:
        """Start when these seats have confirmed, or when the grace for that is over."""
        if turn == self._turn:
            self._unconfirmed = unconfirmed
            self._run_from(self._time.now() - used + (self._grace if self._unconfirmed else 0))

    def confirm(self, seat: int) -> None:
        if self._starts is not None and seat in self._unconfirmed:
            self._unconfirmed.remove(seat)
            if not self._unconfirmed:
                self._run_from(min(self._starts, self._time.now()))

    def used(self, now: float) -> float:
        return 0 if self._starts is None else max(0.0, now - self._starts)

    def time_left(self) -> float:
        return max(0.0, self._move_time - self.used(self._time.now()))

    def overdue(self) -> float:
        return self.used(self._time.now()) - self._move_time

    def look_again(self) -> None:
        self._alarm.after(_RECHECK_TIME)

    def cancel(self) -> None:
        self.reset()
        self._alarm.discard()

    def _run_from(self, starts: float) -> None:
        self._starts = starts
        self._alarm.at(starts + self._move_time)
