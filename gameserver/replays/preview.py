"""The replay page of one file, served on loopback without a daemon."""

from collections.abc import Callable, Iterable
from http import HTTPStatus
from socketserver import ThreadingMixIn
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from gameserver.framework.wire.http import Request, Response
from gameserver.observers.viewer import pages
from gameserver.observers.viewer.record import Record
from gameserver.replays.checking import RuleBook
from gameserver.replays.projector import Projector


class _Server(ThreadingMixIn, WSGIServer):
    """With threads, since browsers open connections that they leave idle."""

    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def server(record: Record, find_rules: RuleBook, port: int) -> WSGIServer:
    projector, lock = Projector(find_rules), Lock()
    match = projector.open(record)

    def respond(request: Request) -> Response:
        match request.path.strip("/").split("/"):
            case [""]:
                return pages.page("match.html", match=match, standalone=True)
            case ["static", name]:
                return pages.static(name)
            case ["api", "matches", _, _]:
                with lock:
                    return projector.respond(request)
        return pages.not_found()

    def application(environ: dict[str, Any], start: Callable[..., object]) -> Iterable[bytes]:
        query = dict(parse_qsl(environ["QUERY_STRING"]))
        response = respond(Request("GET", environ["PATH_INFO"], query, {}, b""))
        headers = {"Content-Type": response.content_type, **response.headers}
        start(f"{response.status} {HTTPStatus(response.status).phrase}", [*headers.items()])
        return [response.body]

    return make_server("127.0.0.1", port, application, _Server, _Quiet)
