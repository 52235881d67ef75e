"""Routes the `web` listener's requests."""

from gameserver.codecs.native.door import NativeDoor
from gameserver.framework.wire.http import Request, Response
from gameserver.observers.metrics import CONTENT_TYPE, Metrics
from gameserver.observers.viewer import pages
from gameserver.web import admin, api, leaderboard, views
from gameserver.web.opponents import Opponents
from gameserver.web.projection import Projection


class Site(NativeDoor):
    async def respond(self, request: Request) -> Response:
        if request.path.startswith("/admin/"):
            return await admin.respond(self, request)
        route = request.path.strip("/").split("/")
        is_for_posting = route in (["api", "files"], ["api", "bots"])
        allowed = ("POST",) if is_for_posting else ("GET", "HEAD")
        if request.method not in allowed:
            refusal = {"error": f"Only {allowed[0]} is served here."}
            return Response.json(refusal, 405, {"Allow": ", ".join(allowed)})
        if is_for_posting and not self.trusts_origin(request):
            return api.problem(403, "That site is not among this listener's origins.")
        match route:
            case ["healthz"]:
                return self._health()
            case ["static", name]:
                return pages.static(name)
            case ["metrics"]:
                return Response(200, self._metrics(), CONTENT_TYPE)
            case ["api", "listeners"]:
                return self._listeners()
            case ["leaderboard", *_] | ["api", "leaderboard", *_]:
                return await leaderboard.respond(self, request)
            case ["api", "matches"]:
                return await api.list_matches(self.listener, request)
            case ["api", "matches", match]:
                return await api.show_match(self.listener, match)
            case ["api", "matches", _, _] | ["api", "files"]:
                return await self.listener.shared(Projection).ask(request)
            case ["api", "rooms"]:
                return api.list_rooms(self.core)
            case ["api", "bots"]:
                return self.listener.shared(Opponents).respond(request)
            case ["api", *_]:
                return await super().respond(request)
        return await views.respond(self.listener, route, request)

    def _metrics(self) -> bytes:
        return self.core.observer(Metrics).render(self.listener.switchboard.listeners)

    def _health(self) -> Response:
        for check in self.core.checks:
            if fault := check():
                return Response.json({"status": fault[0], "cause": fault[1]}, 503)
        return Response.json({"status": "ok"})

    def _listeners(self) -> Response:
        listeners = [
            {"protocol": each.plan.protocol.name, "url": each.url, "game": each.plan.game}
            for each in self.listener.switchboard.listeners
        ]
        return Response.json({"listeners": listeners})
