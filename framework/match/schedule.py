"""What the passing of time does next to a position. The server and the author's tools all ask here.

Times are in milliseconds of the match.
"""

import math
from typing import Final

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import (
    Called,
    Departed,
    RuleStep,
    Ticked,
    TimedOut,
    TimerFired,
    TimeUp,
)
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.position import Position

_IDLE_ROUNDS: Final = 3
_IDLE_QUESTIONS: Final = 250
_IDLE_SECONDS: Final = 24 * 3600


class Abandoned:
    """A clock has run out, and nobody is playing any more. The match is aborted, with no entry."""

    def __init__(self, at: int) -> None:
        self.at = at


class Schedule:
    def __init__(self, rules: Rules, match_time: float | None = None, limits: bool = True) -> None:
        """Without `limits`, only timers and ticks fall due: no clock and no match runs out."""
        self._rules = rules
        self._tick_time: float = rules.tick_time or 0.0
        self._has_clocks = limits
        seconds = (match_time or rules.match_time) if limits else None
        self._end = float(round(seconds * 1000)) if seconds else math.inf

    def seconds_left(self, now: int) -> float | None:
        """Until the match's time is up. None if it has no limit."""
        return None if self._end == math.inf else max(0.0, self._end - now) / 1000

    def turn_limit(self, position: Position) -> float:
        """The seconds after which this turn's clock runs out."""
        limit = math.inf
        if not self._has_clocks or (self._rules.is_realtime and position.wait is None):
            return limit
        for seat in position.on_turn:
            limit = min(limit, position.allowance(seat))
        if position.wait is not None:
            return limit
        # Nobody's absence ends a slow match, so one that waits for nothing needs a limit.
        if not (position.on_turn or position.timers) and position.time_control.is_slow:
            return float(position.time_control.first_turn or 0.0)
        return limit

    def late_seats(self, position: Position) -> tuple[int, ...]:
        """Those whose time ends when the clock runs out."""
        limit = self.turn_limit(position)
        return tuple([seat for seat in position.on_turn if position.allowance(seat) <= limit])

    def next_time(self, position: Position, clock_began: float) -> float:
        """It is infinite if nothing is due. So is `clock_began`, while the turn's clock stands."""
        if position.wait is not None:  # and all else waits with it
            return self._clock_time(position, clock_began)
        events = min(self._timer_time(position), self._tick_time_after(position))
        return min(events, min(self._end, self._clock_time(position, clock_began)))

    def next(self, position: Position) -> RuleStep | Abandoned | None:
        """For a match with no server, in which a clock starts as its turn begins.

        Nothing there makes a real call, so each fails at once.
        """
        if position.wait is not None and position.wait.call is not None:
            return Called(position.now, None, "only a server makes calls")
        return self.next_after(position, float(position.turn_began), position.now)

    def next_after(
        self, position: Position, clock_began: float, now: int
    ) -> RuleStep | Abandoned | None:
        """What falls due first. It happens at `now`, if it is overdue."""
        due = self.next_time(position, clock_began)
        if due == math.inf:
            return None
        at = max(now, int(due))
        if position.wait is not None:
            return self._timeout(position, at)
        if due == self._timer_time(position):
            timer = position.timers[0]
            ms = 0 if position.is_turn_secret else int(max(0.0, at - clock_began))
            return TimerFired(at, timer.name, ms, self._rules.has_secrets and not timer.is_public)
        if due == self._tick_time_after(position):
            return Ticked(at)
        return TimeUp(at) if due == self._end else self._timeout(position, at)

    def _timer_time(self, position: Position) -> float:
        return float(position.timers[0].due) if position.timers else math.inf

    def _tick_time_after(self, position: Position) -> float:
        """At whole multiples, so that ticks do not drift. Those that are overdue are skipped."""
        if not self._tick_time:
            return math.inf
        ticks = round(position.last_tick / 1000 / self._tick_time) + 1
        return float(max(position.last_tick + 1, round(ticks * self._tick_time * 1000)))

    def _clock_time(self, position: Position, clock_began: float) -> float:
        due = clock_began + self.turn_limit(position) * 1000
        return due if due == math.inf else float(int(due + 0.5))

    def _timeout(self, position: Position, at: int) -> RuleStep | Abandoned:
        late, limit = self.late_seats(position), self.turn_limit(position)
        if not late or self._is_abandoned(position, late):
            return Abandoned(at)
        ms = round(limit * 1000)
        if self._rules.handles_timeouts or position.wait is not None:
            return TimedOut(at, late[0], ms, position.is_turn_secret)
        return Departed(at, late[0], Reason.TIMEOUT, ms=0 if position.is_turn_secret else ms)

    def _is_abandoned(self, position: Position, late: tuple[int, ...]) -> bool:
        if position.wait is not None and position.timeouts >= _IDLE_QUESTIONS:
            return True
        if not self._rules.handles_timeouts and position.wait is None:
            return len(late) > 1 and late == position.playing
        # `on_timeout` could play a slow match for ever, long after its players have gone.
        control, count = position.time_control, position.timeouts
        is_long = count * (control.first_turn or 0.0) >= _IDLE_SECONDS
        return control.is_slow and is_long and count >= _IDLE_ROUNDS * len(position.playing)
