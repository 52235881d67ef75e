"""The HTTP side of a listener that speaks `native`: the schema, and the upgrade to a WebSocket."""

from functools import cache
from urllib.parse import urlsplit

from gameserver.codecs.native import codec, serialize
from gameserver.codecs.native.adapter import NativeAdapter
from gameserver.codecs.native.settings import NativeSettings
from gameserver.protocol import HttpAdapter, Request, Response

PATH = "/ws"


class NativeHttp(HttpAdapter):
    def upgrade(self, request: Request) -> NativeAdapter | Response:
        if request.path != PATH:
            return Response.json({"error": f"The WebSocket is at {PATH}."}, 404)
        if not self.trusts_origin(request):
            return Response.json({"error": "That site is not among this listener's origins."}, 403)
        return NativeAdapter(self.connection)

    async def respond(self, request: Request) -> Response:
        if request.path == "/api/schema":
            return self.protocol_schema(request)
        if request.path == "/api/games":
            return self.games(request)
        return Response.json({"error": "There is no such page."}, 404)

    def protocol_schema(self, _: Request) -> Response:
        return _schema()

    def games(self, _: Request) -> Response:
        games = [serialize.game(self.core.games[name]) for name in self.listener.plan.options]
        return Response.json({"games": games})

    def trusts_origin(self, request: Request) -> bool:
        """Only browsers send an origin. Any page could otherwise reach a daemon on loopback."""
        settings = self.listener.plan.settings
        assert isinstance(settings, NativeSettings)
        origin = request.headers.get("origin")
        if origin is None or {origin, "*"} & set(settings.origins):
            return True
        try:
            return urlsplit(origin).netloc == request.headers.get("host")
        except ValueError:
            return False


@cache
def _schema() -> Response:
    return Response.json(codec.schema())
