"""What `/metrics` tells Prometheus."""

import time
from collections.abc import Iterator, Sequence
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

from gameserver.protocol import Core, Envelope, Listener, events

CONTENT_TYPE = CONTENT_TYPE_LATEST

_LAG_PROBE = 0.25
_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    """Counts on the hot path are plain integers on the listeners, and are read only when asked."""

    hears = (events.Ended,)

    def __init__(self, core: Core) -> None:
        self._core = core
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._matches = Counter(
            "gameserver_matches", "Matches that have ended.", ["game", "status"], registry=registry
        )
        commits = Histogram(
            "gameserver_commit_seconds", "Time for a commit.", buckets=_BUCKETS, registry=registry
        )
        core.journal.timings.append(commits.observe)
        self._lag = Histogram(
            "gameserver_reactor_lag_seconds",
            "How late the reactor runs a timer.",
            buckets=_BUCKETS,
            registry=registry,
        )
        self._probe(time.monotonic())

    def __call__(self, envelope: Envelope) -> None:
        if type(event := envelope.event) is events.Ended and envelope.room is not None:
            self._matches.labels(envelope.room.game, event.outcome.status).inc()

    def render(self, listeners: Sequence[Listener]) -> bytes:
        counts = SimpleNamespace(collect=lambda: self._counts(listeners))
        return generate_latest(self._registry) + generate_latest(counts)

    def _counts(self, listeners: Sequence[Listener]) -> Iterator[Metric]:
        for family, name, meaning in (
            (GaugeMetricFamily, "connections", "Open connections."),
            (CounterMetricFamily, "messages", "Messages received."),
            (CounterMetricFamily, "refusals", "Messages refused."),
        ):
            metric = family(f"gameserver_{name}", meaning, labels=["protocol", "listener"])
            for each in listeners:
                metric.add_metric([each.plan.protocol.name, each.plan.name], getattr(each, name))
            yield metric
        open_rooms = self._core.count_rooms()
        rooms = GaugeMetricFamily("gameserver_rooms", "Open rooms.", labels=["game"])
        for game in self._core.games:
            rooms.add_metric([game], open_rooms[game])
        yield rooms

    def _probe(self, due: float) -> None:
        now = time.monotonic()
        self._lag.observe(max(0.0, now - due))
        self._core.time.reactor.callLater(_LAG_PROBE, self._probe, now + _LAG_PROBE)
