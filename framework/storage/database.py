"""Runs the functions of `sql` off the reactor: writes one at a time, and reads beside them."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorFromThreads
from twisted.internet.threads import deferToThreadPool
from twisted.python.threadpool import ThreadPool

P = ParamSpec("P")
T = TypeVar("T")


class Rows(Protocol):
    def fetchall(self) -> list[Any]: ...


class Connection(Protocol):
    """The part of DB-API that `sql` uses. It does not begin transactions by itself."""

    def execute(self, statement: str, parameters: Sequence[Any] = ..., /) -> Rows: ...
    def rollback(self) -> None: ...
    def close(self) -> None: ...


class Database(Protocol):
    """Each call is one transaction."""

    def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]: ...

    def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]: ...


def transaction(
    connection: Connection,
    work: Callable[Concatenate[Connection, P], T],
    /,
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    try:
        connection.execute("BEGIN")
        result = work(connection, *args, **kwargs)
        connection.execute("COMMIT")
    except BaseException:
        connection.rollback()
        raise
    return result


class ThreadedDatabase:
    """It connects at once, so that running out of file descriptors later cannot stop it."""

    def __init__(self, reactor: IReactorFromThreads, connect: Callable[[], Connection]) -> None:
        self.write = _Lane(reactor, "writer", [connect()])
        self.read = _Lane(reactor, "reader", [connect(), connect()])

    def close(self) -> None:
        """Wait for the work in hand, then close."""
        self.read.close()
        self.write.close()


class _Lane:
    """As many threads as it has connections."""

    def __init__(
        self, reactor: IReactorFromThreads, name: str, connections: list[Connection]
    ) -> None:
        self._reactor = reactor
        self._idle = connections
        self._pool = start_threads(name, len(connections))

    def __call__(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]:
        def run() -> T:
            connection = self._idle.pop()
            try:
                return transaction(connection, work, *args, **kwargs)
            finally:
                self._idle.append(connection)

        return deferToThreadPool(self._reactor, self._pool, run)

    def close(self) -> None:
        self._pool.stop()
        for connection in self._idle:
            connection.close()


def start_threads(name: str, count: int) -> ThreadPool:
    """Threads that cannot keep the process alive, should a disk never answer."""
    pool = ThreadPool(0, count, name)
    pool.threadFactory = partial(threading.Thread, daemon=True)  # type: ignore[assignment]
    pool.start()
    return pool
