"""The HTTP side of the port: the login form, and the upgrade to a WebSocket (GJ-1, GJ-4, GJ-5)."""

import re

from gameserver.codecs.gomokujson.adapter import GomokuJsonAdapter
from gameserver.codecs.gomokujson.settings import GomokuJsonSettings
from gameserver.protocol import HttpAdapter, LoginError, Request, Response, Throttled

LOGIN_PATH = "/app/gobang/info.php"

_PROOF = re.compile("[0-9a-f]{32}")
_ANY_ORIGIN = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "*",
}


class LoginPage(HttpAdapter):
    def upgrade(self, request: Request) -> GomokuJsonAdapter | Response:
        if request.path == LOGIN_PATH:
            return Response(400, b"The WebSocket is on any other path.")
        return GomokuJsonAdapter(self.connection)

    async def respond(self, request: Request) -> Response:
        if request.path != LOGIN_PATH:
            return Response(404, f"Log in at {LOGIN_PATH}, then open a WebSocket here.".encode())
        if request.method == "OPTIONS":
            return Response(200, headers=_ANY_ORIGIN)
        if request.method != "POST":
            return Response(405, b"Log in with a POST.", headers={"Allow": "POST, OPTIONS"})
        try:
            return _reply(200, type="ok", uuid=await self._log_in(request))
        except LoginError as error:
            return _reply(
                429 if isinstance(error, Throttled) else 200, type="error", msg=str(error)
            )

    async def _log_in(self, request: Request) -> str:
        try:
            form = request.form()
        except ValueError:
            raise LoginError("The body is not a form in UTF-8.") from None
        proof = form.get("pass", "").lower()
        if form.get("type") != "login":
            raise LoginError("The form needs type=login.")
        if not _PROOF.fullmatch(proof):
            raise LoginError("pass must be md5(md5(password)), as 32 hex digits.")
        settings = self.listener.plan.settings
        assert isinstance(settings, GomokuJsonSettings)
        may_register = settings.registration == "open"
        name, source = form.get("user", ""), self.connection.source
        _, token = await self.core.accounts.log_in(name, proof, may_register, source)
        return token


def _reply(status: int, **fields: str) -> Response:
    return Response.json({"action": "login", **fields}, status, _ANY_ORIGIN)
