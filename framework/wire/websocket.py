"""Adapters whose messages are WebSocket text frames, on the sans-I/O protocol of `websockets`."""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import OPEN, SERVER, Protocol

from gameserver.framework.wire.adapter import Adapter, In, Out
from gameserver.framework.wire.codec import Goodbye, ProtocolError

M = TypeVar("M")


class FrameDecoder(Generic[M]):
    """Reassembles messages, answers pings, and has `parse` read each message's text."""

    def __init__(
        self, parse: Callable[[str | bytes], M], write: Callable[[bytes], None], max_message: int
    ) -> None:
        self._protocol = Protocol(SERVER, max_size=max_message)
        self._parse = parse
        self._write = write
        self._frames: deque[Frame] = deque()
        self._replies: list[bytes] = []
        self._fragments = bytearray()
        self._opcode = Opcode.TEXT
        self._queued = 0
        self._unframed = 0

    def feed(self, data: bytes) -> None:
        protocol = self._protocol
        protocol.receive_data(data)
        self._unframed += len(data)
        if frames := protocol.events_received():
            self._frames += frames  # type: ignore[arg-type]  # once open, every event is a frame
            self._queued += self._unframed
            self._unframed = len(protocol.reader.buffer)
        self._replies += protocol.data_to_send()

    def next_message(self) -> M | None:
        while self._frames:
            frame = self._frames.popleft()
            if not self._frames:
                self._queued = 0
            if frame.opcode is Opcode.CLOSE:
                raise Goodbye
            if frame.opcode is Opcode.PING:
                self._write(self._replies.pop(0))
            elif frame.opcode is not Opcode.PONG:
                if frame.opcode is not Opcode.CONT:
                    self._opcode = frame.opcode
                self._fragments += frame.data
                if frame.fin:
                    return self._parse(self._take_message())
        if self._protocol.parser_exc is not None:
            raise ProtocolError(f"Bad WebSocket frame: {self._protocol.parser_exc}.")
        return None

    @property
    def buffered(self) -> int:
        has_failed = self._protocol.parser_exc is not None
        return self._queued + self._unframed + len(self._fragments) + has_failed

    def closing_frames(self) -> bytes:
        if self._protocol.state is OPEN:
            self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
        return b"".join(self._replies + self._protocol.data_to_send())

    def _take_message(self) -> str | bytes:
        data, self._fragments = self._fragments, bytearray()
        try:
            return data.decode() if self._opcode is Opcode.TEXT else bytes(data)
        except UnicodeDecodeError:
            self._protocol.fail(CloseCode.INVALID_DATA)
            raise ProtocolError("A text frame is not UTF-8.") from None


class WebSocketAdapter(Adapter[In, Out]):
    @abstractmethod
    def parse(self, text: str | bytes) -> In:
        """Read one message. It is `bytes` if the peer sent it as binary."""

    @abstractmethod
    def render(self, message: Out) -> bytes:
        """Write one message, as UTF-8."""

    def make_decoder(self) -> FrameDecoder[In]:
        limit = self.core.limits.message_bytes
        self._frames = FrameDecoder(self.parse, self.connection.write, limit)
        return self._frames

    def encode(self, message: Out) -> bytes:
        return Frame(Opcode.TEXT, self.render(message)).serialize(mask=False)

    def farewell(self) -> bytes:
        return self._frames.closing_frames()
