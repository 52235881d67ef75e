"""Stored before told: a room's answers and events wait here for the commit that they depend on."""

from collections.abc import Callable
from typing import Any

from gameserver.framework.match.recorder import Sink
from gameserver.framework.rooms.bus import Bus, Job
from gameserver.framework.storage.journal import Journal
from gameserver.framework.storage.records import Record


class Outbox(Sink):
    """Work is gathered into batches, which leave in order, each once its records are stored."""

    def __init__(self, bus: Bus, journal: Journal) -> None:
        self._bus = bus
        self._journal = journal
        self.batch: list[Job] = []
        self._must_wait = self._is_muted = False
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

    def send(self, first: Job | None = None) -> None:
        """End the batch. A command's answer goes `first`, ahead of the events that it caused."""
        batch, self.batch = self.batch, []
        if first is not None:
            batch.insert(0, first)
        if self._must_wait:
            self._must_wait = False
            self._held.append(batch)
            self._journal.when_stored(self._release)
        elif self._held:
            self._held[-1] += batch
        else:
            self._bus.run(batch)

    def _release(self) -> None:
        self._bus.run(self._held.pop(0))
