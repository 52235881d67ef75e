"""Runs an author's code, so that whatever goes wrong in it becomes one kind of error."""

import signal
import sysconfig
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

import pydantic

from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.values import JsonObject

T = TypeVar("T")

_NONE: JsonObject = {}
_NOT_THE_AUTHORS = (
    "<",
    "gameserver/framework/",  # as compiled code names its files
    str(Path(__file__).parents[1]),
    str(Path(pydantic.__file__).parent),
)


class RuleError(Exception):
    """A game's own code failed. The message names the file, the line and the cause."""


class Overrun(BaseException):
    """Not an `Exception`, so that the runaway rule is unlikely to catch it."""


def run_refusable(rule: Callable[..., T], args: tuple[Any, ...], kwargs: JsonObject = _NONE) -> T:
    """Run a rule that may raise `IllegalMove`."""
    try:
        return rule(*args, **kwargs)
    except (IllegalMove, RuleError):
        raise
    except (Exception, SystemExit, Overrun) as error:
        raise RuleError(describe(error)) from error


def run(rule: Callable[..., T], /, *args: Any) -> T:
    """Run a rule that has nothing to refuse."""
    try:
        return rule(*args)
    except RuleError:
        raise
    except (Exception, SystemExit, Overrun) as error:
        raise RuleError(describe(error)) from error


_GUARDS = run.__code__, run_refusable.__code__


def describe(error: BaseException, fallback: str = "its state") -> str:
    """`file:line: cause`, at the innermost line that is the author's."""
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if _is_authors(frame.filename):
            return f"{frame.filename}:{frame.lineno}: {cause}"
    return f"{fallback}: {cause}"


def report(error: RuleError, has_secrets: bool) -> list[str]:
    """The cause, and then its traceback. With secrets, it has no value that the error quotes."""
    if (cause := error.__cause__) is None:
        return [str(error)]
    frames = [it for it in traceback.extract_tb(cause.__traceback__) if _is_authors(it.filename)]
    place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else "its state"
    head = f"{place}: {type(cause).__name__}" if has_secrets else str(error)
    return [head, *"".join(traceback.format_list(frames)).splitlines()]


def _is_authors(file: str) -> bool:
    in_stdlib = file.startswith(sysconfig.get_path("stdlib")) and "site-packages" not in file
    return not in_stdlib and not file.startswith(_NOT_THE_AUTHORS)


class Watchdog:
    """Interrupts a rule that has used too much CPU. It samples, so actions pay nothing for it.

    It catches mistakes such as `while True`, and is no sandbox.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._suspect: FrameType | None = None
        self._since = 0.0

    def start(self) -> None:
        if hasattr(signal, "setitimer"):  # Windows has none
            signal.signal(signal.SIGPROF, self._sample)
            signal.setitimer(signal.ITIMER_PROF, self._seconds / 10, self._seconds / 10)

    def stop(self) -> None:
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _sample(self, _signal: int, frame: FrameType | None) -> None:
        # From the caller up, since the guard's own lines must not be interrupted.
        callers = traceback.walk_stack(frame.f_back) if frame and frame.f_back else ()
        guards = [each for each, _ in callers if each.f_code in _GUARDS]
        frame = guards[-1] if guards else None
        if frame is None or frame is not self._suspect:
            self._suspect, self._since = frame, time.thread_time()
        elif time.thread_time() - self._since > self._seconds:
            raise Overrun(f"it used over {self._seconds:g} s of CPU")
