"""The coroutines that an adapter waits for. Each of their steps is charged to its connection."""

from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

from twisted.internet.defer import Deferred, ensureDeferred
from twisted.internet.interfaces import IReactorTime

from gameserver.framework.wire.costs import Costs


class Work:
    __slots__ = ("_costs", "_reactor", "_running")

    def __init__(self, reactor: IReactorTime, costs: Costs) -> None:
        self._reactor = reactor
        self._costs = costs
        self._running: tuple[Deferred[None], ...] = ()

    def start(self, coroutine: Coroutine[Deferred[Any], Any, None]) -> Deferred[None]:
        done = ensureDeferred(_metered(coroutine, self._costs))
        self._running = (*self._running, done)
        return done.addBoth(self._forget, done)

    def cancel_after(self, seconds: float, before: Callable[[], None]) -> None:
        """For each that is running now and still is then, call `before`, and cancel it."""
        for each in self._running:
            self._reactor.callLater(seconds, self._cancel, each, before)

    def _cancel(self, done: Deferred[None], before: Callable[[], None]) -> None:
        """It is paced like any work, since a crowd can hang up at once."""
        if done not in self._running:
            return
        if self._costs.must_address_rest():
            self._costs.rest_address(partial(self._cancel, done, before))
            return
        self._forget(None, done)
        self._costs.meter(before)
        self._costs.meter(done.cancel)

    def _forget(self, result: Any, done: Deferred[None]) -> Any:
        self._running = tuple(each for each in self._running if each is not done)
        return result


def _metered(coroutine: Coroutine[Any, Any, None], costs: Costs) -> Generator[Any, Any, None]:
    """Twisted runs this generator as it would have run the coroutine."""
    step = partial(coroutine.send, None)
    while True:
        try:
            awaited = costs.meter(step)
        except StopIteration:
            return
        finally:
            del step  # it may hold an error, whose traceback holds this frame
        try:
            step = partial(coroutine.send, (yield awaited))
        except Exception as error:
            step = partial(coroutine.throw, error)
