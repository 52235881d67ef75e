"""`/api/matches`: the stored matches, as JSON."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field, ValidationError

from gameserver.framework.core import Core
from gameserver.framework.rules.entries import Acted, standing, visible_line
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.text import first_problem
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.http import Request, Response

MAX_PAGE = 1000


class Page(BaseModel):
    limit: int = Field(default=50, ge=1, le=MAX_PAGE)
    before: str | None = Field(default=None, pattern="^[0-9a-v]{16}$")


def problem(status: int, message: str) -> Response:
    return Response.json({"error": message}, status)


async def list_matches(core: Core, request: Request) -> Response:
    try:
        page = Page.model_validate(request.query)
    except ValidationError as error:
        return problem(400, first_problem(error))
    matches = await core.database.read(sql.list_matches, page.limit, page.before)
    return Response.json({"matches": [describe(each) for each in matches]})


async def show_match(core: Core, match: str) -> Response:
    return await core.database.read(_match_response, match)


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
