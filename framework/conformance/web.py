"""Protocols of JSON over a WebSocket: HTTP and frames as one stream of messages.

A ready-made client would hide what cases are about: frames, fragments and the bounds of writes.
"""

import json
import secrets
from base64 import b64encode
from codecs import BOM_UTF16
from collections.abc import Callable, Generator, Mapping
from dataclasses import field
from http import HTTPStatus
from typing import Any

import h11
from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode
from websockets.utils import accept_key

from gameserver.framework.conformance.patterns import TEXT, Such, check, like
from gameserver.framework.conformance.peer import MAX_BYTES, Peer, Wire
from gameserver.framework.values import Json, frozen
from gameserver.framework.wire.client import netloc
from gameserver.framework.wire.codec import Goodbye, ProtocolError

_UPGRADE = {"upgrade": "websocket", "connection": "Upgrade"}


@frozen
class Request:
    method: str
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


@frozen
class Response:
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


@frozen
class RawFrame:
    """Anything but a whole text message."""

    opcode: str
    data: bytes = b""
    fin: bool = True


class WebDecoder:
    """HTTP messages up to an upgrade, then frames. A stream with no HTTP is a message a line."""

    def __init__(
        self,
        parse: Callable[[str], object],
        from_server: bool,
        unpack: Callable[[bytes], object] | None = None,
    ) -> None:
        self._parse = parse
        self._unpack = unpack
        self._from_server = from_server
        self._buffer = bytearray()
        self._taken = 0  # of a message that is not whole yet
        self._has_ended = False
        self._messages = self._read()

    def feed(self, data: bytes) -> None:
        self._buffer += data
        self._has_ended = not data

    def next_message(self) -> object:
        try:
            message = next(self._messages, None)
        except (h11.RemoteProtocolError, WebSocketException, UnicodeDecodeError) as error:
            raise ProtocolError(f"{str(error)[:200]}.") from None
        if message is not None:
            self._taken = 0
        return message

    @property
    def buffered(self) -> int:
        return self._taken + len(self._buffer)

    def _read(self) -> Generator[object, None, None]:
        while not self._buffer:
            yield None
        if self._buffer[0] in BOM_UTF16:
            raise ProtocolError("This is UTF-16. Messages are in UTF-8.")
        if not self._buffer[:1].isupper():  # as a method is, and "HTTP"
            yield from self._lines()
        while True:
            yield (message := (yield from self._http()))
            if message.headers.get("upgrade", "").lower() == "websocket":
                yield from self._frames()

    def _lines(self) -> Generator[object, None, None]:
        searched = 0
        while True:
            end = self._buffer.find(b"\n", searched) + 1 or self._has_ended * len(self._buffer)
            searched = 0 if end else len(self._buffer)
            line = (yield from self._take(end)).decode("utf-8-sig").strip()
            self._taken = 0
            if line or not end:
                yield self._parse(line) if line else None

    def _http(self) -> Generator[None, None, Request | Response]:
        http = h11.Connection(h11.CLIENT if self._from_server else h11.SERVER)
        if self._from_server:  # h11 reads only the answer to a question that it has seen
            http.send(
                h11.Request(method="GET", target="/", headers=[("host", ""), *_UPGRADE.items()])
            )
        head, body = None, bytearray()
        while not isinstance(event := http.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                while not self._buffer and not (self._has_ended and head):
                    yield None
                http.receive_data(bytes((yield from self._take(len(self._buffer)))))
            elif isinstance(event, h11.Data):
                body += event.data
            elif isinstance(event, h11.Request | h11.Response | h11.InformationalResponse):
                head = event
                if http.their_state is h11.SWITCHED_PROTOCOL:
                    break
        assert head is not None
        self._buffer[:0] = http.trailing_data[0]
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        if isinstance(head, h11.Request):
            return Request(head.method.decode(), head.target.decode(), headers, bytes(body))
        return Response(head.status_code, headers, bytes(body))

    def _frames(self) -> Generator[object, None, None]:
        opcode, whole = None, bytearray()
        while True:
            frame = yield from Frame.parse(
                self._take, mask=not self._from_server, max_size=MAX_BYTES
            )
            if frame.opcode is Opcode.CLOSE:
                raise Goodbye
            if frame.opcode in (Opcode.PING, Opcode.PONG):
                yield RawFrame(frame.opcode.name, bytes(frame.data))
                continue
            if (opcode is None) == (frame.opcode is Opcode.CONT):
                raise ProtocolError("The fragments of a message are out of order.")
            opcode = opcode or frame.opcode
            whole += frame.data
            if frame.fin:
                if opcode is Opcode.TEXT:
                    yield self._parse(whole.decode())
                elif self._unpack:
                    yield self._unpack(bytes(whole))
                else:
                    raise ProtocolError("A message must be a text frame, not a binary one.")
                opcode, whole = None, bytearray()

    def _take(self, count: int) -> Generator[None, None, bytearray]:
        while len(self._buffer) < count:
            yield None
        taken = self._buffer[:count]
        del self._buffer[:count]
        self._taken += count
        return taken


def encode(message: Json, from_server: bool) -> bytes:
    """A `str` is a text frame as it stands. What is not HTTP or a `RawFrame` is written as JSON."""
    match message:
        case Request():
            return _http(f"{message.method} {message.path} HTTP/1.1", message)
        case Response():
            return _http(f"HTTP/1.1 {message.status} {HTTPStatus(message.status).phrase}", message)
        case RawFrame():
            frame = Frame(Opcode[message.opcode], message.data, message.fin)
        case str():
            frame = Frame(Opcode.TEXT, message.encode())
        case _:
            frame = Frame(Opcode.TEXT, json.dumps(message, ensure_ascii=False).encode())
    return frame.serialize(mask=not from_server)


def _http(first_line: str, message: Request | Response) -> bytes:
    headers = {k: v for k, v in message.headers.items() if k != "transfer-encoding"}
    if "upgrade" not in headers:
        headers |= {"content-length": str(len(message.body)), "connection": "close"}
    lines = [first_line, *(f"{name.title()}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + message.body


def web_wire(
    parse: Callable[[str, bool], object], unpack: Callable[[bytes], object] | None = None
) -> Wire[Json]:
    """`parse` is given a text, and whether a server sent it. `unpack` reads a server's binary."""
    return Wire(
        lambda from_server: WebDecoder(
            lambda text: parse(text, from_server), from_server, unpack if from_server else None
        ),
        lambda from_server: lambda message: encode(message, from_server),
    )


class WebPeer(Peer[Json]):
    is_upgraded = False

    def request(self, method: str, path: str, body: bytes = b"", **headers: str) -> Response:
        """In the names of headers, `_` stands for `-`."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.send(Request(method, path, {"host": netloc(self.trial.address), **named}, body))
        return self.expect(like(Response))

    def handshake(self, path: str, **headers: str) -> Response:
        """Ask for a WebSocket."""
        key = b64encode(secrets.token_bytes(16)).decode()
        response = self.request(
            "GET",
            path,
            b"",
            **_UPGRADE,
            sec_websocket_key=key,
            sec_websocket_version="13",
            **headers,
        )
        self.is_upgraded = response.headers.get("sec-websocket-accept") == accept_key(key)
        return response

    def upgrade(self, path: str) -> None:
        self.check_upgrade(self.handshake(path))

    def check_upgrade(self, response: Response) -> None:
        accepted = Such("the key's digest", lambda _: self.is_upgraded)
        check(
            f"the answer to {self.label}'s handshake",
            response,
            like(Response, status=101, headers={"sec-websocket-accept": accepted}),
        )

    def grant(self, request: Request) -> None:
        """Give a client the WebSocket that it has asked for."""
        check("the handshake's headers", request.headers, {"sec-websocket-key": TEXT})
        digest = accept_key(request.headers["sec-websocket-key"])
        self.send(Response(101, {**_UPGRADE, "sec-websocket-accept": digest}))
        self.is_upgraded = True

    def send_in_fragments(self, *messages: Json) -> None:
        """Each as three frames, with a ping among them."""
        for message in messages:
            data = json.dumps(message, ensure_ascii=False).encode()
            self.send(
                RawFrame("TEXT", data[:5], fin=False),
                RawFrame("PING"),
                RawFrame("CONT", data[5:-3], fin=False),
                RawFrame("CONT", data[-3:]),
            )

    def arrived(self, message: Any) -> None:
        if not isinstance(message, RawFrame):
            super().arrived(message)
        elif message.opcode == "PING":
            self.send(RawFrame("PONG", message.data))

    def goodbye(self) -> None:
        if self.is_upgraded:
            self.send(RawFrame("CLOSE"))
