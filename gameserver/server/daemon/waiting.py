"""What a daemon's ports answer while it waits for another daemon to leave the database.

A host stops the old instance only once the new one is healthy, so `/healthz` must pass meanwhile.
"""

from typing import Any

from twisted.internet.interfaces import IAddress
from twisted.internet.protocol import Protocol
from twisted.protocols.policies import TimeoutMixin

from gameserver.framework.wire.network import Factory

_MAX_HEAD = 16 * 1024
_PATIENCE = 10
_BODY = b'{"status":"waiting","cause":"another daemon is using the database"}'
_HEADERS = (
    b"Content-Type: application/json\r\nContent-Length: %d\r\nCache-Control: no-store\r\n"
    b"Retry-After: 1\r\nConnection: close\r\n\r\n" % len(_BODY)
)


class WaitingFactory(Factory):
    def buildProtocol(self, addr: IAddress | None) -> Any:
        if hasattr(self, "network"):
            return super().buildProtocol(addr)
        return _Waiting() if self.listener.plan.protocol.scheme in ("http", "ws") else None


class _Waiting(Protocol, TimeoutMixin):
    """Answers one request. It parses none of it, since a PROXY header may come first."""

    transport: Any
    _head: bytes | None = b""

    def connectionMade(self) -> None:
        self.setTimeout(_PATIENCE)  # type: ignore[no-untyped-call]

    def dataReceived(self, data: bytes) -> None:
        if self._head is None:
            return
        self._head += data
        line, _, headers = self._head.partition(b" HTTP/1.")
        if b"\r\n\r\n" in headers or len(self._head) > _MAX_HEAD:
            self._head = None
            is_check = line.partition(b"?")[0].endswith(b" /healthz")
            status = b"200 OK" if is_check else b"503 Service Unavailable"
            body = b"" if b"HEAD /" in line else _BODY
            self.transport.write(b"HTTP/1.1 %s\r\n%s%s" % (status, _HEADERS, body))
            self.transport.loseConnection()

    def timeoutConnection(self) -> None:
        self.transport.abortConnection()

    def connectionLost(self, reason: object = None) -> None:
        self.setTimeout(None)  # type: ignore[no-untyped-call]
