"""`/leaderboard`, `/api/leaderboard` and `/player`: the ratings, by game and by account."""

from contextlib import suppress
from functools import partial

from pydantic import BaseModel, Field
from twisted.internet import defer

from gameserver.framework.core import Core
from gameserver.framework.storage import sql
from gameserver.framework.text import storable
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.observers.ratings import Ratings, Standing, leaders
from gameserver.server.replays.service import problem
from gameserver.server.web import pages
from gameserver.server.web.api import MAX_PAGE, read

_PATIENCE = 0.25


class Page(BaseModel):
    limit: int = Field(default=100, ge=1, le=MAX_PAGE)
    offset: int = Field(default=0, ge=0, le=10**9)


async def as_json(site: HttpAdapter, request: Request, game: str | None = None) -> Response:
    if game is None:
        return Response.json({"games": sorted(site.core.games)})
    if game not in site.core.games:
        return problem(404, "There is no such game.")
    return Response.json(await _board(site, request, game))


async def as_page(site: HttpAdapter, request: Request, game: str | None = None) -> Response:
    games, page = sorted(site.core.games), Page.model_validate(request.query)
    if game is None:
        latest = await read(site, request, partial(sql.list_matches, limit=1))
        game = next((each.game for each in latest if each.game in games), games[0])
    if game not in games:
        return pages.not_found("There is no such game.")
    board = await _board(site, request, game)
    titles = pages.titles(site.core.games)
    return pages.page("leaderboard.html", games=games, titles=titles, page=page, **board)


async def player_page(site: HttpAdapter, request: Request) -> Response:
    name, games = storable(request.query.get("name", ""), 255), sorted(site.core.games)
    await _let_ratings_catch_up(site.core)
    found = await read(site, request, partial(_ratings_of, name=name, games=games))
    if found is None:
        return pages.not_found("There is no such player.")
    titles = pages.titles(site.core.games)
    return pages.page("player.html", name=found[0], ratings=found[1], games=games, titles=titles)


def _ratings_of(
    db: sql.Connection, name: str, games: list[str]
) -> tuple[str, dict[str, Standing]] | None:
    if (found := sql.find_account(db, name)) is None:
        return None
    account = found[0]
    rows = ((game, row) for game in games for row in sql.standings_of(db, game, [account.id]))
    return account.name, {game: Standing(*row) for game, row in rows}


async def _let_ratings_catch_up(core: Core) -> None:
    """So that a match that has just ended shows, unless the disk is slow."""
    with suppress(defer.TimeoutError):
        await core.observer(Ratings).catch_up().addTimeout(_PATIENCE, core.time.reactor)


async def _board(site: HttpAdapter, request: Request, game: str) -> JsonObject:
    core, page = site.core, Page.model_validate(request.query)
    await _let_ratings_catch_up(core)
    shown, total = await read(site, request, partial(leaders, game=game, **page.model_dump()))
    players = [
        {"rank": rank, **vars(each), "played": each.played, "proven": each.proven}
        for rank, each in enumerate(shown, page.offset + 1)
    ]
    return {"game": game, "total": total, "players": players}
