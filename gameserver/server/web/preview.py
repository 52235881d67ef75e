"""The replay page of one file, served on loopback without a daemon."""

from functools import partial
from threading import Lock
from wsgiref.simple_server import WSGIServer

from gameserver.framework.wire.http import Request, Response
from gameserver.server.replays.checking import RuleBook
from gameserver.server.replays.record import Record
from gameserver.server.replays.service import ReplayService
from gameserver.server.web import images, loopback, pages, routes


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
    return loopback.server(partial(routes.dispatch, _Handlers(record, find_rules)), port)
