"""Gets bytes from their sockets to their connections, and stops when a connection has enough."""

import select
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

from twisted.internet.interfaces import IReadDescriptor
from twisted.logger import Logger
from zope.interface import classImplements

from gameserver.framework.wire.sockets import plain_socket

_PIECE: Final = 64 * 1024
_GROUP: Final = 64
"""Sockets that are read in a row, so that the kernel's code and ours each stay in the cache."""

log = Logger(namespace="gameserver")


class Input:
    """Leaves the reading to any transport."""

    __slots__ = ("_transport",)

    def __init__(self, transport: Any) -> None:
        self._transport = transport

    def pause(self) -> None:
        self._transport.pauseProducing()

    def resume(self) -> None:
        self._transport.resumeProducing()

    def hand_back(self) -> None:
        """From now on the transport does the reading, as it must if it is to close."""


class Intake:
    """An epoll of all plain sockets, which the reactor has as a single reader.

    The reactor sets up a logging context for each reader that it wakes. That costs twice what
    `recv` does, and this way it is paid once for all the sockets that are ready.
    """

    def __init__(self, reactor: Any) -> None:
        self.poller = select.epoll()
        self.inputs: dict[int, DirectInput] = {}
        reactor.addReader(self)

    def open(self, transport: Any, received: Callable[[bytes], None]) -> Input:
        sock = plain_socket(transport)
        return Input(transport) if sock is None else DirectInput(transport, sock, self, received)

    def doRead(self) -> None:
        # Every ready socket in one turn, since a deadline waits no longer for what came in time.
        ready = [self.inputs.get(each[0]) for each in self.poller.poll(0, len(self.inputs) + 1)]
        for start in range(0, len(ready), _GROUP):
            group = [(each, each.read()) for each in ready[start : start + _GROUP] if each]
            for direct, data in group:
                if data is not None:
                    direct.pass_on(data)

    def fileno(self) -> int:
        return self.poller.fileno()

    def logPrefix(self) -> str:
        return "intake"

    def connectionLost(self, _reason: object) -> None:
        """The reactor has stopped."""


classImplements(Intake, IReadDescriptor)


class DirectInput(Input):
    """Reads while there is data. The stream's end, or its failure, is left to the transport."""

    __slots__ = ("_intake", "_is_ours", "_number", "_received", "_recv")

    def __init__(
        self, transport: Any, sock: socket.socket, intake: Intake, received: Callable[[bytes], None]
    ) -> None:
        super().__init__(transport)
        self._number = sock.fileno()
        self._recv: Callable[[int], bytes] = sock.recv
        self._intake = intake
        self._received = received
        self._is_ours = True
        transport.pauseProducing()
        self.resume()

    def read(self) -> bytes | None:
        try:
            return self._recv(_PIECE) if self._is_ours else None
        except BlockingIOError:
            return None
        except OSError:
            return b""

    def pass_on(self, data: bytes) -> None:
        if not data:
            self.hand_back()
            return
        try:
            self._received(data)
        except Exception:
            log.failure("A connection failed")
            self.hand_back()
            self._transport.abortConnection()

    def pause(self) -> None:
        if not self._is_ours:
            super().pause()
        elif self._intake.inputs.get(self._number) is self:
            del self._intake.inputs[self._number]
            with suppress(OSError):  # closing a socket takes it out of an epoll
                self._intake.poller.unregister(self._number)

    def resume(self) -> None:
        if self._is_ours:
            self._intake.poller.register(self._number, select.EPOLLIN)
            self._intake.inputs[self._number] = self
        else:
            super().resume()

    def hand_back(self) -> None:
        if self._is_ours:
            self.pause()
            self._is_ours = False
            self.resume()
