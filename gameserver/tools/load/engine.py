"""Runs thousands of clients on one thread, at a cost low enough to keep a server busy."""

import heapq
import selectors
import socket
import time
from abc import ABC, abstractmethod
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from random import random
from typing import Any, Generic, TypeVar

from gameserver.framework.text import printable
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.framework.wire.codec import Decoder, ProtocolError

M = TypeVar("M")
Address = tuple[str, int]

TIMEOUT = 30.0

now = time.perf_counter


@dataclass(frozen=True)
class Report:
    seconds: float
    count: int
    p50_ms: float | None
    p99_ms: float | None
    errors: dict[str, int]

    @property
    def rate(self) -> float:
        return self.count / self.seconds


class Engine:
    def __init__(self) -> None:
        self.is_running = False
        """While it is not, clients set up and answer, but start nothing that is measured."""
        self.awaited = 0
        """Messages that the server owes."""
        self.bytes_read = 0
        self.errors: Counter[str] = Counter()
        self.selector = selectors.DefaultSelector()
        self.starters: list[Callable[[], None]] = []
        self.clients: set[Client[Any]] = set()
        """Those that are connected."""
        self._latencies = array("d")
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()

    def at(self, due: float, callback: Callable[[], None]) -> None:
        heapq.heappush(self._timers, (due, next(self._order), callback))

    def repeat(self, interval: float, callback: Callable[[], None]) -> None:
        """Call it at a steady rate while the engine runs, from a random moment."""

        def call(due: float) -> None:
            if self.is_running:
                callback()
                schedule(due + interval)

        def schedule(due: float) -> None:
            self.at(due, lambda: call(due))

        self.starters.append(lambda: schedule(now() + random() * interval))

    def arrived(self, sent_at: float, came_at: float | None = None) -> None:
        self.awaited -= 1
        self._latencies.append((came_at or now()) - sent_at)

    def poll(self, timeout: float = 0) -> None:
        for key, _ in self.selector.select(timeout):
            key.data()

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        """For setting up. Raises `UnexpectedMessage` if that fails."""
        self._spin(now() + TIMEOUT, lambda: condition() or self.errors)
        if self.errors or not condition():
            raise UnexpectedMessage(f"{what} failed: {next(iter(self.errors), 'no answer came')}")

    def start(self) -> None:
        self.is_running = True
        for starter in self.starters:
            starter()

    def measure(self, seconds: float, most: float = float("inf")) -> Report:
        """Run for this long, or until this many messages have been timed."""
        self._latencies = latencies = array("d")
        began = now()
        self._spin(began + seconds, lambda: len(latencies) >= most or not self.selector.get_map())
        elapsed, ranked = now() - began, sorted(latencies)
        p50, p99 = (ranked[int(len(ranked) * q)] * 1000 if ranked else None for q in (0.5, 0.99))
        return Report(elapsed, len(ranked), p50, p99, dict(self.errors))

    def finish(self) -> dict[str, int]:
        """Wait for what is owed, so that a server cannot look fast by dropping it."""
        self.is_running = False
        self._spin(now() + TIMEOUT / 3, lambda: not self.awaited or self.errors)
        if self.awaited and not self.errors:
            self.errors["a message never came"] += self.awaited
        return dict(self.errors)

    def leave(self) -> None:
        """End every match, or the server would keep its room for the players to come back."""
        self.is_running = False
        self._timers.clear()
        for client in list(self.clients):
            client.leave()
        self._spin(now() + TIMEOUT / 3, lambda: not self.clients)

    def _spin(self, deadline: float, is_done: Callable[[], object]) -> None:
        timers = self._timers
        while (moment := now()) < deadline and not is_done():
            while timers and timers[0][0] <= moment:
                heapq.heappop(timers)[2]()
            wake = min(deadline, timers[0][0]) if timers else deadline
            self.poll(max(0, wake - now()))


@contextmanager
def running_engine() -> Iterator[Engine]:
    engine = Engine()
    try:
        yield engine
    finally:
        for client in list(engine.clients):
            client.close()
        engine.selector.close()


class Client(ABC, Generic[M]):
    """One client. Whatever it raises as `UnexpectedMessage` is counted, and ends it."""

    farewell = b""
    """What gives up its seat, where closing the connection does not."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._socket: socket.socket | None = None

    @abstractmethod
    def received(self, message: M) -> None: ...

    def connect(self, address: Address, decoder: Decoder[M]) -> None:
        self._decoder = decoder
        self._socket = sock = socket.create_connection(address, TIMEOUT)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        sock.setblocking(False)
        self.engine.selector.register(sock, selectors.EVENT_READ, self._read)
        self.engine.clients.add(self)

    def write(self, data: bytes) -> None:
        try:
            if self._socket is not None:
                self._socket.sendall(data)
        except OSError as error:
            self._fail(error)

    def leave(self) -> None:
        """It reads until the server closes: a close with unread bytes could lose the farewell."""
        self.write(self.farewell)
        if (sock := self._socket) is not None:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_WR)
            self.engine.selector.modify(sock, selectors.EVENT_READ, self._discard)

    def _discard(self) -> None:
        with suppress(OSError):
            if self._socket is not None and self._socket.recv(65536):
                return
        self.close()

    def close(self) -> None:
        if self._socket is not None:
            self.engine.clients.remove(self)
            self.engine.selector.unregister(self._socket)
            self._socket.close()
            self._socket = None

    def _read(self) -> None:
        sock, decoder = self._socket, self._decoder
        if sock is None:
            return
        try:
            data = sock.recv(65536)
            if not data:
                raise UnexpectedMessage("the server closed the connection")
            self.engine.bytes_read += len(data)
            decoder.feed(data)
            while self._socket is sock and (message := decoder.next_message()) is not None:
                self.received(message)
        except (OSError, ProtocolError, UnexpectedMessage) as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.engine.errors[printable(str(error))[:200]] += 1
        self.close()
