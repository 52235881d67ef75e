"""The HTTP side of a listener that speaks `native`: who may ask, the schema, and the WebSocket."""

import re
import socket
from collections.abc import Mapping
from functools import cache

from msgspec import to_builtins

from gameserver.codecs.native import catalogue, codec
from gameserver.codecs.native.adapter import NativeAdapter
from gameserver.codecs.native.codec import PATH
from gameserver.codecs.native.settings import NativeSettings, name_of, origin_of
from gameserver.protocol import HttpAdapter, Request, Response

_NOT_IN_PUBLIC_DNS = re.compile(r"[^.]*|[\d.]+|.*\.localhost")
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Max-Age": "600",
}


class NativeHttp(HttpAdapter):
    def upgrade(self, request: Request) -> NativeAdapter | Response:
        if request.path != PATH:
            return Response.json({"error": f"The WebSocket is at {PATH}."}, 404)
        refusal = self._check_host(request) or self._check_origin(request)
        return refusal or NativeAdapter(self.connection)

    async def respond(self, request: Request) -> Response:
        if refusal := self._check_host(request):
            return refusal
        if request.method not in ("GET", "HEAD") and (refusal := self._check_origin(request)):
            return refusal
        if request.method == "OPTIONS":
            return Response(204, headers=_PREFLIGHT)
        if request.path == PATH:
            why = "This is a WebSocket. A proxy must pass on the Upgrade and Connection headers."
            self.connection.note(f"It asked for {PATH} without an upgrade. {why}")
            return Response.json(
                {"error": why}, 426, {"Upgrade": "websocket", "Connection": "Upgrade"}
            )
        return await self.serve(request)

    def headers_for(self, request: Request) -> Mapping[str, str]:
        origin = request.headers.get("origin", "")
        if "*" in self._settings.origins:
            return {"Access-Control-Allow-Origin": "*"}
        allowed = (
            {"Access-Control-Allow-Origin": origin} if origin in self._settings.origins else {}
        )
        return {"Vary": "Origin", **allowed}

    async def serve(self, request: Request) -> Response:
        """Answer a request that is allowed."""
        if request.path == "/api/schema":
            return self.protocol_schema(request)
        if request.path == "/api/games":
            return self.games(request)
        return Response.json({"error": "There is no such page."}, 404)

    def protocol_schema(self, _: Request) -> Response:
        return _schema()

    def games(self, _: Request) -> Response:
        return Response.json({"games": to_builtins(self.listener.shared(catalogue.games))})

    @property
    def _settings(self) -> NativeSettings:
        settings = self.listener.plan.settings
        assert isinstance(settings, NativeSettings)
        return settings

    def _check_host(self, request: Request) -> Response | None:
        """By pointing its own name at 127.0.0.1, any site could reach a daemon on loopback."""
        if self.connection.is_proxy or not (self.connection.is_local or self._settings.hosts):
            return None
        try:
            name = name_of(request.headers.get("host") or "localhost")
        except ValueError:
            return Response.json({"error": "The Host header is malformed."}, 400)
        known = (*self._settings.hosts, socket.gethostname().lower())
        if name in known or _NOT_IN_PUBLIC_DNS.fullmatch(name):
            return None
        return self._forbid(f"The name {name} is not among this listener's hosts.")

    def _check_origin(self, request: Request) -> Response | None:
        """Only browsers send an origin. Any page could otherwise reach a daemon on loopback."""
        origin = request.headers.get("origin")
        if (
            origin is None
            or {origin, "*"} & set(self._settings.origins)
            or _is_own(origin, request)
        ):
            return None
        return self._forbid(f"The site {origin[:200]} is not among this listener's origins.")

    def _forbid(self, why: str) -> Response:
        self.connection.note(
            f"{why} Add it there to allow it. If a proxy is in front, add that to trusted_proxies"
            " instead, and have it send X-Forwarded-Host."
        )
        return Response.json({"error": why}, 403)


def _is_own(origin: str, request: Request) -> bool:
    """Unless a proxy says that the site is secure, either scheme may be the one in use."""
    is_secure = origin.startswith("https:") or request.headers.get("x-forwarded-proto") == "https"
    own = f"{'https' if is_secure else 'http'}://{request.headers.get('host', '')}"
    try:
        return origin_of(origin) == origin_of(own)
    except ValueError:
        return False


@cache
def _schema() -> Response:
    return Response.json(codec.schema())
