"""Twisted's epoll reactor, with an inner loop that can be compiled.

A server that is not saturated wakes for each message, and again for each commit. Twisted's own loop
is interpreted, and sets up a logging context for every socket that it reads.
"""

import time
from typing import Any

from twisted.internet import epollreactor, tcp
from twisted.python.log import callWithLogger

from gameserver.framework.wire.loop import Loop, Stream


class Reactor(epollreactor.EPollReactor):
    seconds = staticmethod(time.monotonic)  # as the loop has it

    def __init__(self, read_in_groups: type) -> None:
        """A protocol of that class may get one more piece after it was paused or closed."""
        self._read_in_groups = read_in_groups
        self._streams: dict[int, Stream] = {}
        super().__init__()  # type: ignore[no-untyped-call]
        self._loop = Loop(self._poller, self._selectables, self._streams, self._dispatch)
        # With no method between, which would be interpreted.
        vars(self).update(
            callLater=self._loop.call_later, callFromThread=self._loop.call_from_thread
        )

    def addReader(self, reader: Any) -> None:
        super().addReader(reader)  # type: ignore[no-untyped-call]
        if isinstance(reader, tcp.Server) and isinstance(reader.protocol, self._read_in_groups):
            self._streams[reader.fileno()] = Stream(reader)

    def removeReader(self, reader: Any) -> None:
        self._streams.pop(reader.fileno(), None)
        super().removeReader(reader)  # type: ignore[no-untyped-call]

    def getDelayedCalls(self) -> list[Any]:
        return self._loop.timers.pending()

    def iterate(self, delay: float = 0.0) -> None:
        self._loop.take_turn(delay)

    def mainLoop(self) -> None:
        if self._started:
            self._loop.run()

    def stop(self) -> None:
        super().stop()
        self.callFromThread(self.runUntilCurrent)  # which begins the shutdown

    def crash(self) -> None:
        super().crash()
        self._loop.is_running = False

    def _dispatch(self, descriptor: int, events: int) -> None:
        if (selectable := self._selectables.get(descriptor)) is not None:
            callWithLogger(selectable, self._doReadOrWrite, selectable, descriptor, events)
