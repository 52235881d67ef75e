"""Adapters that answer HTTP/1.1 requests, and hand the connection on when one asks for WebSocket.

This is `h11` rather than `twisted.web`, whose upgrade hook is private and bodies unbounded.
Here a request is a message like any other, under the same limits and deadlines.
"""

import os
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field, replace
from email.utils import formatdate
from functools import partial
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
from gameserver.framework.wire.addresses import forwarded_client
from gameserver.framework.wire.codec import ProtocolError
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.output import PIECE
from gameserver.framework.wire.websocket import WebSocketAdapter

_MAX_HEAD = 16 * 1024
_ABSOLUTE_FORM = re.compile(r"\A(?i:https?|wss?)://([^/?]*)/?")
_BODILESS = (HTTPStatus.NO_CONTENT, HTTPStatus.NOT_MODIFIED)
_OTHER_CHARSET = re.compile(rb'charset\s*=(?!\s*"?utf-8"?\s*(;|\r|$|--))', re.IGNORECASE)
_URLENCODED = "application/x-www-form-urlencoded"


@frozen
class Request:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    """By lower-case name. Any `x-forwarded-` header is from a trusted proxy."""
    body: bytes
    source: str = ""
    """Whom its costs are charged to: see `Connection.source`."""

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
        self.part = range(os.fstat(file.fileno()).st_size)
        """The bytes that are sent."""

    def __len__(self) -> int:
        return len(self.part)

    def __iter__(self) -> Iterator[bytes]:
        for offset in self.part[::PIECE]:
            yield os.pread(self._file.fileno(), min(PIECE, self.part.stop - offset), offset)


class RequestError(ProtocolError):
    def __init__(self, status: int, why: str) -> None:
        super().__init__(why)
        self.status = status


class RequestDecoder:
    """`admit` may change or refuse the headers before the body is read, and gives the source."""

    def __init__(
        self, write: Callable[[bytes], None], admit: Callable[[dict[str, str]], str], max_body: int
    ) -> None:
        self.http = h11.Connection(h11.SERVER, max_incomplete_event_size=_MAX_HEAD)
        self.head: Request | None = None
        self.status = int(HTTPStatus.BAD_REQUEST)
        self._write = write
        self._admit = admit
        self._max_body = max_body
        self._body = bytearray()

    def feed(self, data: bytes) -> None:
        if data:
            self.http.receive_data(data)

    def next_message(self) -> Request | None:
        try:
            while (event := self.http.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
                if isinstance(event, h11.Request):
                    self._begin(event)
                elif isinstance(event, h11.Data):
                    self._body += event.data
                    self._check_size(len(self._body))
                elif self.head is not None:
                    body, self._body = bytes(self._body), bytearray()
                    return replace(self.head, body=body)
        except h11.RemoteProtocolError as error:
            self.status = error.error_status_hint
            # The error's own text would quote the request, and with it any token.
            raise ProtocolError("That is not a well-formed HTTP request.") from None
        except RequestError as error:
            self.status = error.status
            raise
        return None

    @property
    def buffered(self) -> int:
        return len(self.http.trailing_data[0]) + len(self._body)

    def _begin(self, event: h11.Request) -> None:
        headers: dict[str, str] = {}
        for raw_name, raw_value in event.headers:
            name, value = raw_name.decode(), raw_value.decode("latin-1")
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        target = event.target.decode(errors="replace")
        if absolute := _ABSOLUTE_FORM.match(target):  # RFC 9112, 3.2.2
            headers["host"], target = absolute[1], "/" + target[absolute.end() :]
        path, _, query = target.partition("?")
        method = event.method.decode()
        self.head = Request(method, unquote(path), dict(parse_qsl(query)), headers, b"")
        self.head = replace(self.head, source=self._admit(headers))
        if "content-length" in headers and "transfer-encoding" in headers:  # RFC 9112, 6.1
            raise RequestError(400, "Send Content-Length or Transfer-Encoding, but not both.")
        self._check_size(int(headers.get("content-length", 0)))
        if self.http.they_are_waiting_for_100_continue:
            self._write(self.http.send(h11.InformationalResponse(status_code=100, headers=[])))

    def _check_size(self, size: int) -> None:
        if size > self._max_body:
            raise RequestError(413, f"A request's body has {self._max_body:,} bytes at most.")


class HttpAdapter(Adapter[Request, Response]):
    @abstractmethod
    async def respond(self, request: Request) -> Response: ...

    @abstractmethod
    def upgrade(self, request: Request) -> WebSocketAdapter[Any, Any] | Response:
        """The adapter for a WebSocket that this request asks for, or the response that refuses."""

    def headers_for(self, request: Request) -> Mapping[str, str]:
        """Headers for whatever answers this request, even if that is a failure."""
        return {}

    def make_decoder(self) -> RequestDecoder:
        connection, limit = self.connection, self.core.limits.message_bytes
        self._requests = RequestDecoder(connection.write, partial(_admit, connection), limit)
        return self._requests

    def encode(self, message: Response) -> bytes:
        return b"".join(self._pieces(message))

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

    def _pieces(self, response: Response) -> Iterator[bytes]:
        http, head = self._requests.http, self._requests.head
        body, stream = response.body, response.stream
        headers = {
            "Date": formatdate(self.core.time.wall(), usegmt=True),
            "Content-Type": response.content_type,
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
            **(self.headers_for(head) if head else {}),
            **response.headers,
        }
        whole = body if stream is None else stream
        if isinstance(whole, bytes | FileStream) and response.status not in _BODILESS:
            headers["Content-Length"] = str(len(whole))
        reason = HTTPStatus(response.status).phrase
        start = h11.Response(status_code=response.status, headers=[*headers.items()], reason=reason)
        encoded = http.send(start)
        if stream is None:
            stream = (body[at : at + PIECE] for at in range(0, len(body), PIECE))
        for piece in () if head and head.method == "HEAD" else filter(None, stream):
            yield encoded + http.send(h11.Data(piece))
            encoded = b""
        yield encoded + http.send(h11.EndOfMessage())

    def _finish(self, response: Response) -> None:
        if self.connection.is_traced:
            self.connection.trace(">", response)
        self._send_next(self._pieces(response), len(response.body))

    def _send_next(self, pieces: Iterator[bytes], kept: int) -> None:
        http = self._requests.http
        if piece := next(pieces, None):
            self.connection.write(piece)
            self.connection.when_sent(partial(self._send_next, pieces, kept), kept)
        elif http.our_state is not h11.DONE or http.their_state is not h11.DONE:
            self.close()
        elif not self.connection.is_closing:
            http.start_next_cycle()
            self._requests.head = None
            # A proxy must be the one to close, or its next request could cross our closing.
            patience = self.core.limits.proxy_idle_time if self.connection.is_proxy else None
            self.connection.await_greeting(patience)

    def _open_websocket(self, request: Request) -> None:
        wanted = {
            name: value
            for name, value in request.headers.items()
            if value.isascii() and value.isprintable()
        }
        offer = http11.Request(request.path, Headers(wanted), method=request.method)
        handshake = ServerProtocol().accept(offer)
        if handshake.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            hints = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
            hints |= {"Allow": "GET"} if request.method != "GET" else {}
            self._finish(Response(handshake.status_code, bytes(handshake.body), headers=hints))
        elif isinstance(adapter := self.upgrade(request), Response):
            self._finish(adapter)
        else:
            self.connection.write(handshake.serialize())
            self.connection.speak(adapter, unread=self._requests.http.trailing_data[0])


def _admit(connection: Connection, headers: dict[str, str]) -> str:
    """A proxy may use one connection for many clients, so each request is charged anew."""
    listener, hops = connection.listener, headers.get("x-forwarded-for", "")
    if connection.is_proxy:
        client = forwarded_client(connection.host, hops, listener.plan.trusted_proxies)
        if not connection.charge_to(client):
            raise RequestError(429, f"{client} has too many connections.")
        if host := headers.get("x-forwarded-host"):
            headers["host"] = host.partition(",")[0]
        return connection.source
    if hops and (noted := listener.shared(_noted_proxies)) == set():
        noted.add(connection.host)
        connection.note(
            "It sent X-Forwarded-For, which is ignored. If it is your proxy, add it to"
            " trusted_proxies, so that the limits count each client."
        )
    for name in [each for each in headers if each.startswith("x-forwarded-")]:
        del headers[name]
    return connection.source


def _noted_proxies(_: Listener) -> set[str]:
    """Anyone can send the header, so the log has only the first who did."""
    return set()
