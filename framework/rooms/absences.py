"""The seats that a room keeps for members who have no connection to it, and for how long."""

import math
from collections.abc import Callable

from gameserver.framework.timing import Alarm, GameTime


class Absences:
    def __init__(self, time: GameTime, ran_out: Callable[[str], None]) -> None:
        self._time = time
        self._ran_out = ran_out
        self._alarms: dict[str, Alarm] = {}
        self._expected_until: dict[str, float] = {}

    def keep(self, player: str, seconds: float, expected_for: float | None = None) -> None:
        """`expected_for` is how long a lost connection may still be the reason for the absence."""
        self._cancel_alarm(player)
        if expected_for is not None:
            self._expected_until[player] = self._time.now() + expected_for
        if seconds < math.inf:
            self._alarms[player] = alarm = Alarm(self._time, lambda: self._ran_out(player))
            alarm.after(seconds)

    def stop_expecting(self, player: str) -> None:
        """Its connection was lost long ago."""
        self._expected_until[player] = -math.inf

    def end(self, player: str) -> None:
        self._cancel_alarm(player)
        self._expected_until.pop(player, None)

    def discard(self) -> None:
        """Let go of the room, which has closed, so that it need not wait for the collector."""
        self._ran_out = lambda _: None

    def _cancel_alarm(self, player: str) -> None:
        if alarm := self._alarms.pop(player, None):
            alarm.discard()

    @property
    def run_out(self) -> bool:
        """Whether any of them has an end."""
        return bool(self._alarms)

    def was_lost(self, player: str) -> bool:
        """As opposed to having stepped away."""
        return player in self._expected_until

    def is_expected(self, player: str) -> bool:
        return self._expected_until.get(player, -math.inf) >= self._time.now()

    def time_left(self, player: str) -> float | None:
        alarm = self._alarms.get(player)
        return None if alarm is None or alarm.due is None else alarm.due - self._time.now()
