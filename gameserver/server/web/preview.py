"""The replay page of one file, served on loopback without a daemon."""

from collections.abc import Callable, Iterable
from http import HTTPStatus
from socketserver import ThreadingMixIn
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from gameserver.framework.wire.http import Request, Response
from gameserver.server.replays.checking import RuleBook
from gameserver.server.replays.record import Record
from gameserver.server.replays.service import ReplayService
from gameserver.server.web import images, pages, routes

_OWN_NAMES = ("127.0.0.1", "localhost")  # any site could point another name here


class _Server(ThreadingMixIn, WSGIServer):
    """With threads, since browsers open connections that they leave idle."""

    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class _Handlers:
    def __init__(self, record: Record, find_rules: RuleBook) -> None:
        self._find_rules = find_rules
        self._service = ReplayService(find_rules)
        self._match = self._service.open(record)
        self._lock = Lock()

    def front_page(self, _: Request) -> Response:
        return pages.page("match.html", match=self._match, standalone=True)

    def static_file(self, _: Request, name: str) -> Response:
        return pages.static(name)

    def image(self, _: Request, game: str, name: str) -> Response:
        return images.respond(self._find_rules(game), name)

    def replay(self, request: Request, match: str, part: str) -> Response:
        with self._lock:
            return self._service.answer("show", match, part, request.query)


def server(record: Record, find_rules: RuleBook, port: int) -> WSGIServer:
    handlers = _Handlers(record, find_rules)

    def application(environ: dict[str, Any], start: Callable[..., object]) -> Iterable[bytes]:
        query = dict(parse_qsl(environ["QUERY_STRING"]))
        if environ.get("HTTP_HOST", "localhost").partition(":")[0] in _OWN_NAMES:
            response = routes.dispatch(
                handlers, Request("GET", environ["PATH_INFO"], query, {}, b"")
            )
        else:
            response = Response(403, b"Open this page as 127.0.0.1 or localhost.")
        headers = {"Content-Type": response.content_type, **response.headers}
        start(f"{response.status} {HTTPStatus(response.status).phrase}", [*headers.items()])
        return [response.body] if response.stream is None else iter(response.stream)

    return make_server("127.0.0.1", port, application, _Server, _Quiet)
