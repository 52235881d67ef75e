"""Every address of the `web` listener. `gameserver replay --serve` serves a few of the same."""

from collections.abc import Callable
from typing import Any

from gameserver.framework.wire.http import Request, Response
from gameserver.server.replays.service import problem
from gameserver.server.web import pages

ROUTES = {
    "/": "GET front_page",
    "/matches": "GET front_page",
    "/play": "GET play_page",
    "/join": "GET join_page",
    "/games": "GET my_games_page",
    "/login": "GET login_page",
    "/player": "GET player_page",
    "/rooms/*": "GET room_page",
    "/matches/*": "GET match_page",
    "/leaderboard": "GET leaderboard_page",
    "/leaderboard/*": "GET leaderboard_page",
    "/static/*": "GET static_file",
    "/images/*/*": "GET image",
    "/healthz": "GET health",
    "/metrics": "GET metrics",
    "/api/schema": "GET protocol_schema",
    "/api/games": "GET games",
    "/api/games/*/opening": "GET opening",
    "/api/games/*/seating": "GET seating",
    "/api/listeners": "GET listeners",
    "/api/rooms": "GET rooms",
    "/api/rooms/*/last": "GET last_match",
    "/api/matches": "GET matches",
    "/api/matches/*": "GET match",
    "/api/matches/*/*": "GET replay",
    "/api/my-matches": "POST my_matches",
    "/api/leaderboard": "GET leaderboard",
    "/api/leaderboard/*": "GET leaderboard",
    "/api/login": "POST log_in",
    "/api/logout": "POST log_out",
    "/api/password": "POST change_password",
    "/api/files": "POST upload",
    "/api/qr": "POST qr_code",
    "/api/bots": "POST add_bot",
    "/api/opponents": "GET opponents",
    # Only a tournament serves these.
    "/tournament": "GET tournament_page",
    "/tournament/games": "GET tournament_games",
    "/api/tournament": "GET tournament",
}
"""The method, and the handler, which is given the request and the text of each `*`."""


def dispatch(handlers: object, request: Request) -> Any:
    """Call the method of `handlers` that serves this request, or give the refusal."""
    parts = request.path.strip("/").split("/")
    for path, route in ROUTES.items():
        method, name = route.split()
        values = _match(path.strip("/").split("/"), parts)
        handler: Callable[..., Any] | None = getattr(handlers, name, None)
        if values is None or handler is None:
            continue
        allowed = (method, "HEAD") if method == "GET" else (method,)
        if request.method not in allowed:
            refusal = {"error": f"Only {method} is served here."}
            return Response.json(refusal, 405, {"Allow": ", ".join(allowed)})
        return handler(request, *values)
    return problem(404, "There is no such page.") if parts[0] == "api" else pages.not_found()


def _match(pattern: list[str], parts: list[str]) -> list[str] | None:
    pairs = list(zip(pattern, parts, strict=False))
    if len(pattern) != len(parts) or any(wanted not in ("*", part) for wanted, part in pairs):
        return None
    return [part for wanted, part in pairs if wanted == "*"]
