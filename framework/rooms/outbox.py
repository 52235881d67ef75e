"""Stored before told: a room's answers and events wait here for the commit that they depend on."""

from collections.abc import Callable
from typing import Any

from gameserver.framework.match.recorder import Sink
from gameserver.framework.rooms.bus import Bus, Job
from gameserver.framework.rooms.events import Envelope
from gameserver.framework.rooms.retraction import retracted
from gameserver.framework.storage.journal import Journal
from gameserver.framework.storage.records import Record


class Outbox(Sink):
    """Work is gathered into batches, which leave in order, each once its records are stored."""

    def __init__(self, bus: Bus, journal: Journal) -> None:
        self._bus = bus
        self._journal = journal
        self.batch: list[Job] = []
        self.is_secret = False
        """Set it if the batch changes nothing for anybody but those who get its events."""
        self.awaits_tick = False
        """Set it to have the batch share the commit of whatever the room does next."""
        self._must_wait = self._is_muted = False
        self._put_off = 0
        self._held: list[list[Job]] = []
        self._secrets_held = 0
        """How many of the last held batches are secret."""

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

    def send(self, answer: Job | None = None, asker: int = 0) -> None:
        """End a piece of work. A command's answer goes ahead of the events that it caused."""
        if answer is not None:
            self.batch.insert(self._put_off, answer)
        is_secret, self.is_secret = self.is_secret and not self._put_off, False
        if self.awaits_tick:
            self._put_off, self.awaits_tick = len(self.batch), False
            return
        batch, self.batch, self._put_off = self.batch, [], 0
        if self._is_muted:
            return
        if self._must_wait:
            self._must_wait = False
            self._held.append(batch)
            self._secrets_held = self._secrets_held + 1 if is_secret else 0
            self._journal.when_stored(self._release)
        elif self._held and not self._may_overtake(batch, asker):
            self._held[-1] += batch
        else:
            self._bus.run(batch)

    def _may_overtake(self, batch: list[Job], asker: int) -> bool:
        """An answer that waited for a secret's commit would give away that there is a secret."""
        if not asker or self._secrets_held < len(self._held):
            return False
        if any(isinstance(job, Envelope) for job in batch):
            return False
        held = [job for each in self._held for job in each if isinstance(job, Envelope)]
        return not any(each.public or asker in each.audience for each in held)

    def _release(self) -> None:
        batch, unstorable = self._held.pop(0), self._journal.unstorable
        self._bus.run(retracted(batch, unstorable) if unstorable else batch)
