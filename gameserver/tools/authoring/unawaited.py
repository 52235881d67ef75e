"""Notices an `async` helper that a rule calls without `await`, so that it never runs."""

import inspect
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gameserver.framework.rules.guard import RuleError
from gameserver.tools.authoring.faults import Fault, Kind

_WARNING = re.compile(r"coroutine '(.+)' was never awaited")
_ORIGIN = re.compile(r'File "(.+)", line (\d+)')


@contextmanager
def tracking() -> Iterator[None]:
    """Around a whole check. Python then warns of each, with its line, but nothing is printed."""
    depth = sys.get_coroutine_origin_tracking_depth()
    sys.set_coroutine_origin_tracking_depth(1)
    try:
        with warnings.catch_warnings(), _collecting():
            warnings.filterwarnings("always", _WARNING.pattern, RuntimeWarning)
            yield
    finally:
        sys.set_coroutine_origin_tracking_depth(depth)


@contextmanager
def watching() -> Iterator[None]:
    """Raises a `Fault` afterwards, also in place of an error that may only be the result."""
    with _collecting() as complaints:
        try:
            yield
        except RuleError as error:
            complaints += _held_by(error)
            if not complaints:
                raise
    if complaints:
        raise Fault(Kind.UNAWAITED, complaints[0])


@contextmanager
def _collecting() -> Iterator[list[str]]:
    complaints: list[str] = []
    earlier = warnings.showwarning

    def notice(message: Warning | str, *args: Any, **named: Any) -> None:
        if found := _WARNING.match(str(message)):
            origin = _ORIGIN.search(str(message))
            complaints.append(_complaint(found[1], origin.groups() if origin else ()))
        else:
            earlier(message, *args, **named)

    warnings.showwarning = notice
    try:
        yield complaints
    finally:
        warnings.showwarning = earlier


def _held_by(error: RuleError) -> Iterator[str]:
    """Python does not warn while the traceback keeps a variable alive."""
    for frame, _ in traceback.walk_tb(error.__cause__.__traceback__ if error.__cause__ else None):
        for value in list(frame.f_locals.values()):
            if inspect.iscoroutine(value) and inspect.getcoroutinestate(value) == "CORO_CREATED":
                value.close()
                yield _complaint(value.__qualname__, (value.cr_origin or [()])[0][:2])


def _complaint(name: str, origin: tuple[object, ...]) -> str:
    place = "".join(f"{each}:" for each in origin)
    helper = name.rpartition(".")[2]
    advice = "Write await before it, and make the rule that calls it `async def`."
    return f"{place} {helper} is called, but never runs. {advice}".lstrip()
