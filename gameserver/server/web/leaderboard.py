"""`/leaderboard` and `/api/leaderboard`: each game's ratings."""

from contextlib import suppress
from functools import partial

from pydantic import BaseModel, Field
from twisted.internet import defer

from gameserver.framework.core import Core
from gameserver.framework.storage import sql
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.observers.ratings import Ratings, leaders
from gameserver.server.replays.service import problem
from gameserver.server.web import pages
from gameserver.server.web.api import MAX_PAGE, read

_PATIENCE = 0.25


class Page(BaseModel):
    limit: int = Field(default=100, ge=1, le=MAX_PAGE)
    offset: int = Field(default=0, ge=0, le=10**9)


async def as_json(listener: Listener, request: Request, game: str | None) -> Response:
    if game is None:
        return Response.json({"games": sorted(listener.core.games)})
    if game not in listener.core.games:
        return problem(404, "There is no such game.")
    return Response.json(await _board(listener, request, game))


async def as_page(listener: Listener, request: Request, game: str | None) -> Response:
    games, page = sorted(listener.core.games), Page.model_validate(request.query)
    if game is None:
        latest = await read(listener, request, partial(sql.list_matches, limit=1))
        game = next((each.game for each in latest if each.game in games), games[0])
    if game not in games:
        return pages.not_found("There is no such game.")
    board = await _board(listener, request, game)
    titles = pages.titles(listener.core.games)
    return pages.page("leaderboard.html", games=games, titles=titles, page=page, **board)


async def let_ratings_catch_up(core: Core) -> None:
    """So that a match that has just ended shows, unless the disk is slow."""
    with suppress(defer.TimeoutError):
        await core.observer(Ratings).catch_up().addTimeout(_PATIENCE, core.time.reactor)


async def _board(listener: Listener, request: Request, game: str) -> JsonObject:
    core, page = listener.core, Page.model_validate(request.query)
    await let_ratings_catch_up(core)
    shown, total = await read(listener, request, partial(leaders, game=game, **page.model_dump()))
    players = [
        {"rank": rank, **vars(each), "played": each.played, "proven": each.proven}
        for rank, each in enumerate(shown, page.offset + 1)
    ]
    return {"game": game, "total": total, "players": players}
