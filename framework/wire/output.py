"""Gets a connection's bytes to its peer, and counts those that the peer is behind by."""

import socket
from typing import Any, Final

from twisted.internet.interfaces import IPushProducer
from zope.interface import classImplements

from gameserver.framework.wire.byte_queue import ByteQueue
from gameserver.framework.wire.scheduler import Scheduled
from gameserver.framework.wire.sockets import plain_socket

PIECE: Final = 64 * 1024


def open_output(transport: Any, owner: Scheduled) -> "Output":
    sock = plain_socket(transport)
    return Output(transport, owner) if sock is None else DirectOutput(transport, owner, sock)


class Output:
    """Writes to any transport, a piece at a time. While that is full, what follows waits here.

    The write that filled it waits apart from the `backlog`, so that one long message, such as a
    match's history, does not count as falling behind.
    """

    __slots__ = (
        "_at",
        "_long",
        "_owner",
        "_pending",
        "_transport",
        "backlog",
        "is_blocked",
        "kept",
    )

    def __init__(self, transport: Any, owner: Scheduled) -> None:
        self.backlog = bytearray()
        self.is_blocked = False
        self.kept = 0
        """Further bytes that are held for the peer elsewhere."""
        self._pending = ByteQueue()  # until the next flush
        self._long = b""
        self._at = 0
        self._transport = transport
        self._owner: Scheduled | None = owner
        self._register()

    def size(self) -> int:
        """The bytes in memory, with the piece that a full transport holds."""
        return len(self._long) + len(self.backlog) + (PIECE if self.is_blocked else 0) + self.kept

    def is_sent(self) -> bool:
        return not (self.is_blocked or self._pending.size)

    def add(self, data: bytes) -> bool:
        """Keep it until the next flush. True if it is the first since the last one."""
        is_first = not self._pending.size
        self._pending.add(data)
        return is_first

    def flush(self) -> bool:
        """False if there was nothing to send."""
        if not (data := self._pending.take_all()):
            return False
        if self.is_blocked:
            self.backlog += data
        elif len(data) <= PIECE:
            self._write(data)
        else:
            self._long = data
            self._drain()
        return True

    def finish(self) -> None:
        """Leave the transport with everything, to send before it closes."""
        data = self._long[self._at :] + self.backlog + self._pending.take_all()
        self.clear()
        self._transport.unregisterProducer()
        self._transport.write(data)
        self.kept = len(data)

    def drop_unflushed(self) -> None:
        self._pending.take_all()

    def clear(self) -> None:
        self.drop_unflushed()
        self._long, self._at = b"", 0
        self.backlog.clear()

    def discard(self) -> None:
        """Let go of the owner, whose peer has gone."""
        self._owner = None

    def pauseProducing(self) -> None:
        self.is_blocked = True

    def resumeProducing(self) -> None:
        if self.is_blocked and self._owner is not None:
            self.is_blocked = False
            self._drain()
            self._owner.wrote()

    def stopProducing(self) -> None:
        self.is_blocked = True

    def _drain(self) -> None:
        while (self._long or self.backlog) and not self.is_blocked:
            if self._long:
                piece = self._long[self._at : self._at + PIECE]
                self._at += PIECE
                if self._at >= len(self._long):
                    self._long, self._at = b"", 0
            else:
                piece = bytes(self.backlog[:PIECE])
                del self.backlog[:PIECE]
            self._write(piece)

    def _write(self, piece: bytes) -> None:
        self._transport.write(piece)

    def _register(self) -> None:
        self._transport.registerProducer(self, True)


classImplements(Output, IPushProducer)


class DirectOutput(Output):
    """Tries the socket first, which spares the reactor a turn and two system calls for each write.

    The transport gets only what the socket would not take. Nothing else is sent until it has
    drained, which it reports to a pull producer, so the bytes keep their order.
    """

    __slots__ = ("_send",)

    def __init__(self, transport: Any, owner: Scheduled, sock: socket.socket) -> None:
        self._send = sock.send
        super().__init__(transport, owner)

    def _write(self, piece: bytes) -> None:
        try:
            sent = self._send(piece)
        except OSError:  # it is full, or broken, which the transport will find and report
            sent = 0
        if sent < len(piece):
            self.is_blocked = True
            self._transport.write(piece[sent:])

    def _register(self) -> None:
        self._transport.registerProducer(self, False)
