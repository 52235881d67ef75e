"""Adapters that answer HTTP/1.1 requests, and hand the connection on when one asks for WebSocket.

This is `h11` rather than `twisted.web`, whose upgrade hook is private and bodies unbounded.
Here a request is a message like any other, under the same limits and deadlines.
"""

import os
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field
from http import HTTPStatus
from io import BytesIO
from typing import IO, Any, Self
from urllib.parse import parse_qsl, unquote

import h11
import multipart
from pydantic_core import to_json
from websockets import http11
from websockets.datastructures import Headers
from websockets.server import ServerProtocol

from gameserver.framework.values import frozen
from gameserver.framework.wire.adapter import Adapter
from gameserver.framework.wire.codec import ProtocolError
from gameserver.framework.wire.websocket import WebSocketAdapter

_MAX_HEAD = 16 * 1024
_PIECE = 64 * 1024
_OTHER_CHARSET = re.compile(rb'charset\s*=(?!\s*"?utf-8"?\s*(;|\r|$|--))', re.IGNORECASE)
_URLENCODED = "application/x-www-form-urlencoded"


@frozen
class Request:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes

    def form(self) -> Mapping[str, str]:
        """The fields of a form. Raises `ValueError` if the body is none."""
        kind = self.headers.get("content-type", "")
        is_multipart = kind.lower().startswith("multipart/")
        if is_multipart and _OTHER_CHARSET.search(kind.encode("latin-1") + self.body):
            raise ValueError("only UTF-8 is read")  # Python would remember each name for ever
        environ = {
            "REQUEST_METHOD": self.method,
            "CONTENT_TYPE": kind if is_multipart else _URLENCODED,
            "CONTENT_LENGTH": str(len(self.body)),
            "wsgi.input": BytesIO(self.body),
        }
        return dict(multipart.parse_form_data(environ, ignore_errors=False)[0])


@frozen
class Response:
    status: int
    body: bytes = b""
    content_type: str = "text/plain; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)
    stream: Iterable[bytes] | None = None
    """A long body, in place of `body`. Each piece is taken when the peer has read the last."""

    @classmethod
    def json(cls, value: object, status: int = 200, headers: Mapping[str, str] = {}) -> Self:
        return cls(status, to_json(value, inf_nan_mode="null"), "application/json", headers)


class FileStream:
    """A `Response.stream` from an open file, which any number of responses may share."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = os.fstat(file.fileno()).st_size

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[bytes]:
        for offset in range(0, self._size, _PIECE):
            yield os.pread(self._file.fileno(), min(_PIECE, self._size - offset), offset)


class RequestDecoder:
    def __init__(self, write: Callable[[bytes], None], max_body: int) -> None:
        self.http = h11.Connection(h11.SERVER, max_incomplete_event_size=_MAX_HEAD)
        self.head: h11.Request | None = None
        self.status = HTTPStatus.BAD_REQUEST
        self._write = write
        self._max_body = max_body
        self._body = bytearray()

    def feed(self, data: bytes) -> None:
        if data:
            self.http.receive_data(data)

    def next_message(self) -> Request | None:
        try:
            while (event := self.http.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
                if isinstance(event, h11.Request):
                    self.head, self._body = event, bytearray()
                    self._check_size(int(dict(event.headers).get(b"content-length", 0)))
                    if self.http.they_are_waiting_for_100_continue:
                        go_on = h11.InformationalResponse(status_code=100, headers=[])
                        self._write(self.http.send(go_on))
                elif isinstance(event, h11.Data):
                    self._body += event.data
                    self._check_size(len(self._body))
                elif self.head is not None:
                    return _request(self.head, bytes(self._body))
        except h11.RemoteProtocolError as error:
            self.status = HTTPStatus(error.error_status_hint)
            # The error's own text would quote the request, and with it any token.
            raise ProtocolError("That is not a well-formed HTTP request.") from None
        return None

    @property
    def buffered(self) -> int:
        return len(self.http.trailing_data[0])

    def _check_size(self, size: int) -> None:
        if size > self._max_body:
            self.status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            raise ProtocolError(f"A request's body has {self._max_body:,} bytes at most.")


def _request(head: h11.Request, body: bytes) -> Request:
    path, _, query = head.target.decode(errors="replace").partition("?")
    headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
    return Request(head.method.decode(), unquote(path), dict(parse_qsl(query)), headers, body)


class HttpAdapter(Adapter[Request, Response]):
    @abstractmethod
    async def respond(self, request: Request) -> Response: ...

    @abstractmethod
    def upgrade(self, request: Request) -> WebSocketAdapter[Any, Any] | Response:
        """The adapter for a WebSocket that this request asks for, or the response that refuses."""

    def make_decoder(self) -> RequestDecoder:
        self._requests = RequestDecoder(self.connection.write, self.core.limits.message_bytes)
        return self._requests

    def encode(self, message: Response) -> bytes:
        http, head = self._requests.http, self._requests.head
        body = message.body if message.stream is None else b"".join(iter(message.stream))
        headers = {
            "Content-Type": message.content_type,
            "Content-Length": str(len(body)),
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
            **message.headers,
        }
        reason = HTTPStatus(message.status).phrase
        start = h11.Response(status_code=message.status, headers=[*headers.items()], reason=reason)
        body = b"" if head and head.method == b"HEAD" else body
        return http.send(start) + http.send(h11.Data(body)) + http.send(h11.EndOfMessage())

    def received(self, message: Request) -> None:
        self.connection.greeted()
        if "websocket" in message.headers.get("upgrade", "").lower():
            self._open_websocket(message)
        else:
            self.wait(self._answer(message))

    def unreadable(self, why: str) -> None:
        self.send(Response(self._requests.status, why.encode(), headers={"Connection": "close"}))
        self.expel(why)

    def timed_out(self, why: str) -> None:
        self.close()  # browsers leave idle connections behind, and that is no fault

    async def _answer(self, request: Request) -> None:
        try:
            response = await self.respond(request)
        except Exception:
            self.send(Response(500, b"The server failed. Its log has the cause."))
            raise
        self._finish(response)

    def _finish(self, response: Response) -> None:
        self.send(response)
        http = self._requests.http
        if http.our_state is not h11.DONE or http.their_state is not h11.DONE:
            self.close()
        elif not self.connection.is_closing:
            http.start_next_cycle()
            self._requests.head = None
            self.connection.await_greeting()

    def _open_websocket(self, request: Request) -> None:
        wanted = {
            name: value
            for name, value in request.headers.items()
            if value.isascii() and value.isprintable()
        }
        offer = http11.Request(request.path, Headers(wanted), method=request.method)
        handshake = ServerProtocol().accept(offer)
        if handshake.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self._finish(Response(handshake.status_code, bytes(handshake.body)))
        elif isinstance(adapter := self.upgrade(request), Response):
            self._finish(adapter)
        else:
            self.connection.write(handshake.serialize())
            self.connection.speak(adapter, unread=self._requests.http.trailing_data[0])
