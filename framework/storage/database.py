"""Runs the functions of `sql` off the reactor: writes one at a time, and reads beside them."""

import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorFromThreads
from twisted.logger import Logger
from twisted.python.failure import Failure
from twisted.python.threadpool import ThreadPool

P = ParamSpec("P")
T = TypeVar("T")
Look = Callable[[], Coroutine[Deferred[Any], Any, object]]

POLL_TIME = 0.1

log = Logger(namespace="gameserver")


class StorageError(Exception):
    """The database failed. Nothing of the transaction can be counted on."""


class Rows(Protocol):
    def fetchall(self) -> list[Any]: ...
    def fetchmany(self, size: int, /) -> list[Any]: ...


class Connection(Protocol):
    """The part of DB-API that `sql` uses. It does not begin transactions by itself."""

    def execute(self, statement: str, parameters: Sequence[Any] = ..., /) -> Rows: ...
    def rollback(self) -> None: ...
    def close(self) -> None: ...


class Store(Protocol):
    """Where the data lives. Its methods raise `ConfigError`. It can be pickled for a child."""

    @property
    def name(self) -> str:
        """Where it is, for people. It holds no password."""

    @property
    def error(self) -> type[Exception]:
        """What its connections raise."""

    def claim(self) -> None:
        """Make it ready for a daemon, creating it if it is new."""

    def upgrade(self) -> None:
        """Bring it up to this release's format, unless an older release is using it."""

    def check(self) -> None:
        """Refuse, without writing to it, a store that this release cannot use."""

    def connect(self) -> Connection: ...

    def back_up(self, target: Path) -> None: ...


class Database(Protocol):
    """Each call is one transaction, which may fail with `StorageError`."""

    @property
    def store(self) -> Store: ...

    def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]: ...

    def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]: ...

    def every_poll(self, look: Look) -> None:
        """Call it a few times a second, to find what other processes have stored."""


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

    def __init__(self, reactor: Any, store: Store) -> None:
        self.store = store
        self._reactor = reactor
        self.write = _Lane(reactor, store, "writer", 1)
        self.read = _Lane(reactor, store, "reader", 2)

    def every_poll(self, look: Look) -> None:
        def poll() -> None:
            done = Deferred.fromCoroutine(look())
            done.addErrback(lambda failure: log.failure("A poll of the store failed", failure))
            done.addCallback(lambda _: self.every_poll(look))

        self._reactor.callLater(POLL_TIME, poll)

    def close(self) -> None:
        """Wait for the work in hand, then close."""
        self.read.close()
        self.write.close()


_Job = tuple[Callable[[Connection], Any], Deferred[Any]]


class _Lane:
    """Threads that each have a connection, and cannot keep the process alive if a disk hangs.

    Twisted's pool takes some fifty calls to hand over a job, which every commit would pay.
    """

    def __init__(self, reactor: IReactorFromThreads, store: Store, name: str, size: int) -> None:
        self._reactor = reactor
        self._error = store.error
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads = [
            threading.Thread(target=self._serve, args=(store.connect(),), name=name, daemon=True)
            for _ in range(size)
        ]
        for thread in self._threads:
            thread.start()

    def __call__(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]:
        done: Deferred[T] = Deferred()
        self._jobs.put((lambda connection: transaction(connection, work, *args, **kwargs), done))
        return done

    def close(self) -> None:
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _serve(self, connection: Connection) -> None:
        with closing(connection):
            while job := self._jobs.get():
                self._run(connection, *job)
                del job  # or its result would be kept until the next

    def _run(
        self, connection: Connection, work: Callable[[Connection], T], done: Deferred[T]
    ) -> None:
        try:
            self._reactor.callFromThread(done.callback, self._attempt(connection, work))
        except Exception:
            self._reactor.callFromThread(done.errback, Failure())

    def _attempt(self, connection: Connection, work: Callable[[Connection], T]) -> T:
        try:
            return work(connection)
        except self._error as error:
            raise StorageError(" ".join(str(error).split())) from error


def start_threads(name: str, count: int) -> ThreadPool:
    """Threads that cannot keep the process alive, should a disk never answer."""
    pool = ThreadPool(0, count, name)
    pool.threadFactory = partial(threading.Thread, daemon=True)  # type: ignore[assignment]
    pool.start()
    return pool
