"""The handlers of the `web` listener's routes."""

from collections.abc import Coroutine
from inspect import isawaitable
from typing import Any

from pydantic import ValidationError
from twisted.internet.defer import Deferred

from gameserver.codecs.native.http import NativeHttp
from gameserver.framework.text import first_problem
from gameserver.framework.wire.http import Request, Response
from gameserver.observers.metrics import CONTENT_TYPE, Metrics
from gameserver.server.replays.service import problem
from gameserver.server.web import (
    admin,
    api,
    files,
    images,
    leaderboard,
    logins,
    pages,
    players,
    routes,
    views,
)
from gameserver.server.web.openings import Openings
from gameserver.server.web.opponents import Opponents
from gameserver.server.web.replays import Replays
from gameserver.server.web.settings import WebSettings


def _uncancelled(work: Coroutine[Any, Any, Response]) -> Deferred[Response]:
    """What the operator has asked for is not left half done if the operator hangs up."""
    result: Deferred[Response] = Deferred()
    Deferred.fromCoroutine(work).chainDeferred(result)
    return result


def _room_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 16 else None


class Site(NativeHttp):
    async def serve(self, request: Request) -> Response:
        if request.path.startswith("/admin/"):
            return await _uncancelled(admin.respond(self, request))
        if request.path == "/" and (index := self._own_file(request)):
            return index
        try:
            found = routes.dispatch(self, request)
            response: Response = await found if isawaitable(found) else found
        except ValidationError as error:  # of the request's query or body
            is_api = request.path.startswith("/api/")
            response = problem(400, first_problem(error)) if is_api else pages.bad_address()
        if response.status == 404 and (file := self._own_file(request)):
            return file
        return pages.based(response, request.path)

    def _own_file(self, request: Request) -> Response | None:
        settings = self.listener.plan.settings
        assert isinstance(settings, WebSettings)
        return files.respond(settings, request, private=self.core.data)

    def front_page(self, request: Request) -> Response:
        return views.front(self.listener, request)

    def play_page(self, _: Request) -> Response:
        return views.room(self.listener, None)

    def room_page(self, _: Request, number: str) -> Response:
        room = _room_number(number)
        return pages.not_found() if room is None else views.room(self.listener, room)

    def my_games_page(self, _: Request) -> Response:
        return pages.page("my_games.html", titles=pages.titles(self.core.games))

    def login_page(self, _: Request) -> Response:
        return logins.as_page(self.listener)

    async def player_page(self, request: Request) -> Response:
        return await players.as_page(self.listener, request)

    async def match_page(self, request: Request, match: str) -> Response:
        return await views.match(self.listener, request, match)

    async def leaderboard_page(self, request: Request, game: str | None = None) -> Response:
        return await leaderboard.as_page(self.listener, request, game)

    def static_file(self, _: Request, name: str) -> Response:
        return pages.static(name)

    def image(self, _: Request, game: str, name: str) -> Response:
        return images.respond(self.core.games.get(game), name)

    def health(self, _: Request) -> Response:
        for check in self.core.checks:
            if fault := check():
                return Response.json({"status": fault[0], "cause": fault[1]}, 503)
        return Response.json({"status": "ok"})

    def metrics(self, request: Request) -> Response:
        is_operator = admin.is_operator(self.core.data, request)
        text = self.core.observer(Metrics).render(self.listener.siblings, for_operator=is_operator)
        return Response(200, text, CONTENT_TYPE)

    def listeners(self, _: Request) -> Response:
        listeners = [
            {"protocol": each.plan.protocol.name, "url": each.url, "game": each.plan.game}
            for each in self.listener.siblings
        ]
        return Response.json({"listeners": listeners})

    def rooms(self, _: Request) -> Response:
        return api.list_rooms(self.core)

    async def last_match(self, request: Request, number: str) -> Response:
        return await api.last_match(self.listener, request, _room_number(number))

    def opening(self, request: Request, game: str) -> Response:
        return self.listener.shared(Openings).respond(request, game)

    async def log_in(self, request: Request) -> Response:
        return await logins.log_in(self.listener, request)

    async def log_out(self, request: Request) -> Response:
        return await logins.log_out(self.listener, request)

    async def matches(self, request: Request) -> Response:
        return await api.list_matches(self.listener, request)

    async def match(self, request: Request, match: str) -> Response:
        return await api.show_match(self.listener, request, match)

    async def replay(self, request: Request, match: str, part: str) -> Response:
        return await self.listener.shared(Replays).show(request, match, part)

    async def leaderboard(self, request: Request, game: str | None = None) -> Response:
        return await leaderboard.as_json(self.listener, request, game)

    async def upload(self, request: Request) -> Response:
        return await self.listener.shared(Replays).receive(request)

    def add_bot(self, request: Request) -> Response:
        return self.core.observer(Opponents).respond(request)

    def opponents(self, _: Request) -> Response:
        return self.core.observer(Opponents).listing()
