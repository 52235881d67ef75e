"""Twisted's epoll reactor, with an inner loop that can be compiled.

A server that is not saturated wakes for each message, and again for each commit. Twisted's own loop
is interpreted, and sets up a logging context for every socket that it reads.
"""

import time
from typing import Any

from twisted.internet import epollreactor, tcp
from twisted.internet.interfaces import IFileDescriptorReceiver
from twisted.python.log import callWithLogger

from gameserver.framework.wire.loop import Loop, Stream


class Reactor(epollreactor.EPollReactor):
    seconds = staticmethod(time.monotonic)

    def __init__(self) -> None:
        self._streams: dict[int, Stream] = {}
        super().__init__()  # type: ignore[no-untyped-call]
        self._loop = Loop(self._poller, self._selectables, self._streams, self._dispatch)
        # With no method between, which would be interpreted.
        vars(self).update(
            callLater=self._loop.call_later, callFromThread=self._loop.call_from_thread
        )

    def addReader(self, reader: Any) -> None:
        super().addReader(reader)  # type: ignore[no-untyped-call]
        if isinstance(reader, tcp.Server) and not IFileDescriptorReceiver.providedBy(
            reader.protocol
        ):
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
