"""Routes the `web` listener's requests."""

from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.web import api


class Site(HttpAdapter):
    async def respond(self, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            return Response(405, b"Only GET is served here.", headers={"Allow": "GET, HEAD"})
        match request.path.strip("/").split("/"):
            case ["healthz"]:
                return self._health()
            case ["api", "listeners"]:
                return self._listeners()
            case ["api", "matches"]:
                return await api.list_matches(self.core, request)
            case ["api", "matches", match]:
                return await api.show_match(self.core, match)
        return api.problem(404, "There is no such page.")

    def upgrade(self, request: Request) -> Response:
        return api.problem(404, "There is no WebSocket here.")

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
