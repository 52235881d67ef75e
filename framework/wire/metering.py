"""Runs a coroutine so that each of its steps can be timed."""

from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

Meter = Callable[[Callable[[], Any]], Any]
"""Makes the call, and gives its result."""


def metered(work: Coroutine[Any, Any, None], meter: Meter) -> Generator[Any, Any, None]:
    """Twisted runs this generator as it would have run the coroutine."""
    step = partial(work.send, None)
    while True:
        try:
            awaited = meter(step)
        except StopIteration:
            return
        finally:
            del step  # it may hold an error, whose traceback holds this frame
        try:
            step = partial(work.send, (yield awaited))
        except Exception as error:
            step = partial(work.throw, error)
