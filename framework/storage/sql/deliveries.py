"""The webhooks' messages that are not yet delivered, and what each receiver has asked of us."""

from collections.abc import Sequence
from typing import NamedTuple

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.rows import chunks, insert, marks


class Delivery(NamedTuple):
    """Its body is made when it is sent, so that no name is kept here. Times are since 1970."""

    position: int
    id: str
    match: str
    seat: int | None
    """Whose turn began, or None for the match's end."""
    queued_at: float
    is_stale: int = 0
    """1 once a later turn has begun."""
    attempts: int = 0
    due: float = 0
    error: str = ""

    @property
    def type(self) -> str:
        return "match.ended" if self.seat is None else "turn.began"


class Receiver(NamedTuple):
    paused_until: float = 0
    gone: str = ""
    """The digest of a URL that has answered 410."""


class Backlog(NamedTuple):
    waiting: int = 0
    oldest: float | None = None


_COLUMNS = "position, id, match_id, seat, queued_at, is_stale, attempts, due, error"


def add(db: Connection, webhook: str, deliveries: Sequence[Delivery]) -> None:
    """Each turn makes the earlier turns of its match stale.

    A turn of several seats has a milestone for each, in one commit and in the seats' order. So
    an earlier one can be of the same turn only if it has a lower seat, and this one was in the
    store when that was queued.
    """
    ((newest,),) = db.execute("SELECT max(position) FROM milestones").fetchall()
    for each in deliveries:
        if each.seat is not None:
            db.execute(
                "UPDATE deliveries SET is_stale = 1 WHERE webhook = ? AND match_id = ?"
                " AND is_stale = 0 AND (seat >= ? OR (seat IS NOT NULL AND newest < ?))",
                [webhook, each.match, each.seat, each.position],
            )
        insert(db, f"deliveries (webhook, newest, {_COLUMNS})", [(webhook, newest or 0, *each)])


def due(db: Connection, webhook: str, now: float, limit: int) -> list[Delivery]:
    """New ones come first, in their order."""
    return _select(db, "webhook = ? AND due <= ? ORDER BY due, position", [webhook, now], limit)


def oldest(db: Connection, webhook: str, limit: int) -> list[Delivery]:
    return _select(db, "webhook = ? ORDER BY position", [webhook], limit)


def _select(db: Connection, condition: str, values: list[object], limit: int) -> list[Delivery]:
    query = f"SELECT {_COLUMNS} FROM deliveries WHERE {condition} LIMIT ?"
    return [Delivery(*row) for row in db.execute(query, [*values, limit]).fetchall()]


def backlogs(db: Connection) -> dict[str, Backlog]:
    query = "SELECT webhook, count(*), min(queued_at) FROM deliveries GROUP BY webhook"
    return {name: Backlog(*rest) for name, *rest in db.execute(query).fetchall()}


def remove(db: Connection, webhook: str, positions: Sequence[int]) -> None:
    for some in chunks(positions):
        statement = f"DELETE FROM deliveries WHERE webhook = ? AND position IN ({marks(some)})"
        db.execute(statement, [webhook, *some])


def put_off(db: Connection, webhook: str, position: int, until: float, error: str) -> None:
    db.execute(
        "UPDATE deliveries SET attempts = attempts + 1, due = ?, error = ?"
        " WHERE webhook = ? AND position = ?",
        [until, error, webhook, position],
    )


def receiver(db: Connection, webhook: str) -> Receiver:
    rows = db.execute("SELECT paused_until, gone FROM receivers WHERE webhook = ?", [webhook])
    return next((Receiver(*row) for row in rows.fetchall()), Receiver())


def set_receiver(db: Connection, webhook: str, state: Receiver) -> None:
    update = "(webhook) DO UPDATE SET paused_until = excluded.paused_until, gone = excluded.gone"
    insert(db, "receivers", [(webhook, *state)], update)


def retry(db: Connection, webhook: str, now: float) -> int:
    """End its pause, make all of its messages due, and say how many there are."""
    set_receiver(db, webhook, Receiver(paused_until=now))
    db.execute("UPDATE deliveries SET due = 0 WHERE webhook = ? AND due > 0", [webhook])
    return backlogs(db).get(webhook, Backlog()).waiting


def discard(db: Connection, webhook: str, ident: str | None) -> int:
    """Delete that message, or with None all of them, and say how many there were."""
    statement = "DELETE FROM deliveries WHERE webhook = ? AND id = coalesce(?, id) RETURNING 1"
    return len(db.execute(statement, [webhook, ident]).fetchall())
