"""Stored before told: a room's answers and events wait here for the commit that they depend on."""

from collections.abc import Callable
from typing import Any

from gameserver.framework.match.recorder import Sink
from gameserver.framework.rooms.bus import Bus, Job
from gameserver.framework.rooms.retraction import retracted
from gameserver.framework.storage.journal import Journal
from gameserver.framework.storage.records import Record


class Outbox(Sink):
    """Work is gathered into batches, which leave in order, each once its records are stored."""

    def __init__(self, bus: Bus, journal: Journal) -> None:
        self._bus = bus
        self._journal = journal
        self.batch: list[Job] = []
        self._must_wait = self._is_muted = False
        self._put_off = 0
        self._held: list[list[Job]] = []

    def mute(self) -> None:
        """The room is no longer this server's to speak for."""
        self._is_muted = True

    def record(self, record: Record) -> None:
        if not self._is_muted:
            self._journal.append(record)
            self._must_wait = True

    def record_at_leisure(self, record: Record) -> None:
        if not self._is_muted:
            self._journal.append_at_leisure(record)

    def is_failing(self) -> bool:
        return self._journal.fault is not None

    def post(self, job: Callable[..., None], *args: Any) -> None:
        self.batch.append((job, args))

    def send(self, first: Job | None = None, with_next: bool = False) -> None:
        """End a piece of work. A command's answer goes `first`, ahead of the events that it caused.

        `with_next` leaves it in the batch, to share the commit of whatever the room does next.
        """
        if first is not None:
            self.batch.insert(self._put_off, first)
        if with_next:
            self._put_off = len(self.batch)
            return
        batch, self.batch, self._put_off = self.batch, [], 0
        if self._must_wait:
            self._must_wait = False
            self._held.append(batch)
            self._journal.when_stored(self._release)
        elif self._held:
            self._held[-1] += batch
        else:
            self._bus.run(batch)

    def _release(self) -> None:
        batch, unstorable = self._held.pop(0), self._journal.unstorable
        self._bus.run(retracted(batch, unstorable) if unstorable else batch)
