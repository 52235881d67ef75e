"""`/leaderboard` and `/api/leaderboard`: each game's ratings."""

from cachetools import TTLCache
from pydantic import BaseModel, Field, ValidationError

from gameserver.framework.storage import sql
from gameserver.framework.text import first_problem
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.observers.ratings import Ledger, Standing
from gameserver.observers.viewer import pages
from gameserver.web.api import MAX_PAGE, problem, read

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


async def respond(site: HttpAdapter, request: Request) -> Response:
    games = sorted(site.core.games)
    try:
        page = Page.model_validate(request.query)
    except ValidationError as error:
        return problem(400, first_problem(error))
    match request.path.strip("/").split("/"):
        case ["api", _]:
            return Response.json({"games": games})
        case ["api", _, game] if game in games:
            return Response.json(await _board(site, game, page))
        case ["api", *_]:
            return problem(404, "There is no such game.")
        case [_]:
            latest = await site.core.database.read(sql.list_matches, 1)
            game = next((each.game for each in latest if each.game in games), games[0])
        case [_, game] if game in games:
            pass
        case _:
            return pages.not_found("There is no such game.")
    return pages.page("leaderboard.html", games=games, page=page, **await _board(site, game, page))


async def _board(site: HttpAdapter, game: str, page: Page) -> JsonObject:
    standings = await site.listener.shared(Ledgers).standings(game)
    shown = standings[page.offset : page.offset + page.limit]
    players = [
        {"rank": rank, **vars(each), "played": each.played, "proven": each.proven}
        for rank, each in enumerate(shown, page.offset + 1)
    ]
    return {"game": game, "total": len(standings), "players": players}
