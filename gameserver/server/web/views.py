"""The viewer's pages, and what each is told of this daemon."""

from functools import partial
from urllib.parse import urlsplit

from msgspec import to_builtins

from gameserver.codecs.native import catalogue
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.storage import sql
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays import files
from gameserver.server.replays.colours import seat_colours
from gameserver.server.replays.service import FILE_PREFIX
from gameserver.server.web import api, pages
from gameserver.server.web.openings import pictured
from gameserver.server.web.replays import Replays

_HOW_TO_CONNECT = {
    "web": "Open it in a browser. Programs send JSON over a WebSocket at /ws.",
    "native": "Send JSON over a WebSocket at /ws, beginning with a hello.",
    "xmlbot": 'Send XML messages over TCP, beginning with <message type="hello">.',
    "superlab": "Give this host and port to a SuperLab client.",
    "gomokujson": "Point a Gomoku JSON client's WebSocket here, and log in.",
    "objectpackets": "Give this host and port to the Java platformer.",
}


async def match(site: HttpAdapter, request: Request, match: str) -> Response:
    stored = await api.read(site, request, partial(sql.find_match, match=match))
    if stored or match.startswith(FILE_PREFIX):
        return pages.page("match.html", match=match, titles=pages.titles(site.core.games))
    return pages.not_found("There is no such match.")


def front(site: HttpAdapter, request: Request) -> Response:
    listener, games = site.listener, site.core.games
    listeners = [
        {
            "protocol": each.plan.protocol.name,
            "game": each.plan.game,
            "url": (each is listener and _public_url(request)) or _as_reached(each.url, request),
            "how": _HOW_TO_CONNECT.get(each.plan.protocol.name, ""),
        }
        for each in listener.siblings
    ]
    return pages.page(
        "front.html",
        listeners=listeners,
        games=sorted(games),
        titles=pages.titles(games),
        watch_only=[name for name, rules in games.items() if rules.game.needs_own_client],
        piece=site.core.limits.message_bytes,
        max_file=files.MAX_BYTES,
    )


def room(site: HttpAdapter, request: Request, text: str) -> Response:
    number = api.room_number(text)
    return pages.not_found() if number is None else play(site, request, number)


def play(site: HttpAdapter, _: Request, number: int | None = None) -> Response:
    site.listener.shared(Replays).warm_up()
    games, chat_length = site.listener.shared(_games), site.core.limits.chat_length
    titles = pages.titles(site.core.games)
    return pages.page("room.html", room=number, games=games, titles=titles, chat_length=chat_length)


def _games(listener: Listener) -> dict[str, JsonObject]:
    """As `native` describes them, with what only the pages need."""
    games: dict[str, JsonObject] = {}
    for game in listener.shared(catalogue.games):
        rules = listener.core.games[game.name]
        games[game.name] = to_builtins(game) | {
            "colours": seat_colours(rules),
            "is_drawn": bool(rules.grid) or rules.game.drawing is not Game.drawing,
            "play_actions": [
                name
                for name, spec in rules.actions.items()
                if spec.is_for_play and not (rules.waits and name == ANSWER)
            ],
            "pictured": pictured(listener.plan.options[game.name]),
        }
    return games


def _public_url(request: Request) -> str | None:
    """The site's address, if a proxy has told it."""
    headers = request.headers
    if scheme := headers.get("x-forwarded-proto"):
        return f"{scheme}://{headers.get('host', '')}{headers.get('x-forwarded-prefix', '')}"
    return None


def _as_reached(url: str, request: Request) -> str:
    """A wildcard address is no use to a visitor, so give the host that this one came by."""
    parts, host = urlsplit(url), request.headers.get("host", "")
    if parts.hostname not in ("0.0.0.0", "::") or not host:
        return url
    name, _, port = host.rpartition(":")
    return f"{parts.scheme}://{name if port.isdecimal() else host}:{parts.port}"
