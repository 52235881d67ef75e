"""Group commit: one synced commit is in flight for all rooms, while the next batch gathers."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from twisted.internet.defer import Deferred, succeed
from twisted.internet.interfaces import IDelayedCall
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.storage.database import Connection, Database, StorageError
from gameserver.framework.storage.records import Record
from gameserver.framework.storage.unstorable import is_lasting, match_of, store_apart
from gameserver.framework.text import printable
from gameserver.framework.timing import GameTime

LEISURE_TIME = 1.0
RETRY_TIME = 0.5
SLOW_COMMIT = 0.05
_CROWD = 16
_GATHERING_TIME = 0.01

log = Logger(namespace="gameserver")


class Journal:
    def __init__(
        self,
        database: Database,
        game_time: GameTime,
        append: Callable[[Connection, list[Record]], None],
    ) -> None:
        self.fault: str | None = None
        """Why the last commit failed, until one succeeds."""
        self.timings: list[Callable[[float], None]] = []
        """Each is told how many seconds every commit took."""
        self.unstorable: set[str] = set()
        """The matches that have been stored as aborted, and of which no more is kept."""
        self.on_unstorable: list[Callable[[str], None]] = []
        """Each is given a match that has joined them."""
        self._append = append
        self._database = database
        self._reactor = game_time.reactor
        self._wall = game_time.wall
        self._records: list[Record] = []
        self._waiting: list[Callable[[], None]] = []
        self._flushes: deque[Deferred[None]] = deque()
        self._timer: IDelayedCall | None = None
        self._is_timer_urgent = False
        self._in_flight: tuple[list[Record], list[Callable[[], None]]] = [], []
        self._in_flight_since: float | None = None

    def append(self, record: Record) -> None:
        """Add a record to the next commit, which `when_stored` sets going."""
        self._records.append(record)

    def append_at_leisure(self, record: Record) -> None:
        """Add a record that nobody waits for."""
        self._records.append(record)
        self._schedule()

    def when_stored(self, callback: Callable[[], None]) -> None:
        """Call back once all that has been appended is on disk. Callbacks keep their order."""
        self._waiting.append(callback)
        if not self._is_timer_urgent:
            self._schedule()

    def hurry(self) -> None:
        """Set the next commit going, though nobody waits for it."""
        self.when_stored(lambda: None)

    def flush(self) -> Deferred[None]:
        """It fails with `StorageError` if what it waits for is discarded."""
        if not self._records and self._in_flight_since is None:
            return succeed(None)
        done: Deferred[None] = Deferred()
        self._flushes.append(done)
        self.when_stored(lambda: self._flushes.popleft().callback(None))
        return done

    def discard(self) -> None:
        """Drop all that is not stored. No callback of `when_stored` is made for it."""
        for each in (self._records, self._waiting, *self._in_flight):
            each.clear()
        flushes, self._flushes = self._flushes, deque()
        for done in flushes:
            done.errback(StorageError("this node has lost its lease"))

    def is_stalled(self) -> bool:
        since = self._in_flight_since
        is_slow = since is not None and time.monotonic() - since > SLOW_COMMIT
        return is_slow or self.fault is not None

    def _schedule(self) -> None:
        if self._in_flight_since is not None or not (self._records or self._waiting or self.fault):
            return
        is_urgent = bool(self._waiting) and self.fault is None
        if self._timer is None:
            # No delay still lets the reactor read every ready socket into this batch first.
            delay = 0 if is_urgent else RETRY_TIME if self.fault else LEISURE_TIME
            self._timer = self._reactor.callLater(delay, self._gather)
        elif is_urgent:
            self._timer.reset(0)
        self._is_timer_urgent = is_urgent

    def _gather(self, had: int = 0, until: float = math.inf) -> None:
        """While each turn of the reactor brings a crowd, there is a backlog: read that in too."""
        now, has = self._reactor.seconds(), len(self._waiting)
        if has >= had + _CROWD and now < until and self.fault is None:
            until = min(until, now + _GATHERING_TIME)
            self._timer = self._reactor.callLater(0, self._gather, has, until)
        else:
            self._commit()

    def _commit(self) -> None:
        records, self._records = self._records, []
        waiting, self._waiting = self._waiting, []
        self._timer, self._is_timer_urgent = None, False
        if self.unstorable:
            records = [each for each in records if match_of(each) not in self.unstorable]
        self._in_flight_since, self._in_flight = time.monotonic(), (records, waiting)
        self._write(records[:]).addErrback(self._salvage, records).addCallbacks(
            self._stored, self._failed, callbackArgs=(waiting,), errbackArgs=(records, waiting)
        )

    def _write(self, records: list[Record]) -> Deferred[None]:
        return self._database.write(self._append, records)

    def _salvage(self, failure: Failure, records: list[Record]) -> Any:
        """A record that can never be stored costs its own match, and no other."""
        if not is_lasting(failure.value):
            return failure
        return store_apart(self._write, records, self._wall()).addCallback(self._give_up)

    def _give_up(self, errors: dict[str, str]) -> None:
        for match, error in errors.items():
            log.error("Match {match} cannot be stored: {why}", match=match, why=printable(error))
            if match:
                self.unstorable.add(match)
                for callback in self.on_unstorable:
                    callback(match)

    def _stored(self, _: None, waiting: list[Callable[[], None]]) -> None:
        if self.fault is not None:
            log.info("The journal can be written again, and play goes on")
        for observe in self.timings:
            observe(time.monotonic() - (self._in_flight_since or 0))
        self.fault = self._in_flight_since = None
        self._schedule()
        for callback in waiting:
            callback()

    def _failed(
        self, failure: Failure, records: list[Record], waiting: list[Callable[[], None]]
    ) -> None:
        if self.fault is None:
            log.error("The journal cannot be written, so play waits: {e}", e=failure.value)
        self.fault, self._in_flight_since = failure.getErrorMessage() or "unknown fault", None
        self._records[:0] = records
        self._waiting[:0] = waiting
        self._schedule()
