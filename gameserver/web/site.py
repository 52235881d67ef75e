"""Routes the `web` listener's requests."""

from gameserver.codecs.native.door import NativeDoor
from gameserver.framework.wire.http import Request, Response
from gameserver.observers.metrics import CONTENT_TYPE, Metrics
from gameserver.observers.viewer import pages
from gameserver.web import admin, api, leaderboard


class Site(NativeDoor):
    async def respond(self, request: Request) -> Response:
        if request.path.startswith("/admin/"):
            return await admin.respond(self, request)
        if request.method not in ("GET", "HEAD"):
            return Response(405, b"Only GET is served here.", headers={"Allow": "GET, HEAD"})
        match request.path.strip("/").split("/"):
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
                return await api.list_matches(self.core, request)
            case ["api", "matches", match]:
                return await api.show_match(self.core, match)
        return await super().respond(request)

    def _metrics(self) -> bytes:
        return self.core.observer(Metrics).render(self.listener.switchboard.listeners)

    def _health(self) -> Response:
        if fault := self.core.journal.fault:
            return Response.json({"status": "cannot store", "cause": fault}, 503)
        return Response.json({"status": "ok"})

    def _listeners(self) -> Response:
        listeners = [
            {"protocol": each.plan.protocol.name, "url": each.url, "game": each.plan.game}
            for each in self.listener.switchboard.listeners
        ]
        return Response.json({"listeners": listeners})
