"""Gets a connection's bytes to its peer, and counts those that the peer is behind by."""

import socket
from typing import Any

from twisted.internet.interfaces import IPushProducer
from zope.interface import classImplements

from gameserver.framework.wire.sockets import plain_socket

_PIECE = 128 * 1024


def open_output(transport: Any) -> "Output":
    sock = plain_socket(transport)
    return Output(transport) if sock is None else DirectOutput(transport, sock)


class Output:
    """Writes to any transport. While that is full, what follows waits in `backlog`."""

    __slots__ = ("_transport", "backlog", "is_blocked")

    def __init__(self, transport: Any) -> None:
        self.backlog = bytearray()
        self._transport = transport
        self.is_blocked = False
        self._register()

    def send(self, data: bytes) -> None:
        if self.is_blocked:
            self.backlog += data
        else:
            self._transport.write(data)

    def finish(self, data: bytes) -> None:
        """Leave the transport with everything, to send before it closes."""
        self._transport.unregisterProducer()
        self._transport.write(bytes(self.backlog) + data)
        self.backlog.clear()

    def pauseProducing(self) -> None:
        self.is_blocked = True

    def resumeProducing(self) -> None:
        self.is_blocked = False
        while self.backlog and not self.is_blocked:
            piece = bytes(self.backlog[:_PIECE])
            del self.backlog[:_PIECE]
            self.send(piece)

    def stopProducing(self) -> None:
        self.is_blocked = True

    def _register(self) -> None:
        self._transport.registerProducer(self, True)


classImplements(Output, IPushProducer)


class DirectOutput(Output):
    """Tries the socket first, which spares the reactor a turn and two system calls for each write.

    The transport gets only what the socket would not take. Nothing else is sent until it has
    drained, which it reports to a pull producer, so the bytes keep their order.
    """

    __slots__ = ("_send",)

    def __init__(self, transport: Any, sock: socket.socket) -> None:
        self._send = sock.send
        super().__init__(transport)

    def send(self, data: bytes) -> None:
        if self.is_blocked:
            self.backlog += data
            return
        try:
            sent = self._send(data)
        except OSError:  # it is full, or broken, which the transport will find and report
            sent = 0
        if sent < len(data):
            self.is_blocked = True
            self._transport.write(data[sent:])

    def _register(self) -> None:
        self._transport.registerProducer(self, False)
