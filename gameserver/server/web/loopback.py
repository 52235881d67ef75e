"""A web server for a tool's own page, which no other machine and no other site can reach."""

from collections.abc import Callable, Iterable
from http import HTTPStatus
from socketserver import ThreadingMixIn
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from gameserver.framework.wire.http import Request, Response

_OWN_NAMES = ("127.0.0.1", "localhost")  # any site could point another name here
_FOREIGN = Response(403, b"Open this page as 127.0.0.1 or localhost.")


class _Server(ThreadingMixIn, WSGIServer):
    """With threads, since browsers open connections that they leave idle."""

    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def server(respond: Callable[[Request], Response], port: int) -> WSGIServer:
    """Any thread may call `respond`. Its requests have no headers."""

    def application(environ: dict[str, Any], start: Callable[..., object]) -> Iterable[bytes]:
        request = _read(environ)
        response = respond(request) if _is_own_page(environ) else _FOREIGN
        headers = {"Content-Type": response.content_type, "Cache-Control": "no-store"}
        status = f"{response.status} {HTTPStatus(response.status).phrase}"
        start(status, [*{**headers, **response.headers}.items()])
        return [response.body] if response.stream is None else iter(response.stream)

    return make_server("127.0.0.1", port, application, _Server, _Quiet)


def _is_own_page(environ: dict[str, Any]) -> bool:
    host, origin = environ.get("HTTP_HOST", "localhost"), environ.get("HTTP_ORIGIN")
    return host.partition(":")[0] in _OWN_NAMES and origin in (None, f"http://{host}")


def _read(environ: dict[str, Any]) -> Request:
    path = environ["PATH_INFO"].encode("latin-1").decode(errors="replace")  # as WSGI gives it
    length = environ["CONTENT_LENGTH"]
    body = environ["wsgi.input"].read(int(length)) if length.isdecimal() else b""
    query = dict(parse_qsl(environ["QUERY_STRING"]))
    return Request(environ["REQUEST_METHOD"], path, query, {}, body)
