"""What `/metrics` tells Prometheus.

Every action adds to the counts of messages, commits and CPU time. On a quiet server, they would
tell a player that a secret action was taken, and when. So they are for the operator alone.
"""

import time
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from twisted.internet import defer

from gameserver.protocol import Core, Envelope, Listener, StorageError, events, sql

CONTENT_TYPE = CONTENT_TYPE_LATEST

_WITHHELD = b"# Messages, commits, lag and the process are shown only with the operator's secret.\n"
_READING_TIME = 1
_LAG_PROBE = 0.25
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    """Counts on the hot path are plain integers on the listeners, and are read only when asked."""

    hears = (events.Ended,)

    def __init__(self, core: Core) -> None:
        self._core = core
        self._public, self._private = public, private = CollectorRegistry(), CollectorRegistry()
        ProcessCollector(registry=private)
        self._matches = Counter(
            "gameserver_matches", "Matches that have ended.", ["game", "status"], registry=public
        )
        commits = Histogram(
            "gameserver_commit_seconds", "Time for a commit.", buckets=_BUCKETS, registry=private
        )
        core.journal.timings.append(commits.observe)
        self._lag = Histogram(
            "gameserver_reactor_lag_seconds",
            "How late the reactor runs a timer.",
            buckets=_BUCKETS,
            registry=private,
        )
        self._probe(time.monotonic())

    def __call__(self, envelope: Envelope) -> None:
        if type(event := envelope.event) is events.Ended and envelope.room is not None:
            self._matches.labels(envelope.room.game, event.outcome.status).inc()

    async def render(self, listeners: Sequence[Listener], *, for_operator: bool) -> bytes:
        counts = [
            self._rooms(),
            self._suspended(),
            _by_listener(listeners, GaugeMetricFamily, "connections", "Open connections."),
        ]
        if for_operator:
            counts += [
                _by_listener(listeners, CounterMetricFamily, "messages", "Messages received."),
                _by_listener(listeners, CounterMetricFamily, "refusals", "Messages refused."),
                *await self._webhooks(),
            ]
        counted = generate_latest(SimpleNamespace(collect=lambda: counts))
        private = generate_latest(self._private) if for_operator else _WITHHELD
        return generate_latest(self._public) + counted + private

    def _rooms(self) -> Metric:
        open_rooms = self._core.count_rooms()
        rooms = GaugeMetricFamily("gameserver_rooms", "Open rooms.", labels=["game"])
        for game in self._core.games:
            rooms.add_metric([game], open_rooms[game])
        return rooms

    def _suspended(self) -> Metric:
        """A game that is missing from the configuration has a count too."""
        counts, meaning = (
            self._core.count_suspended(),
            "Rooms that wait for rules that can run them.",
        )
        rooms = GaugeMetricFamily("gameserver_suspended_rooms", meaning, labels=["game"])
        for game in dict.fromkeys([*self._core.games, *counts]):
            rooms.add_metric([game], counts[game])
        return rooms

    async def _webhooks(self) -> list[Metric]:
        """They are left out while the store fails, which is when the others are needed most."""
        core = self._core
        if not core.webhooks:
            return []
        try:
            reading = core.database.read(sql.deliveries.backlogs)
            backlogs = await reading.addTimeout(_READING_TIME, core.time.reactor)
        except (StorageError, defer.TimeoutError):
            return []
        gauge, now = partial(GaugeMetricFamily, labels=["webhook"]), core.time.wall()
        waiting = gauge("gameserver_webhook_waiting", "Messages that are not yet delivered.")
        age = gauge("gameserver_webhook_oldest_seconds", "How long the oldest has waited.")
        for table in core.webhooks:
            backlog = backlogs.get(table.label, sql.Backlog())
            waiting.add_metric([table.label], backlog.waiting)
            age.add_metric([table.label], 0 if backlog.oldest is None else now - backlog.oldest)
        return [waiting, age]

    def _probe(self, due: float) -> None:
        now = time.monotonic()
        self._lag.observe(max(0.0, now - due))
        self._core.time.reactor.callLater(_LAG_PROBE, self._probe, now + _LAG_PROBE)


def _by_listener(
    listeners: Sequence[Listener],
    family: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
) -> Metric:
    metric = family(f"gameserver_{name}", meaning, labels=["protocol", "listener"])
    for each in listeners:
        metric.add_metric([each.plan.protocol.name, each.plan.name], getattr(each, name))
    return metric
