"""Adapters whose messages are WebSocket text frames.

Nearly every message is one short text frame, which is read and written here, as are our pings.
All other frames go through the sans-I/O protocol of `websockets`.
"""

import struct
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Final, Generic, TypeVar, cast

from mypy_extensions import mypyc_attr
from websockets.frames import CloseCode, Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import OPEN, SERVER, Protocol

from gameserver.framework.wire.adapter import Adapter, In, Out
from gameserver.framework.wire.byte_queue import ByteQueue
from gameserver.framework.wire.codec import Bytes, Goodbye, ProtocolError

M = TypeVar("M")

_WHOLE_TEXT: Final = 0x81
_WHOLE_BINARY: Final = 0x82
_PING: Final = b"\x89\x00"
_PONG: Final = b"\x8a\x80"  # the answer to that, before its mask
_MASKED: Final = 0x80
_SHORT: Final = 126  # lengths below this fit in a frame's second byte
_MASKED_HEADER: Final = 6


def _header(first: int, size: int) -> bytes:
    if size < _SHORT:
        return bytes((first, size))
    if size < 2**16:
        return struct.pack("!BBH", first, _SHORT, size)
    return struct.pack("!BBQ", first, _SHORT + 1, size)


_USUAL: Final = 1024
_TEXT_HEADERS: Final = [_header(_WHOLE_TEXT, size) for size in range(_USUAL)]
_BINARY_HEADERS: Final = [_header(_WHOLE_BINARY, size) for size in range(_USUAL)]


def text_frame(payload: Bytes) -> bytes:
    size = len(payload)
    header: Any = _TEXT_HEADERS[size] if size < _USUAL else _header(_WHOLE_TEXT, size)
    return cast(bytes, header + payload)


def binary_frame(payload: bytes) -> bytes:
    size = len(payload)
    return (_BINARY_HEADERS[size] if size < _USUAL else _header(_WHOLE_BINARY, size)) + payload


def _read_no_more(_: str | bytes) -> Any:
    raise Goodbye


class FrameDecoder(Generic[M]):
    """Reassembles messages, answers pings, and has `parse` read each message's text."""

    __slots__ = ("_fragments", "_max", "_opcode", "_parse", "_protocol", "_unread", "_write")

    def __init__(
        self, parse: Callable[[str | bytes], M], write: Callable[[bytes], None], max_message: int
    ) -> None:
        self._parse = parse
        self._write = write
        self._max = max_message
        self._unread = ByteQueue()
        self._fragments = bytearray()
        self._opcode: Opcode | None = None  # of a message whose fragments are arriving
        self._protocol: Protocol | None = None  # it weighs as much as the rest of a connection

    def feed(self, data: bytes) -> None:
        self._unread.add(data)

    def next_message(self) -> M | None:
        while self._unread.size >= 2:
            head = self._unread.peek(_MASKED_HEADER + _SHORT)
            length = head[1] - _MASKED
            is_plain = head[0] == _WHOLE_TEXT and 0 <= length < _SHORT and self._opcode is None
            if is_plain and length <= self._max:
                if len(head) < (size := _MASKED_HEADER + length):
                    return None
                self._unread.drop(size)
                data = apply_mask(head[_MASKED_HEADER:size], head[2:_MASKED_HEADER])
                return self._parse(self._text(data))
            if head.startswith(_PONG):
                if len(head) < _MASKED_HEADER:
                    return None
                self._unread.drop(_MASKED_HEADER)
            elif (frame := self._read_frame()) is None:
                return None
            elif (message := self._assemble(frame)) is not None:
                return self._parse(message)
        return None

    @property
    def buffered(self) -> int:
        return self._unread.size + (0 if self._opcode is None else len(self._fragments))

    def close(self) -> bytes:
        """Give the closing frame, and leave no reference cycle. Nothing more can be read."""
        protocol = self._full_protocol()
        if protocol.state is OPEN:
            protocol.send_close(CloseCode.NORMAL_CLOSURE)
        protocol.parser.close()
        self._parse = _read_no_more
        return b"".join(protocol.data_to_send())

    def _full_protocol(self) -> Protocol:
        if self._protocol is None:
            self._protocol = Protocol(SERVER, max_size=self._max)
        return self._protocol

    def _read_frame(self) -> Frame | None:
        """Give the library one whole frame, or only the header of one that it must refuse."""
        buffer, protocol = self._unread.peek(10), self._full_protocol()
        is_masked, length = divmod(buffer[1], _MASKED)
        header = 2 + {_SHORT: 2, _SHORT + 1: 8}.get(length, 0)
        if len(buffer) < header:
            return None
        length = int.from_bytes(buffer[2:header]) if length >= _SHORT else length
        is_refused = not is_masked or length > self._max - len(self._fragments)
        size = header if is_refused else header + 4 + length
        if self._unread.size < size:
            return None
        protocol.receive_data(self._unread.peek(size))
        self._unread.drop(size)
        if protocol.parser_exc is not None:
            raise ProtocolError(f"Bad WebSocket frame: {protocol.parser_exc}.")
        (frame,) = protocol.events_received()
        assert isinstance(frame, Frame)
        return frame

    def _assemble(self, frame: Frame) -> str | bytes | None:
        if frame.opcode is Opcode.CLOSE:
            raise Goodbye
        if frame.opcode in (Opcode.PING, Opcode.PONG):
            self._write(b"".join(self._full_protocol().data_to_send()))
            return None
        self._opcode = opcode = self._opcode or frame.opcode
        self._fragments += frame.data
        if not frame.fin:
            return None
        data, self._fragments, self._opcode = bytes(self._fragments), bytearray(), None
        return self._text(data) if opcode is Opcode.TEXT else data

    def _text(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            self._full_protocol().fail(CloseCode.INVALID_DATA)
            raise ProtocolError("A text frame is not UTF-8.") from None


@mypyc_attr(allow_interpreted_subclasses=True)
class WebSocketAdapter(Adapter[In, Out]):
    @abstractmethod
    def parse(self, text: str | bytes) -> In:
        """Read one message. It is `bytes` if the peer sent it as binary."""

    @abstractmethod
    def render(self, message: Out) -> Bytes:
        """Write one message, as UTF-8."""

    def make_decoder(self) -> FrameDecoder[In]:
        limit = self.core.limits.message_bytes
        self._frames = FrameDecoder(self.parse, self.connection.write, limit)
        return self._frames

    def encode(self, message: Out) -> bytes:
        return text_frame(self.render(message))

    def keepalive_bytes(self) -> bytes:
        return _PING

    def farewell(self) -> bytes:
        return self._frames.close()
