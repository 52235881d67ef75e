"""Sends one receiver the messages that are due, and decides when to try a failed one again."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from typing import NamedTuple

from twisted.logger import Logger

from gameserver.observers.webhooks.messages import body_of, headers_of
from gameserver.protocol import (
    Core,
    Fetcher,
    FetchError,
    MatchSummary,
    StorageError,
    WebhookTable,
    printable,
    sql,
)

LONGEST_PAUSE = 300
LONGEST_RETRY_AFTER = 24 * 3600

_BATCH = 20
_BATCH_TIME = 1
"""After this long, what was delivered is stored, and the rest is read again."""
_OVERLOADED = None, 429, 502, 503, 504
"""These are about the receiver, and not about one message. None is no answer at all."""
_QUIET_TIME = 60
_LATE = 15
"""Seconds in the queue, after which a message counts as held up, whatever the cause."""

Write = Callable[[sql.Connection], None]

log = Logger(namespace="gameserver")


class _Batch(NamedTuple):
    receiver: sql.Receiver
    deliveries: list[sql.Delivery]
    matches: dict[str, MatchSummary]
    subjects: dict[int, str]


class Sender:
    def __init__(self, core: Core, table: WebhookTable) -> None:
        self._core = core
        self._table = table
        self._name = table.label
        self._now = core.time.wall
        self._fetcher = Fetcher(core.time.reactor)
        self._unstored: list[Write] = []
        """Kept while the store fails, so that nothing is sent over and over."""
        self._last_warning = "", -math.inf

    async def send_due(self) -> None:
        with suppress(StorageError):  # which the journal and `/healthz` report
            await self._store()
            while self._core.node.is_leader():
                await self._send(await self._core.database.read(self._read, self._now()))
                if not self._unstored:
                    return
                await self._store()

    def _read(self, db: sql.Connection, now: float) -> _Batch:
        """While nothing may be sent, it has only the messages of deleted matches, to be dropped."""
        receiver = sql.deliveries.receiver(db, self._name)
        is_held = receiver.gone == self._table.url_digest or now < receiver.paused_until
        if is_held:
            found = sql.deliveries.oldest(db, self._name, _BATCH)
        else:
            found = sql.deliveries.due(db, self._name, now, _BATCH)
        matches = {each.id: each for each in sql.find_matches(db, [it.match for it in found])}
        if is_held:
            return _Batch(receiver, [it for it in found if it.match not in matches], {}, {})
        accounts = {
            seat.account for each in matches.values() for seat in each.seats if seat.account
        }
        return _Batch(receiver, found, matches, sql.subjects_of(db, [*accounts]))

    async def _send(self, batch: _Batch) -> None:
        done, deadline = [], self._core.time.source() + _BATCH_TIME
        for delivery in batch.deliveries:
            match = batch.matches.get(delivery.match)
            if match is None:
                told = "Webhook {name}: {it.id} ({it.type}) is dropped, since {it.match} is deleted"
                log.warn(told, name=self._name, it=delivery)
            elif _is_outdated(delivery, match, batch.receiver, self._now()):
                told = "Webhook {name}: {it.id} is dropped, since that turn is over"
                log.info(told, name=self._name, it=delivery)
            elif not await self._post(delivery, match, batch):
                break
            done.append(delivery.position)
            if self._core.time.source() > deadline:
                break
        if done:
            self._unstored.append(
                partial(sql.deliveries.remove, webhook=self._name, positions=done)
            )

    async def _post(self, delivery: sql.Delivery, match: MatchSummary, batch: _Batch) -> bool:
        try:
            body = body_of(delivery, match, batch.subjects)
            headers = headers_of(delivery.id, body, self._table.keys, self._now())
            await self._fetcher.deliver(str(self._table.url), headers, body)
        except FetchError as error:
            self._put_off(delivery, error)
        except Exception as error:  # a fault of our own must hold back no other message either
            self._put_off(delivery, FetchError(f"it cannot be made: {error!r}", status=0))
        else:
            return True
        return False

    def _put_off(self, delivery: sql.Delivery, error: FetchError) -> None:
        now, name, cause = self._now(), self._name, printable(str(error)[:200])
        asked = _retry_after(error.headers.get("retry-after", ""), now)
        pause = max(asked, min(2 ** min(delivery.attempts, 20), LONGEST_PAUSE))
        state = None
        if error.status == 410:
            state, pause = sql.Receiver(now, self._table.url_digest), 0
            told = "Webhook {name} answered 410, and gets nothing until `gameserver webhook retry`"
            log.error(told, name=name)
        else:
            self._warn(delivery, cause, pause)
            if error.status in _OVERLOADED:
                state = sql.Receiver(now + max(asked, 1))

        def write(db: sql.Connection) -> None:
            sql.deliveries.put_off(db, name, delivery.position, now + pause, cause)
            if state is not None:
                sql.deliveries.set_receiver(db, name, state)

        self._unstored.append(write)

    def _warn(self, delivery: sql.Delivery, cause: str, pause: float) -> None:
        """A long queue that fails for one cause does not fill the log."""
        (last_cause, last_time), now = self._last_warning, self._core.time.source()
        if cause != last_cause or now > last_time + _QUIET_TIME:
            self._last_warning = cause, now
            told = "Webhook {name}: {id} failed, and is tried again in {pause:.0f} s: {cause}"
            log.warn(told, name=self._name, id=delivery.id, pause=pause, cause=cause)

    async def _store(self) -> None:
        if self._unstored:
            await self._core.database.write(_write_all, self._unstored)
            self._unstored = []


def _write_all(db: sql.Connection, writes: Sequence[Write]) -> None:
    for write in writes:
        write(db)


def _is_outdated(
    delivery: sql.Delivery, match: MatchSummary, receiver: sql.Receiver, now: float
) -> bool:
    """A receiver that keeps up hears of every turn, however short it was."""
    was_held = delivery.attempts > 0 or delivery.queued_at < max(receiver.paused_until, now - _LATE)
    is_over = match.outcome is not None or (was_held and bool(delivery.is_stale))
    return delivery.seat is not None and is_over


def _retry_after(header: str, now: float) -> float:
    """In seconds. The header has those, or a date."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        seconds = mktime_tz(date) - now if (date := parsedate_tz(header)) else int(header)
    return min(max(seconds, 0), LONGEST_RETRY_AFTER)
