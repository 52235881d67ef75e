"""Work that many wait for, such as loading a room: it is done once for each key."""

from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime
from twisted.python.failure import Failure

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

WAITING_TIME = 30
STUCK_TIME = 60


class _Work(NamedTuple):
    began: float
    waiters: dict[Deferred[Any], None]


class SharedWork(Generic[K, T]):
    """The work of one key holds up no other key's. A waiter that gives up leaves it running."""

    def __init__(self, name: str, reactor: IReactorTime) -> None:
        """The `name` says what the work is, such as "loading a room"."""
        self._name = name
        self._reactor = reactor
        self._running: dict[K, _Work] = {}

    def run(self, key: K, start: Callable[[], Coroutine[Deferred[Any], Any, T]]) -> Deferred[T]:
        """The result of the key's work, which is started unless it runs already.

        After `WAITING_TIME`, it fails with Twisted's `TimeoutError`.
        """
        is_new = key not in self._running
        waiters = self._running.setdefault(key, _Work(self._reactor.seconds(), {})).waiters
        waiter: Deferred[T] = Deferred(lambda cancelled: waiters.pop(cancelled))
        waiters[waiter] = None
        waiter.addTimeout(WAITING_TIME, self._reactor)
        if is_new:
            Deferred.fromCoroutine(start()).addBoth(self._wake, key)
        return waiter

    def fault(self) -> tuple[str, str] | None:
        """For `Core.checks`."""
        oldest = next(iter(self._running.values()), None)
        if oldest is None or (seconds := self._reactor.seconds() - oldest.began) < STUCK_TIME:
            return None
        return "stuck", f"{self._name} has taken {seconds:.0f} s"

    def _wake(self, result: T | Failure, key: K) -> None:
        """In a loop. Twisted's own locks wake by recursion, which a crowd overflows."""
        waiters = self._running.pop(key).waiters
        for waiter in list(waiters):
            if waiter in waiters:  # an earlier one may have cancelled it
                waiter.callback(result)
