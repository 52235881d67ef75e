"""The reactor's inner loop: it waits for sockets, timers and threads, and calls whoever is due."""

import os
import select
from collections import deque
from collections.abc import Callable
from functools import partial
from heapq import heapify, heappop, heappush
from time import monotonic
from typing import Any, Final

from twisted.internet.error import AlreadyCalled, AlreadyCancelled
from twisted.internet.interfaces import IDelayedCall
from twisted.logger import Logger
from zope.interface import classImplements

_READABLE: Final = 1  # EPOLLIN, with no other flag
_PIECE: Final = 64 * 1024
_SMALL_PIECE: Final = 448
"""Python's own allocator, which is the quicker one, has room for this much."""
_GROUP: Final = 64
"""Sockets that are read in a row, so that the kernel's code and ours each stay in the cache."""
_LONGEST_WAIT: Final = 86400.0

log = Logger(namespace="gameserver")


class Timers:
    """A heap of calls. One that is moved or cancelled leaves a stale entry, which is skipped."""

    def __init__(self) -> None:
        self.stale = 0
        self._heap: list[tuple[float, int, Call]] = []
        self._numbers = 0

    def add(self, call: "Call") -> None:
        call.number = self._numbers = self._numbers + 1
        heappush(self._heap, (call.time, call.number, call))

    def pending(self) -> list["Call"]:
        return [call for _, number, call in self._heap if number == call.number]

    def time_left(self) -> float:
        if not self._heap:
            return _LONGEST_WAIT
        return min(max(0.0, self._heap[0][0] - monotonic()), _LONGEST_WAIT)

    def run_due(self) -> None:
        """Calls that are added meanwhile wait for the next turn, so sockets are read between."""
        heap, newest, now = self._heap, self._numbers, monotonic()
        while heap and heap[0][0] <= now and heap[0][1] <= newest:
            _, number, call = heappop(heap)
            if number == call.number:
                call.run()
            else:
                self.stale -= 1
        if self.stale > 50 and 2 * self.stale > len(heap):
            self._heap, self.stale = [(it.time, it.number, it) for it in self.pending()], 0
            heapify(self._heap)


class Call:
    """As Twisted's `DelayedCall`."""

    def __init__(
        self, timers: Timers, function: Any, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> None:
        self.time = 0.0
        self.number = 0
        self.called = self.cancelled = False
        self._timers = timers
        self._function: Any = partial(function, **keywords) if keywords else function
        self._args = args

    def getTime(self) -> float:
        return self.time

    def active(self) -> bool:
        return not (self.called or self.cancelled)

    def cancel(self) -> None:
        self._withdraw()
        self.cancelled = True
        self._function, self._args = None, ()

    def reset(self, secondsFromNow: float) -> None:
        self.delay(monotonic() + secondsFromNow - self.time)

    def delay(self, secondsLater: float) -> None:
        self._withdraw()
        self.time += secondsLater
        self._timers.add(self)

    def run(self) -> None:
        self.called = True
        try:
            self._function(*self._args)
        except BaseException:
            log.failure("A call that the reactor made failed")

    def _withdraw(self) -> None:
        if not self.active():
            raise AlreadyCalled if self.called else AlreadyCancelled
        self.number = 0
        self._timers.stale += 1


classImplements(Call, IDelayedCall)


class Stream:
    """A transport whose socket the loop reads. Its end, or its failure, is left to Twisted."""

    def __init__(self, transport: Any) -> None:
        self._transport = transport
        self._recv: Callable[[int], bytes] = transport.getHandle().recv
        self._received: Callable[[bytes], None] = transport.protocol.dataReceived

    def read(self) -> bytes:
        data = self._take(_SMALL_PIECE)
        return data if len(data) < _SMALL_PIECE else data + self._take(_PIECE - _SMALL_PIECE)

    def _take(self, most: int) -> bytes:
        try:
            return self._recv(most)
        except OSError:
            return b""

    def pass_on(self, data: bytes) -> None:
        try:
            self._received(data)
        except BaseException:
            log.failure("A connection failed")
            self._transport.abortConnection()


class Loop:
    def __init__(
        self,
        poller: Any,
        watched: dict[int, Any],
        streams: dict[int, Stream],
        dispatch: Callable[[int, int], None],
    ) -> None:
        """The reactor keeps `watched` and `streams` up to date, and `dispatch`es other events."""
        self.timers = Timers()
        self.is_running = False
        self._watched = watched
        self._streams = streams
        self._poll: Callable[[float, int], list[Any]] = poller.poll
        self._dispatch = dispatch
        self._from_threads: deque[Call] = deque()
        self._waker = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
        poller.register(self._waker, select.EPOLLIN | select.EPOLLET)  # so it need not be read

    def call_later(self, delay: float, callable: Any, *args: Any, **kw: Any) -> Call:  # noqa: A002
        if not delay >= 0:
            raise ValueError(f"a call cannot be made in {delay} seconds")
        call = Call(self.timers, callable, args, kw)
        call.time = monotonic() + delay
        self.timers.add(call)
        return call

    def call_from_thread(self, f: Any, *args: Any, **kw: Any) -> None:
        self._from_threads.append(Call(self.timers, f, args, kw))
        os.eventfd_write(self._waker, 1)

    def run(self) -> None:
        self.is_running = True
        while self.is_running:
            try:
                self.take_turn(self.timers.time_left())
            except BaseException:  # such as a signal handler's
                log.failure("The reactor's loop failed")

    def take_turn(self, wait: float) -> None:
        # Every ready socket in one turn, since a deadline waits no longer for what came in time.
        ready = self._poll(wait, len(self._watched) + 1)
        for start in range(0, len(ready), _GROUP):
            self._serve(ready[start : start + _GROUP])
        for _ in range(len(self._from_threads)):
            self._from_threads.popleft().run()
        self.timers.run_due()

    def _serve(self, group: list[Any]) -> None:
        pieces: list[tuple[Stream, bytes]] = []
        others: list[Any] = []
        for each in group:
            stream = self._streams.get(each[0]) if each[1] == _READABLE else None
            if stream is not None and (data := stream.read()):
                pieces.append((stream, data))
            elif each[0] != self._waker:
                others.append(each)
        for stream, data in pieces:
            stream.pass_on(data)
        for descriptor, events in others:
            self._dispatch(descriptor, events)
