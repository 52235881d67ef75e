"""Posts the journal's milestones to a URL, signed as Standard Webhooks specifies."""

import hashlib
import hmac
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from pydantic_core import to_json

from gameserver.protocol import (
    Core,
    Envelope,
    Fetcher,
    JournalObserver,
    JsonObject,
    Milestone,
    WebhookTable,
    sql,
)

_TYPES = {"ended": "match.ended", "turn": "turn.began"}


class Webhooks:
    """Starts a `Webhook` for each table of the configuration."""

    hears = ()

    def __init__(self, core: Core) -> None:
        for table in core.webhooks:
            Webhook(core, table)

    def __call__(self, envelope: Envelope) -> None:
        """They read the journal instead."""


class Webhook(JournalObserver):
    """Each receiver has its own place in the journal, so none waits for another."""

    batch = 20

    def __init__(self, core: Core, table: WebhookTable) -> None:
        self.name = f"webhook {table.label}"
        super().__init__(core)
        self._url = str(table.url)
        self._key = table.key
        self._types = table.events
        self._fetcher = Fetcher(core.time.reactor)
        self._delivered = 0
        """So that a failure does not repeat the part of a batch that came before it."""

    async def handle(self, milestones: Sequence[Milestone]) -> None:
        for milestone in filter(self._is_due, milestones):
            accounts = [seat.account for seat in milestone.match.seats if seat.account is not None]
            subjects = await self.core.database.read(sql.subjects_of, accounts)
            await self._post(_id_of(milestone), to_json(_message(milestone, subjects)))
            self._delivered = milestone.position

    def _is_due(self, milestone: Milestone) -> bool:
        is_stale = milestone.kind == "turn" and milestone.match.outcome is not None
        is_wanted = _TYPES.get(milestone.kind) in self._types
        return is_wanted and not is_stale and milestone.position > self._delivered

    async def _post(self, ident: str, body: bytes) -> None:
        now = int(self.core.time.wall())
        signature = hmac.digest(self._key, f"{ident}.{now}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": ident,
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        await self._fetcher.post(self._url, headers, body)


def _id_of(milestone: Milestone) -> str:
    """The same for each attempt. It hides the position, whose gaps would tell of secret turns."""
    source = f"{milestone.match.id} {milestone.position}"
    return f"msg_{hashlib.sha256(source.encode()).hexdigest()[:32]}"


def _message(milestone: Milestone, subjects: Mapping[int, str]) -> JsonObject:
    match, kind = milestone.match, _TYPES[milestone.kind]
    players = [
        {
            "seat": seat.seat,
            "name": seat.name,
            "account": seat.account,
            "subject": None if seat.account is None else subjects.get(seat.account),
        }
        for seat in match.seats
    ]
    data = {"match": match.id, "game": match.game}
    if milestone.seat is not None:
        return {"type": kind, "data": {**data, "player": players[milestone.seat]}}
    assert match.ended_at is not None
    result = {
        "players": players,
        "status": match.status,
        "outcome": match.outcome,
        "refereed": match.refereed,
        "started_at": _moment(match.started_at),
    }
    return {"type": kind, "timestamp": _moment(match.ended_at), "data": data | result}


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)
