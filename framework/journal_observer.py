"""Observers that read the journal and keep their place in it, so that they miss nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from twisted.internet.defer import Deferred, maybeDeferred
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.core import Core
from gameserver.framework.rooms.events import Envelope
from gameserver.framework.shared_work import STUCK_TIME
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, StorageError
from gameserver.framework.storage.records import Milestone

Writes = Callable[[Connection], object]

_LONGEST_PAUSE = 300

log = Logger(namespace="gameserver")


class JournalObserver(ABC):
    """It is given every milestone in order, at least once, and on one node of a cluster."""

    name: str
    """Its place is stored under this name."""
    batch: ClassVar[int] = 1
    """The most milestones for one call of `handle`."""
    rest: ClassVar[float] = 0
    """Seconds to let milestones gather, once it has caught up."""
    reads_history: ClassVar[bool] = False
    """Whether its very first run begins with the oldest stored match, or with the next to end."""
    time_limit: ClassVar[float] = STUCK_TIME
    """Seconds after which a call of `handle` is cancelled, and counts as failed."""
    hears: ClassVar[tuple[type, ...]] = ()

    def __init__(self, core: Core) -> None:
        self.core = core
        self._waiting: dict[Deferred[None], None] = {}
        self._trying_since: float | None = None
        self._is_busy = False
        self._pause = self._not_before = 0.0
        if not self.reads_history:  # now, or a match could end before the first poll
            opening = core.database.write(sql.open_place, self.name, False)
            opening.addErrback(lambda failure: failure.trap(StorageError))  # `_step` tries again
        core.database.every_poll(self._poll)
        core.checks.append(self._fault)

    @abstractmethod
    async def handle(self, milestones: Sequence[Milestone]) -> Writes | None:
        """Raise to be given the same again later.

        A function that it returns is run in the transaction that moves its place on. So what
        that writes to the store is written exactly once.
        """

    def __call__(self, envelope: Envelope) -> None:  # noqa: B027
        """Live events, for a subclass that lists some in `hears`."""

    def catch_up(self) -> Deferred[None]:
        """Fires once it has looked at the journal again, and handled one batch if there was any."""
        done: Deferred[None] = Deferred(lambda cancelled: self._waiting.pop(cancelled, None))
        self._waiting[done] = None
        if not self._is_busy:
            self._is_busy = True
            Deferred.fromCoroutine(self._work())
        return done

    def _fault(self) -> tuple[str, str] | None:
        if self._trying_since is None:
            return None
        if (seconds := self.core.time.source() - self._trying_since) < self.time_limit:
            return None
        return "stuck", f"the observer {self.name} has made no progress for {seconds:.0f} s"

    async def _poll(self) -> None:
        if self.core.time.source() >= self._not_before:
            await self.catch_up()

    async def _work(self) -> None:
        is_behind = False
        while self._waiting or is_behind:
            waiting, self._waiting = self._waiting, {}
            is_behind = await self._attempt()
            for each in waiting:
                if not each.called:
                    each.callback(None)
        self._is_busy = False

    async def _attempt(self) -> bool:
        """Take a step, unless it is pausing after a failure. True if there is more to do."""
        now, is_behind = self.core.time.source, False
        if not self.core.node.is_leader():
            self._trying_since = None
        elif not (self._pause and now() < self._not_before):
            if self._trying_since is None:
                self._trying_since = now()
            try:
                is_behind, self._pause = await self._step(), 0
                self._trying_since = None
            except StorageError:  # which the journal and `/healthz` report
                self._pause = 1
            except Exception as error:
                self._pause = min(2 * self._pause or 1, _LONGEST_PAUSE)
                told = "The observer {name} failed, and tries again in {pause} s: {error!r}"
                log.warn(told, name=self.name, pause=self._pause, error=error)
            self._not_before = now() + (self._pause or self.rest)
        return is_behind

    async def _step(self) -> bool:
        database = self.core.database
        page = await database.read(sql.unread_milestones, self.name, self.batch)
        if page is None:
            await database.write(sql.open_place, self.name, self.reads_history)
            return await self._step()
        if page.end > page.start:
            writes = await self._handle_in_time(page.milestones) if page.milestones else None
            await database.write(self._move_on, page.start, page.end, writes)
        return page.is_full

    def _handle_in_time(self, milestones: Sequence[Milestone]) -> Deferred[Writes | None]:
        """It ends even if `handle` ignores being cancelled, and fails only with an `Exception`."""

        def end(result: Writes | Failure | None) -> None:
            if isinstance(result, Failure) and not result.check(Exception):
                result = Failure(RuntimeError(f"handle raised {result.value!r}"))
            if not ended.called:
                timer.cancel()
                ended.callback(result)

        def give_up() -> None:
            ended.errback(TimeoutError(f"handle took over {self.time_limit:g} s"))
            handling.cancel()

        ended: Deferred[Any] = Deferred()
        timer = self.core.time.reactor.callLater(self.time_limit, give_up)
        handling = maybeDeferred(self.handle, milestones).addBoth(end)
        return ended

    def _move_on(self, db: Connection, start: int, end: int, writes: Writes | None) -> None:
        if sql.move_place(db, self.name, start, end) and writes is not None:
            writes(db)
