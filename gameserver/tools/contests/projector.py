"""The tournament's own pages: its progress and tables for a projector, and its lists of games."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from pydantic import BaseModel, Field
from twisted.internet.task import deferLater

from gameserver.framework.values import JsonObject
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.http import Request, Response
from gameserver.server.replays.service import problem
from gameserver.server.replays.verdicts import verdict
from gameserver.server.web import api, pages
from gameserver.server.web.site import Site
from gameserver.tools.contests import journal
from gameserver.tools.contests.entrants import Entrants
from gameserver.tools.contests.game import Game
from gameserver.tools.contests.scoreboard import Scoreboard
from gameserver.tools.contests.standings import Result
from gameserver.tools.contests.terms import Terms

_PAGE = 200
_CLOSED = "This replay opens when every game with the same deal is over."


class _GamesQuery(BaseModel):
    bot: str | None = None
    against: str | None = None
    offset: int = Field(default=0, ge=0)


class Projector:
    """What the pages show. The tournament keeps it up to date."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.scoreboard: Scoreboard | None = None
        self.games: dict[int, Game] = {}
        """Those that run, by room."""
        self.latest: Result | None = None
        self.is_over = False
        self._tables: JsonObject = {}

    def note(self, result: Result) -> None:
        """The latest game that has a replay is on show while none runs."""
        self.latest = result if result.match else self.latest

    def state(self, scoreboard: Scoreboard) -> JsonObject:
        if self._tables.get("played") != scoreboard.played:
            standings, crosstable = scoreboard.standings.tables()
            self._tables = {
                "played": scoreboard.played,
                "summary": scoreboard.summary(),
                "standings": standings,
                "crosstable": crosstable,
            }
        games, latest = self.games.values(), self.latest
        return {
            "game": self.terms.rules.name,
            "total": scoreboard.played + scoreboard.missing,
            "is_over": self.is_over,
            "live": [{"match": it.match, "title": str(it.pairing)} for it in games if it.match],
            "waiting": [str(each.pairing) for each in games if not each.match],
            "latest": latest and _describe(latest),
            **self._tables,
        }

    def games_page(self, scoreboard: Scoreboard, request: Request) -> Response:
        query = _GamesQuery.model_validate(request.query)
        names = [name for name in (query.bot, query.against) if name]
        found = [it for it in scoreboard.results() if set(names) <= set(it.pairing.names)]
        games = [
            (each, verdict(each.outcome, each.pairing.names) if each.match else "Nobody scored")
            for each in found[query.offset : query.offset + _PAGE]
        ]
        later = {**query.model_dump(exclude_none=True), "offset": query.offset + _PAGE}
        more = later if later["offset"] < len(found) else None
        return pages.page("tournament_games.html", names=names, games=games, more=more)


def _describe(result: Result) -> JsonObject:
    words = verdict(result.outcome, result.pairing.names)
    return {"match": result.match, "title": str(result.pairing), "verdict": words}


class TournamentSite(Site):
    """The usual site, with the standings in place of the leaderboard, and seats for entrants."""

    def __init__(self, connection: Connection, projector: Projector, entrants: Entrants) -> None:
        super().__init__(connection)
        self._projector, self._entrants = projector, entrants

    def upgrade(self, request: Request) -> Any:
        found = super().upgrade(request)
        if isinstance(found, Response):
            return found
        return self._entrants.adapter_for(type(found))(self.connection)

    def front_page(self, request: Request) -> Response:
        return self.tournament_page(request) if request.path == "/" else super().front_page(request)

    async def match_page(self, request: Request, match: str) -> Response:
        if await self._is_closed(request, match):
            return pages.page("tournament_closed.html", 403, message=_CLOSED)
        return await super().match_page(request, match)

    async def match(self, request: Request, match: str) -> Response:
        return await self._unless_closed(request, match, partial(super().match, request, match))

    async def replay(self, request: Request, match: str, part: str) -> Response:
        show = partial(super().replay, request, match, part)
        return await self._unless_closed(request, match, show)

    async def _unless_closed(
        self, request: Request, match: str, show: Callable[[], Awaitable[Response]]
    ) -> Response:
        """It asks afterwards too, since the match may end meanwhile."""
        if not await self._is_closed(request, match):
            response = await show()
            if not await self._is_closed(request, match):
                return response
        return problem(403, _CLOSED)

    async def _is_closed(self, request: Request, match: str) -> bool:
        seed = await api.read(self, request, partial(journal.seed_if_ended, match=match))
        return seed is not None and (await self._scoreboard()).is_deal_due(seed)

    def tournament_page(self, _: Request) -> Response:
        game, titles = self._projector.terms.rules.name, pages.titles(self.core.games)
        return pages.page("tournament.html", game=game, titles=titles)

    async def leaderboard_page(self, request: Request, game: str | None = None) -> Response:
        return self.tournament_page(request)

    async def leaderboard(self, request: Request, game: str | None = None) -> Response:
        if game != self._projector.terms.rules.name:
            return await super().leaderboard(request, game)
        head, *rows = self._projector.state(await self._scoreboard())["standings"]
        players = [dict(zip(head, row, strict=True)) for row in rows]
        return Response.json({"game": game, "total": len(players), "players": players})

    async def tournament(self, _: Request) -> Response:
        return Response.json(self._projector.state(await self._scoreboard()))

    async def tournament_games(self, request: Request) -> Response:
        return self._projector.games_page(await self._scoreboard(), request)

    async def _scoreboard(self) -> Scoreboard:
        while self._projector.scoreboard is None:  # the journal is being read
            await deferLater(self.core.time.reactor, 0.05)
        return self._projector.scoreboard
