"""What a connection waits for from its peer, and how long that may take."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Final

from gameserver.framework.limits import Limits
from gameserver.framework.timing import Alarm, GameTime

LINGER_TIME: Final = 2
_MOST_DELAYS: Final = 5


class Awaited(Enum):
    GREETING = auto()
    REST_OF_MESSAGE = auto()
    READING = auto()
    """That the peer takes what was sent."""
    END_OF_INPUT = auto()
    """That the peer ends its side, after we have ended ours."""


class Deadline:
    """There is one at a time. `overdue` is told what did not come."""

    __slots__ = (
        "_alarm",
        "_awaited",
        "_delays",
        "_is_greeted",
        "_is_mid_message",
        "_limits",
        "_overdue",
    )

    def __init__(self, time: GameTime, limits: Limits, overdue: Callable[[Awaited], None]) -> None:
        self._limits = limits
        self._overdue: Callable[[Awaited], None] | None = overdue
        self._alarm = Alarm(time, self._ring)
        self._awaited = Awaited.GREETING
        self._delays = 0
        self._is_greeted = self._is_mid_message = False

    def await_greeting(self, seconds: float) -> None:
        self._is_greeted = False
        self._set(Awaited.GREETING, seconds)

    def delay_greeting(self) -> bool:
        """The server has yet to answer it. False once that has been the excuse too often."""
        self._delays += 1
        if self._delays <= _MOST_DELAYS:
            self._set(Awaited.GREETING, self._limits.greeting_time)
        return self._delays <= _MOST_DELAYS

    def greeted(self) -> None:
        self._is_greeted = True
        self._alarm.cancel()
        if self._is_mid_message:
            self._set(Awaited.REST_OF_MESSAGE, self._limits.message_time)

    def await_message(self, has_begun: bool) -> None:
        """Until the greeting is over, its deadline is the only one."""
        if has_begun == self._is_mid_message:
            return
        self._is_mid_message = has_begun
        if self._is_greeted and has_begun:
            self._set(Awaited.REST_OF_MESSAGE, self._limits.message_time)
        elif self._is_greeted:
            self._alarm.suspend()

    def await_reading(self) -> None:
        self._set(Awaited.READING, self._limits.message_time)

    def has_read(self) -> None:
        self._alarm.suspend()

    def linger(self) -> None:
        self._set(Awaited.END_OF_INPUT, LINGER_TIME)

    def cancel(self) -> None:
        self._alarm.cancel()

    def discard(self) -> None:
        """Cancel for good, and let go of its owner."""
        self._alarm.discard()
        self._overdue = None

    def _set(self, awaited: Awaited, seconds: float) -> None:
        self._awaited = awaited
        self._alarm.after(seconds)

    def _ring(self) -> None:
        if self._overdue is not None:
            self._overdue(self._awaited)
