"""The PROXY protocol, versions 1 and 2: a proxy names the client before it passes on its bytes.

Twisted's own wrapper is not used, since it needs the header in one piece and cannot half-close.
"""

import re
from ipaddress import ip_address

from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.codec import ProtocolError
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.handler import Handler

PROXY_PREFIX = "haproxy:"
"""An endpoint that begins so speaks this protocol."""

_TEXT = b"PROXY "
_LINE = re.compile(rb"PROXY (?:UNKNOWN.*|TCP[46] (\S+) \S+ \d{1,5} \d{1,5})")
_MAX_LINE = 107
_BINARY = b"\r\n\r\n\0\r\nQUIT\n"
_FIXED_PART = 16
_LOCAL, _PROXY = 0x20, 0x21
_ADDRESS_BYTES = {1: 4, 2: 16}  # by address family


class HeaderDecoder:
    """Its one message is the client's address, which is empty if the proxy speaks for itself."""

    def __init__(self) -> None:
        self.unread = bytearray()

    def feed(self, data: bytes) -> None:
        self.unread += data

    def next_message(self) -> str | None:
        try:
            if _TEXT.startswith(self.unread[: len(_TEXT)]):
                return self._read_text()
            if _BINARY.startswith(self.unread[: len(_BINARY)]):
                return self._read_binary()
        except ValueError:
            raise ProtocolError("The PROXY header is malformed.") from None
        raise ProtocolError("It sent no PROXY header, which a haproxy: endpoint needs.")

    @property
    def buffered(self) -> int:
        return len(self.unread)

    def _read_text(self) -> str | None:
        end = self.unread.find(b"\r\n", 0, _MAX_LINE)
        if end < 0 and len(self.unread) < _MAX_LINE:
            return None
        if end < 0 or (line := _LINE.fullmatch(self._take(end + 2)[:end])) is None:
            raise ValueError
        return str(ip_address(line[1].decode())) if line[1] else ""

    def _read_binary(self) -> str | None:
        size = _FIXED_PART + int.from_bytes(self.unread[14:_FIXED_PART])
        if len(self.unread) < size:
            return None
        header = self._take(size)
        command, length = header[12], _ADDRESS_BYTES.get(header[13] >> 4, 0)
        if command == _LOCAL or (command == _PROXY and not length):
            return ""
        if command != _PROXY or size < _FIXED_PART + 2 * length:
            raise ValueError
        return str(ip_address(header[_FIXED_PART : _FIXED_PART + length]))

    def _take(self, size: int) -> bytes:
        taken = bytes(self.unread[:size])
        del self.unread[:size]
        return taken


class ProxyHeader(Handler[str]):
    """The first adapter of a connection to a `haproxy:` endpoint."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._header = HeaderDecoder()

    def make_decoder(self) -> HeaderDecoder:
        return self._header

    def opened(self) -> None:
        if not self._connection.is_proxy:
            self.unreadable("If it is a proxy, add its address to trusted_proxies.")

    def received(self, message: str) -> None:
        connection = self._connection
        connection.host = message or connection.host
        if connection.charge_to(connection.host):
            adapter = connection.listener.plan.protocol.adapter(connection)
            connection.speak(adapter, bytes(self._header.unread))
        else:
            self.unreadable(f"{connection.host} has too many connections.")

    def unreadable(self, why: str) -> None:
        self._connection.close(Reason.EXPELLED, why)

    def timed_out(self, why: str) -> None:
        self.unreadable(why)

    def detach(self, cause: Reason) -> None:
        pass
