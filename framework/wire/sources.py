"""What each client address costs in connections, CPU and waiting bytes, and the bounds on that."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from math import log2

from gameserver.framework.limits import Limits
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.pacing import Pacer
from gameserver.framework.wire.scheduler import Scheduled

_SLICE = 0.002
"""Seconds. A move may wait for one of these at each of its steps."""
_HALF_LIFE = 2
"""After so many seconds, only half of the CPU that an address has had still counts against it."""
_MEMORY = 5 * _HALF_LIFE


class Rota:
    """Wakes one address at a time, so turns of the reactor stay short however many are busy.

    The next is the one that has lately had the least CPU, so a player goes before all who flood.
    """

    def __init__(self, time: GameTime) -> None:
        self._time = time
        self._due: list[tuple[float, int, Callable[[], None]]] = []
        self._arrivals = count()

    def add(self, load: float, wake: Callable[[], None]) -> None:
        # All loads fade at one rate, so their order in this form never changes.
        rank = log2(load + 1e-9) + self._time.source() / _HALF_LIFE
        heappush(self._due, (rank, next(self._arrivals), wake))
        if len(self._due) == 1:
            self._time.reactor.callLater(0, self._wake_next)

    def _wake_next(self) -> None:
        _, _, wake = heappop(self._due)
        if self._due:  # the turn between is for commits and answers, which would wait behind it
            reactor = self._time.reactor
            reactor.callLater(0, lambda: reactor.callLater(0, self._wake_next))
        wake()


class Source:
    """The connections of one address. They share a part of the CPU, and take turns at it."""

    def __init__(self, name: str | None, limits: Limits, time: GameTime, rota: Rota) -> None:
        self.name = name
        """None for this machine and its proxies, to which the limits on an address do not apply."""
        self.connections = 0
        self.is_spent = self.is_leaving = False
        self.weight = 0
        self.weights: dict[Scheduled, int] = {}
        """The bytes that wait for each connection. The first has been stuck for longest."""
        self._time = time
        self._rota = rota
        self._pacer = Pacer(1, limits.cpu_per_address, time.source())
        self._queue: list[Callable[[], None]] = []
        self._is_resting = False
        self._load = 0.0
        self._load_at = time.source()

    def spend(self, seconds: float) -> None:
        if self.name is not None:
            self._pacer.seconds += seconds
            self.is_spent = self._is_resting or self._pacer.seconds >= _SLICE

    def rest(self, then: Callable[[], None]) -> None:
        """Call `then` when the address is within its share again, after all who asked earlier."""
        self._queue.append(then)
        self._sleep()

    def _sleep(self) -> None:
        if not self._is_resting:
            self._is_resting = self.is_spent = True
            now = self._time.source()
            self._load *= 0.5 ** ((now - self._load_at) / _HALF_LIFE)
            self._load, self._load_at = self._load + self._pacer.seconds, now
            self._time.reactor.callLater(self._pacer.rest(now), self._rested)

    def _rested(self) -> None:
        if self.connections:
            self._rota.add(self._load, self._wake)
        else:
            self._wake()

    def _wake(self) -> None:
        self._is_resting, self.is_spent = False, self._pacer.seconds >= _SLICE
        while self._queue and not self.is_spent:
            self._queue.pop(0)()
        if self._queue:
            self._sleep()


class Sources:
    def __init__(self, limits: Limits, time: GameTime) -> None:
        self._limits = limits
        self._time = time
        self._rota = Rota(time)
        self._spared = Source(None, limits, time, self._rota)
        self._by_name: dict[str, Source] = {}
        self._heavy: set[Source] = set()
        self._weight = 0

    def join(self, name: str | None) -> Source | None:
        """Count a connection of that address, unless it has its most already."""
        if name is None:
            return self._spared
        if (source := self._by_name.get(name)) is None:
            source = self._by_name[name] = Source(name, self._limits, self._time, self._rota)
        if source.connections >= self._limits.connections_per_address:
            return None
        source.connections += 1
        return source

    def leave(self, source: Source, connection: Scheduled) -> None:
        self._record(source, connection, 0)
        if (name := source.name) is None:
            return
        source.connections -= 1
        if not (source.connections or source.is_leaving):
            source.is_leaving = True  # it is kept for a while, so that reconnecting clears no debt
            self._time.reactor.callLater(_MEMORY, source.rest, lambda: self._forget(name, source))

    def weigh(self, source: Source, connection: Scheduled, size: int) -> None:
        """Note the bytes that wait for a connection. Past a bound, cut off whoever is stuck."""
        self._record(source, connection, size)
        most = self._limits.backlog_bytes_per_address
        while source.name is not None and source.weight > most and len(source.weights) > 1:
            self._cut_off(source, f"Its address has over {most:,} bytes waiting.")
        while self._weight > self._limits.backlog_bytes_in_all:
            heaviest = max(self._heavy, key=lambda each: each.weight)
            self._cut_off(heaviest, "Too many bytes are waiting, and its address has the most.")

    def _record(self, source: Source, connection: Scheduled, size: int) -> None:
        before = source.weights.get(connection, 0)
        if size <= before:  # it has made progress, which puts it last
            source.weights.pop(connection, 0)
        if size:
            source.weights[connection] = size
        source.weight += size - before
        self._weight += size - before
        if source.weight:
            self._heavy.add(source)
        else:
            self._heavy.discard(source)

    def _cut_off(self, source: Source, why: str) -> None:
        connection = next(iter(source.weights))
        self._record(source, connection, 0)
        connection.cut_off(why)

    def _forget(self, name: str, source: Source) -> None:
        source.is_leaving = False
        if not source.connections:
            del self._by_name[name]
