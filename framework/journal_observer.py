"""Observers that read the journal and keep their place in it, so that they miss nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gameserver.framework.core import Core
from gameserver.framework.rooms.events import Envelope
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
    hears: ClassVar[tuple[type, ...]] = ()

    def __init__(self, core: Core) -> None:
        self.core = core
        self._waiting: list[Deferred[None]] = []
        self._is_busy = False
        self._pause = self._not_before = 0.0
        if not self.reads_history:  # now, or a match could end before the first poll
            opening = core.database.write(sql.open_place, self.name, False)
            opening.addErrback(lambda failure: failure.trap(StorageError))  # `_step` tries again
        core.database.every_poll(self._poll)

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
        self._waiting.append(done := Deferred[None]())
        if not self._is_busy:
            self._is_busy = True
            Deferred.fromCoroutine(self._work())
        return done

    async def _poll(self) -> None:
        if self.core.time.source() >= self._not_before:
            await self.catch_up()

    async def _work(self) -> None:
        is_behind = False
        while self._waiting or is_behind:
            waiting, self._waiting = self._waiting, []
            is_behind = await self._attempt()
            for each in waiting:
                if not each.called:
                    each.callback(None)
        self._is_busy = False

    async def _attempt(self) -> bool:
        """Take a step, unless it is pausing after a failure. True if there is more to do."""
        now, is_behind = self.core.time.source, False
        if self.core.node.is_leader() and not (self._pause and now() < self._not_before):
            try:
                is_behind, self._pause = await self._step(), 0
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
            writes = await self.handle(page.milestones) if page.milestones else None
            await database.write(self._move_on, page.start, page.end, writes)
        return page.is_full

    def _move_on(self, db: Connection, start: int, end: int, writes: Writes | None) -> None:
        if sql.move_place(db, self.name, start, end) and writes is not None:
            writes(db)
