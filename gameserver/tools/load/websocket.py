"""Just enough of a WebSocket client for load: `websockets` would cost more than the server does."""

import base64
import os
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

import msgspec
from websockets.frames import Frame, Opcode

from gameserver.codecs.native.codec import unpack
from gameserver.framework.values import Json
from gameserver.framework.wire.client import netloc
from gameserver.framework.wire.codec import ProtocolError
from gameserver.tools.load.engine import Address, Client

M = TypeVar("M")

_TEXT, _BINARY, _PING = 0x81, 0x82, 0x89  # the first byte of a frame that is whole
_JSON: dict[int, Callable[[bytes], Json]] = {
    _TEXT: msgspec.json.Decoder().decode,
    _BINARY: unpack,
}


def handshake(address: Address, path: str) -> bytes:
    key = base64.b64encode(os.urandom(16)).decode()
    return (
        f"GET {path} HTTP/1.1\r\nHost: {netloc(address)}\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n"
    ).encode()


def frame(payload: bytes, opcode: Opcode = Opcode.TEXT) -> bytes:
    return Frame(opcode, payload).serialize(mask=True)


def json_frame(message: Json) -> bytes:
    return frame(msgspec.json.encode(message))


class Frames(Generic[M]):
    """Reads the handshake's reply, calls `opened`, and then decodes each frame by its kind."""

    def __init__(
        self,
        decoders: Mapping[int, Callable[[bytes], M]],
        opened: Callable[[], None] = lambda: None,
        pinged: Callable[[bytes], None] = lambda _: None,  # our own server needs no answer
    ) -> None:
        self._decoders = decoders
        self._opened: Callable[[], None] | None = opened
        self._pinged = pinged
        self._data = b""

    def feed(self, data: bytes) -> None:
        self._data += data
        if self._opened is not None and b"\r\n\r\n" in self._data:
            head, _, self._data = self._data.partition(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 101"):
                raise ProtocolError("the server refused the WebSocket")
            opened, self._opened = self._opened, None
            opened()

    def next_message(self) -> M | None:
        while len(data := self._data) >= 2 and self._opened is None:
            start, length = 2, data[1]
            if length >= 126:
                start = 4 if length == 126 else 10
                length = int.from_bytes(data[2:start])
            if len(data) < start + length:
                break
            payload, self._data = data[start : start + length], data[start + length :]
            if (decode := self._decoders.get(data[0])) is not None:
                return decode(payload)
            if data[0] != _PING:
                raise ProtocolError("the server closed the WebSocket, or sent a fragment")
            self._pinged(payload)
        return None

    @property
    def buffered(self) -> int:
        return len(self._data)


def payloads(write: Callable[[bytes], None]) -> Frames[bytes]:
    """For a server that has a format of its own, and wants its pings answered."""
    as_bytes = {_TEXT: bytes, _BINARY: bytes}
    return Frames(as_bytes, pinged=lambda data: write(frame(data, Opcode.PONG)))


class JsonClient(Client[Json]):
    address: Address

    def open(self, path: str, greeting: Json) -> None:
        self.connect(self.address, Frames(_JSON, lambda: self.say(greeting)))
        self.write(handshake(self.address, path))

    def say(self, message: Json) -> None:
        self.write(json_frame(message))
