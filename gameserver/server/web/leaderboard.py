"""`/leaderboard` and `/api/leaderboard`: each game's ratings."""

from cachetools import TTLCache
from pydantic import BaseModel, Field

from gameserver.framework.storage import sql
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.observers.ratings import Ledger, Standing
from gameserver.server.replays.service import problem
from gameserver.server.web import pages
from gameserver.server.web.api import MAX_PAGE, read

REBUILD_TIME = 600


class Page(BaseModel):
    limit: int = Field(default=100, ge=1, le=MAX_PAGE)
    offset: int = Field(default=0, ge=0, le=10**9)


class Ledgers:
    """Each is begun anew now and then, which drops the matches that have been deleted since."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        timer = listener.core.time.reactor.seconds
        self._ledgers = TTLCache[str, Ledger](len(listener.core.games), REBUILD_TIME, timer)

    async def standings(self, game: str) -> list[Standing]:
        return await read(self._listener, self._ledgers.setdefault(game, Ledger(game)).read)


async def as_json(listener: Listener, request: Request, game: str | None) -> Response:
    if game is None:
        return Response.json({"games": sorted(listener.core.games)})
    if game not in listener.core.games:
        return problem(404, "There is no such game.")
    return Response.json(await _board(listener, game, Page.model_validate(request.query)))


async def as_page(listener: Listener, request: Request, game: str | None) -> Response:
    games, page = sorted(listener.core.games), Page.model_validate(request.query)
    if game is None:
        latest = await listener.core.database.read(sql.list_matches, 1)
        game = next((each.game for each in latest if each.game in games), games[0])
    if game not in games:
        return pages.not_found("There is no such game.")
    board = await _board(listener, game, page)
    return pages.page("leaderboard.html", games=games, page=page, **board)


async def _board(listener: Listener, game: str, page: Page) -> JsonObject:
    standings = await listener.shared(Ledgers).standings(game)
    shown = standings[page.offset : page.offset + page.limit]
    players = [
        {"rank": rank, **vars(each), "played": each.played, "proven": each.proven}
        for rank, each in enumerate(shown, page.offset + 1)
    ]
    return {"game": game, "total": len(standings), "players": players}
