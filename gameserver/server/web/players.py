"""`/player?name=NAME`: an account's page, with its ratings and matches."""

from functools import partial

from gameserver.framework.storage import sql
from gameserver.framework.text import storable
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.observers.ratings import Standing
from gameserver.server.web import pages
from gameserver.server.web.api import read
from gameserver.server.web.leaderboard import let_ratings_catch_up


async def as_page(listener: Listener, request: Request) -> Response:
    name, games = storable(request.query.get("name", ""), 255), sorted(listener.core.games)
    await let_ratings_catch_up(listener.core)
    found = await read(listener, request, partial(_find, name=name, games=games))
    if found is None:
        return pages.not_found("There is no such player.")
    titles = pages.titles(listener.core.games)
    return pages.page("player.html", name=found[0], ratings=found[1], games=games, titles=titles)


def _find(
    db: sql.Connection, name: str, games: list[str]
) -> tuple[str, dict[str, Standing]] | None:
    if (found := sql.find_account(db, name)) is None:
        return None
    account = found[0]
    rows = ((game, row) for game in games for row in sql.standings_of(db, game, [account.id]))
    return account.name, {game: Standing(*row) for game, row in rows}
