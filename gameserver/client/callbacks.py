"""Calls the user's functions when news arrives."""

import asyncio
import inspect
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection
from typing import Any

Callback = Callable[[Any], object]

log = logging.getLogger("gameserver.client")


class Callbacks:
    """One that fails is logged, and harms neither the connection nor the others."""

    def __init__(self, events: Collection[str]) -> None:
        self._events = events
        self._by_event: defaultdict[str, list[Callback]] = defaultdict(list)
        self._tasks: set[asyncio.Task[None]] = set()

    def add(self, event: str, callback: Callback) -> Callable[[], None]:
        if event not in self._events:
            raise ValueError(f"There is no event {event!r}. There are: {', '.join(self._events)}.")
        self._by_event[event].append(callback)
        return lambda: self._by_event[event].remove(callback)

    def call(self, event: str, argument: object) -> None:
        for callback in tuple(self._by_event[event]):
            try:
                result = callback(argument)
            except Exception:
                log.exception("A callback for %r failed.", event)
                continue
            if inspect.isawaitable(result):
                self._tasks.add(task := asyncio.create_task(_finish(event, result)))
                task.add_done_callback(self._tasks.discard)


async def _finish(event: str, result: Awaitable[object]) -> None:
    try:
        await result
    except Exception:
        log.exception("A callback for %r failed.", event)
