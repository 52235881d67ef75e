"""`/api/matches` and `/api/rooms`: the stored matches and the open rooms, as JSON."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from heapq import nlargest
from typing import TypeVar

from pydantic import BaseModel, Field

from gameserver.codecs.native import serialize
from gameserver.framework.core import Core
from gameserver.framework.rules.entries import Acted, standing, visible_line
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays.service import problem

T = TypeVar("T")

MAX_ROOMS = 100
MAX_PAGE = 1000


class Page(BaseModel):
    limit: int = Field(default=50, ge=1, le=MAX_PAGE)
    before: str | None = Field(default=None, pattern="^([0-9a-v]{16}){1,2}$")
    player: str | None = None
    game: str | None = None
    over: bool = False


async def read(listener: Listener, request: Request, query: Callable[[Connection], T]) -> T:
    """Visitors take turns at one reader, which leaves the others for logins and observers."""
    core = listener.core
    found: T = await core.queries.run(request.source, partial(core.database.read, query))
    return found


def list_rooms(core: Core) -> Response:
    rooms = core.directory.rooms
    newest = [serialize.room(rooms[number]) for number in nlargest(MAX_ROOMS, rooms)]
    announcement = core.announcement
    return Response.json({"rooms": newest, "count": len(rooms), "announcement": announcement})


async def list_matches(listener: Listener, request: Request) -> Response:
    page = Page.model_validate(request.query)
    matches = await read(listener, request, partial(sql.list_matches, **page.model_dump()))
    return Response.json({"matches": [describe(each) for each in matches]})


async def show_match(listener: Listener, request: Request, match: str) -> Response:
    return await read(listener, request, partial(_match_response, match=match))


def _match_response(db: Connection, match: str) -> Response:
    """All of it runs in a reader's thread, since a real-time match can be long."""
    stored = sql.load_match(db, match)
    if stored is None:
        return problem(404, "There is no such match.")
    is_running = stored.summary.outcome is None
    line = visible_line(stored.entries, None) if is_running else standing(stored.entries)
    actions = [
        {"seat": entry.seat, "action": action.name, "args": action.args}
        for entry in line
        if isinstance(entry, Acted)
        for action in entry.actions
    ]
    return Response.json({**describe(stored.summary), "actions": actions})


def describe(match: MatchSummary) -> JsonObject:
    outcome = match.outcome
    winner = outcome.winner if outcome else None
    return {
        "id": match.id,
        "game": match.game,
        "rules_version": match.rules_version,
        "players": [seat.name for seat in match.seats],
        "protocols": [seat.protocol for seat in match.seats],
        "guests": [seat.account is None for seat in match.seats],
        "status": match.status,
        "winner": None if winner is None else match.seats[winner].name,
        "winner_seat": winner,
        "scores": outcome and outcome.scores,
        "refereed": match.refereed,
        "reason": outcome and outcome.reason,
        "note": outcome and outcome.note,
        "started_at": _moment(match.started_at),
        "ended_at": match.ended_at and _moment(match.ended_at),
    }


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)
