"""A webhook's message: its id, its body and its signatures."""

import hashlib
import hmac
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from pydantic_core import to_json

from gameserver.protocol import MatchSummary, Milestone, sql


def delivery_of(milestone: Milestone, now: float) -> sql.Delivery:
    """Its id hides the position, whose gaps would tell of secret turns."""
    match, position = milestone.match.id, milestone.position
    ident = hashlib.sha256(f"{match} {position}".encode()).hexdigest()[:32]
    return sql.Delivery(position, f"msg_{ident}", match, milestone.seat, now)


def body_of(delivery: sql.Delivery, match: MatchSummary, subjects: Mapping[int, str]) -> bytes:
    players = [
        {
            "seat": seat.seat,
            "name": seat.name,
            "account": seat.account,
            "subject": None if seat.account is None else subjects.get(seat.account),
        }
        for seat in match.seats
    ]
    data: dict[str, object] = {"match": match.id, "game": match.game}
    if delivery.seat is not None:
        happened_at = delivery.queued_at
        data["player"] = players[delivery.seat]
    else:
        assert match.ended_at is not None
        happened_at = match.ended_at
        data |= {
            "players": players,
            "status": match.status,
            "outcome": match.outcome,
            "refereed": match.refereed,
            "started_at": _moment(match.started_at),
        }
    return to_json({"type": delivery.type, "timestamp": _moment(happened_at), "data": data})


def headers_of(ident: str, body: bytes, keys: Sequence[bytes], now: float) -> dict[str, str]:
    signed = f"{ident}.{int(now)}.".encode() + body
    signatures = (b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    return {
        "Content-Type": "application/json",
        "webhook-id": ident,
        "webhook-timestamp": str(int(now)),
        "webhook-signature": " ".join(f"v1,{each}" for each in signatures),
    }


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)
