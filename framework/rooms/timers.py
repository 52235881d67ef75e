"""A room's timers. It says which it wants, and these are started and cancelled to match."""

import math
from collections.abc import Callable, Hashable
from functools import partial

from gameserver.framework.timing import Alarm, GameTime

Wanted = dict[Hashable, tuple[float, Callable[[], None]]]
"""The seconds, and what to call then. A timer that runs under the same key runs on."""


class Timers:
    def __init__(self, time: GameTime) -> None:
        self._time = time
        self._alarms: dict[Hashable, Alarm] = {}

    def keep(self, wanted: Wanted) -> None:
        for key in [each for each in self._alarms if each not in wanted]:
            self._alarms.pop(key).discard()
        for key, (seconds, call) in wanted.items():
            if key not in self._alarms and seconds < math.inf:
                self.start(key, seconds, call)

    def start(self, key: Hashable, seconds: float, call: Callable[[], None]) -> None:
        self._alarms[key] = alarm = Alarm(self._time, partial(self._fire, key, call))
        alarm.after(seconds)

    def _fire(self, key: Hashable, call: Callable[[], None]) -> None:
        self._alarms.pop(key).discard()
        call()
