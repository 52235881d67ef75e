"""Runs a coroutine so that each of its steps can be timed."""

from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

Meter = Callable[[Callable[[], Any]], Any]
"""Makes the call, and gives its result."""


class _Metered:
    def __init__(self, work: Coroutine[Any, Any, None], meter: Meter) -> None:
        self._work = work
        self._meter = meter

    def __await__(self) -> Generator[Any, Any, None]:
        step = partial(self._work.send, None)
        while True:
            try:
                awaited = self._meter(step)
            except StopIteration:
                return
            finally:
                del step  # it may hold an error, whose traceback holds this frame
            try:
                step = partial(self._work.send, (yield awaited))
            except Exception as error:
                step = partial(self._work.throw, error)


async def metered(work: Coroutine[Any, Any, None], meter: Meter) -> None:
    await _Metered(work, meter)
