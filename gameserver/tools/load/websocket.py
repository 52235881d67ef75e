"""Just enough of a WebSocket client for load: `websockets` would cost more than the server does."""

import base64
import os
from collections.abc import Callable

import msgspec
from websockets.frames import Frame, Opcode

from gameserver.framework.values import Json
from gameserver.framework.wire.client import netloc
from gameserver.framework.wire.codec import ProtocolError
from gameserver.tools.load.engine import Address, Client

_DECODERS: dict[int, Callable[[bytes], Json]] = {
    0x81: msgspec.json.Decoder().decode,  # a whole text frame
    0x82: msgspec.msgpack.Decoder().decode,  # a whole binary one
}
_PING = b"\x89\x00"  # which the server needs no answer to


def handshake(address: Address, path: str) -> bytes:
    key = base64.b64encode(os.urandom(16)).decode()
    return (
        f"GET {path} HTTP/1.1\r\nHost: {netloc(address)}\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n"
    ).encode()


def frame(payload: bytes) -> bytes:
    return Frame(Opcode.TEXT, payload).serialize(mask=True)


def json_frame(message: Json) -> bytes:
    return frame(msgspec.json.encode(message))


class JsonFrames:
    """Reads the handshake's reply, calls `opened`, and then reads JSON and MessagePack."""

    def __init__(self, opened: Callable[[], None]) -> None:
        self._opened: Callable[[], None] | None = opened
        self._data = b""

    def feed(self, data: bytes) -> None:
        self._data += data
        if self._opened is not None and b"\r\n\r\n" in self._data:
            head, _, self._data = self._data.partition(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 101"):
                raise ProtocolError("the server refused the WebSocket")
            opened, self._opened = self._opened, None
            opened()

    def next_message(self) -> Json:
        while self._data.startswith(_PING):
            self._data = self._data[len(_PING) :]
        data = self._data
        if len(data) < 2 or self._opened is not None:
            return None
        if (decode := _DECODERS.get(data[0])) is None:
            raise ProtocolError("the server closed the WebSocket, or sent a fragment")
        start, length = 2, data[1]
        if length >= 126:
            start = 4 if length == 126 else 10
            length = int.from_bytes(data[2:start])
        if len(data) < start + length:
            return None
        self._data = data[start + length :]
        return decode(data[start : start + length])

    @property
    def buffered(self) -> int:
        return len(self._data)


class JsonClient(Client[Json]):
    address: Address

    def open(self, path: str, greeting: Json) -> None:
        self.connect(self.address, JsonFrames(lambda: self.say(greeting)))
        self.write(handshake(self.address, path))

    def say(self, message: Json) -> None:
        self.write(json_frame(message))
