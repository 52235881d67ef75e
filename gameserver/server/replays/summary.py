"""A stored match as `/api/matches` gives it."""

from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic_core import to_json

from gameserver.framework.rules.entries import Acted
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.values import JsonObject
from gameserver.server.replays.record import Record
from gameserver.server.replays.verdicts import verdict


def with_actions(match: MatchSummary, record: Record) -> Iterator[bytes]:
    """JSON, in pieces, since a real-time match can be long."""
    head = {**describe(match), "answered": match.answered if record.is_open else ()}
    yield to_json(head, inf_nan_mode="null")[:-1] + b',"actions":['
    comma = b""
    for entry in record.public().entries:
        if isinstance(entry, Acted):
            for action in entry.actions:
                told = {"seat": entry.seat, "action": action.name, "args": action.args}
                yield comma + to_json(told, inf_nan_mode="null")
                comma = b","
    yield b"]}"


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
        "suspended": match.suspended,
        "winner": None if winner is None else match.seats[winner].name,
        "winner_seat": winner,
        "results": outcome.results if outcome else (),
        "ranks": outcome.ranks if outcome else (),
        "scores": outcome and outcome.scores,
        "refereed": match.refereed,
        "reason": outcome and outcome.reason,
        "note": outcome and outcome.note,
        "verdict": verdict(outcome, [seat.name for seat in match.seats]),
        "started_at": _moment(match.started_at),
        "ended_at": match.ended_at and _moment(match.ended_at),
    }


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)
