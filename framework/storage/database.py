"""Runs the functions of `sql` off the reactor: writes one at a time, and reads beside them."""

import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from twisted.internet.defer import Deferred
from twisted.logger import Logger
from twisted.python.failure import Failure
from twisted.python.threadpool import ThreadPool

P = ParamSpec("P")
T = TypeVar("T")
Look = Callable[[], Coroutine[Deferred[Any], Any, object]]

POLL_TIME = 0.25
_TIDYING_TIME = 1
_READERS = 3  # for visitors' queries, for observers, and for logins

log = Logger(namespace="gameserver")


class StorageError(Exception):
    """The database failed. Nothing of the transaction can be counted on."""


class Damaged(StorageError):
    """The database has met a damaged part of its files."""


class Unstorable(StorageError):
    """The database refuses these values, and always will."""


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

    def kind_of(self, error: Exception) -> type[StorageError]: ...

    def claim(self) -> None:
        """Make it ready for a daemon, creating it if it is new."""

    def upgrade(self) -> None:
        """Bring it up to this release's format, unless an older release is using it."""

    def check(self) -> None:
        """Refuse, without writing to it, a store that this release cannot use."""

    def connect(self, read_only: bool = False) -> Connection: ...

    def tidy(self, db: Connection) -> None:
        """The daemon's writer calls this every second, between transactions."""

    def scrub(self) -> None:
        """Rid the files of what has been deleted, as far as that is in our hands."""

    def back_up(self, target: Path) -> None: ...


class Database(Protocol):
    """Each call is one transaction, which may fail with `StorageError`."""

    damage: str | None
    """What the database said when it first met damage."""

    @property
    def store(self) -> Store: ...

    def note_damage(self, cause: str) -> None: ...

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


def translated(store: Store, error: Exception) -> Exception:
    """A `StorageError` in place of an error of the store's own library."""
    if not isinstance(error, store.error):
        return error
    ours = store.kind_of(error)(" ".join(str(error).split()))
    ours.__cause__ = error
    return ours.with_traceback(error.__traceback__)


class ThreadedDatabase:
    """It connects at once, so that running out of file descriptors later cannot stop it."""

    def __init__(self, reactor: Any, store: Store) -> None:
        self.store = store
        self.damage: str | None = None
        self._reactor = reactor
        self.write = _Lane(reactor, store, "writer", [store.connect()], self.note_damage)
        readers = [store.connect(read_only=True) for _ in range(_READERS)]
        self.read = _Lane(reactor, store, "reader", readers, self.note_damage)
        self._repeat(self._tidy, _TIDYING_TIME)

    def note_damage(self, cause: str) -> None:
        if self.damage is None:
            self.damage = cause
            log.critical("The store is damaged. Restore it from a backup: {cause}", cause=cause)

    def every_poll(self, look: Look) -> None:
        self._repeat(look, POLL_TIME)

    def close(self) -> None:
        """Wait for the work in hand, then close."""
        self.read.close()
        self.write.close()

    def _repeat(self, look: Look, pause: float) -> None:
        def run() -> None:
            done = Deferred.fromCoroutine(look())
            done.addErrback(lambda failure: log.failure("A poll of the store failed", failure))
            done.addCallback(lambda _: self._repeat(look, pause))

        self._reactor.callLater(pause, run)

    async def _tidy(self) -> None:
        with suppress(StorageError):  # the journal reports a store that cannot be written
            await self.write.submit(self.store.tidy)


_Job = tuple[Callable[[Connection], Any], Deferred[Any]]


class _Lane:
    """Threads that each have a connection, and cannot keep the process alive if a disk hangs.

    Twisted's pool takes some fifty calls to hand over a job, which every commit would pay.
    """

    def __init__(
        self,
        reactor: Any,
        store: Store,
        name: str,
        connections: list[Connection],
        note_damage: Callable[[str], None],
    ) -> None:
        self._reactor = reactor
        self._store = store
        self._note_damage = note_damage
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads = [
            threading.Thread(target=self._serve, args=(connection,), name=name, daemon=True)
            for connection in connections
        ]
        for thread in self._threads:
            thread.start()

    def __call__(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]:
        return self.submit(lambda connection: transaction(connection, work, *args, **kwargs))

    def submit(self, work: Callable[[Connection], T]) -> Deferred[T]:
        done: Deferred[T] = Deferred()
        self._jobs.put((work, done))
        return done

    def close(self) -> None:
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _serve(self, connection: Connection) -> None:
        with closing(connection):
            while job := self._jobs.get():
                if not job[1].called:  # or else it was cancelled
                    self._run(connection, *job)
                del job  # or its result would be kept until the next

    def _run(
        self, connection: Connection, work: Callable[[Connection], T], done: Deferred[T]
    ) -> None:
        try:
            result = work(connection)
        except Exception as caught:
            error = translated(self._store, caught)
            if isinstance(error, Damaged):
                self._reactor.callFromThread(self._note_damage, str(error))
            self._reactor.callFromThread(done.errback, Failure(error))
        else:
            self._reactor.callFromThread(done.callback, result)


def start_threads(name: str, count: int) -> ThreadPool:
    """Threads that cannot keep the process alive, should a disk never answer."""
    pool = ThreadPool(0, count, name)
    pool.threadFactory = partial(threading.Thread, daemon=True)  # type: ignore[assignment]
    pool.start()
    return pool
