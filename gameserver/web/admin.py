"""The `web` listener's `/admin` routes."""

from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.web.api import problem


async def respond(site: HttpAdapter, request: Request) -> Response:
    return problem(404, "There is no such page.")
