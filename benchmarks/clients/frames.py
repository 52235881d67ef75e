"""The server's side of a WebSocket, for peers that send binary frames and pings."""

from collections.abc import Callable

from websockets.frames import Frame, Opcode

from gameserver.framework.wire.codec import ProtocolError

_TEXT, _BINARY, _PING = 0x81, 0x82, 0x89


def binary(payload: bytes) -> bytes:
    return Frame(Opcode.BINARY, payload).serialize(mask=True)


class Payloads:
    """Skips the handshake's reply, answers pings, and gives each unfragmented message."""

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write = write
        self._is_open = False
        self._data = b""

    def feed(self, data: bytes) -> None:
        self._data += data
        if not self._is_open and b"\r\n\r\n" in self._data:
            head, _, self._data = self._data.partition(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 101"):
                raise ProtocolError("the server refused the WebSocket")
            self._is_open = True

    def next_message(self) -> bytes | None:
        while self._is_open and len(data := self._data) >= 2:
            start, length = 2, data[1]
            if length >= 126:
                start = 4 if length == 126 else 10
                length = int.from_bytes(data[2:start])
            if len(data) < start + length:
                break
            payload, self._data = data[start : start + length], data[start + length :]
            if data[0] in (_BINARY, _TEXT):
                return payload
            if data[0] != _PING:
                raise ProtocolError("the server closed the WebSocket, or sent a fragment")
            self._write(Frame(Opcode.PONG, payload).serialize(mask=True))
        return None

    @property
    def buffered(self) -> int:
        return len(self._data)
