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
    bots,
    files,
    images,
    logins,
    pages,
    qr_codes,
    ratings,
    routes,
    views,
)
from gameserver.server.web.openings import Openings
from gameserver.server.web.replays import Replays
from gameserver.server.web.seatings import Seatings
from gameserver.server.web.settings import WebSettings


def _uncancelled(work: Coroutine[Any, Any, Response]) -> Deferred[Response]:
    """What the operator has asked for is not left half done if the operator hangs up."""
    result: Deferred[Response] = Deferred()
    Deferred.fromCoroutine(work).chainDeferred(result)
    return result


class Site(NativeHttp):
    front_page = views.front
    play_page = views.play
    join_page = views.play
    room_page = views.room
    match_page = views.match
    login_page = logins.as_page
    log_in = logins.log_in
    log_out = logins.log_out
    change_password = logins.change_password
    player_page = ratings.player_page
    leaderboard_page = ratings.as_page
    leaderboard = ratings.as_json
    rooms = api.list_rooms
    last_match = api.last_match
    matches = api.list_matches
    my_matches = api.list_own_matches
    match = api.show_match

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

    def my_games_page(self, _: Request) -> Response:
        return pages.page("my_games.html", titles=pages.titles(self.core.games))

    def static_file(self, _: Request, name: str) -> Response:
        return pages.static(name)

    def image(self, _: Request, game: str, name: str) -> Response:
        return images.respond(self.core.games.get(game), name)

    def health(self, _: Request) -> Response:
        for check in self.core.checks:
            if fault := check():
                return Response.json({"status": fault[0], "cause": fault[1]}, 503)
        return Response.json({"status": "ok"})

    async def metrics(self, request: Request) -> Response:
        is_operator = admin.is_operator(self.core, request)
        metrics = self.core.observer(Metrics)
        text = await metrics.render(self.listener.siblings, for_operator=is_operator)
        return Response(200, text, CONTENT_TYPE)

    def listeners(self, _: Request) -> Response:
        listeners = [
            {"protocol": each.plan.protocol.name, "url": each.url, "game": each.plan.game}
            for each in self.listener.siblings
        ]
        return Response.json({"listeners": listeners})

    def opening(self, request: Request, game: str) -> Response:
        return self.listener.shared(Openings).respond(request, game)

    def seating(self, request: Request, game: str) -> Response:
        return self.listener.shared(Seatings).respond(request, game)

    def qr_code(self, request: Request) -> Response:
        return qr_codes.respond(request)

    async def replay(self, request: Request, match: str, part: str) -> Response:
        if part == "summary":
            return await api.show_summary(self, request, match)
        return await self.listener.shared(Replays).show(request, match, part)

    async def upload(self, request: Request) -> Response:
        return await self.listener.shared(Replays).receive(request)

    def add_bot(self, request: Request) -> Response:
        return bots.call_bot(self.core, request)

    def opponents(self, _: Request) -> Response:
        return bots.list_opponents(self.core)
