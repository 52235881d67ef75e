"""The short codes by which people find a room. The store keeps them unique across nodes."""

import secrets

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.rows import insert

LETTERS = "BCDFHJKMPQRSTWXZ"
"""No two look alike, and without vowels they spell no word."""
LENGTHS = range(4, 7)

_SPARSENESS = 5000
"""A code is as short as it can be, while a guess has no better chance than one in so many."""
_CLAIM_TIME = 600


def claim(db: Connection, now: float) -> str:
    """A free code. It is free again later, unless a room has been stored with it by then."""
    db.execute("DELETE FROM codes WHERE room IS NULL AND claimed_at < ?", [now - _CLAIM_TIME])
    most = len(LETTERS) ** LENGTHS[-2] // _SPARSENESS
    query = "SELECT count(*) FROM (SELECT 1 FROM codes LIMIT ?) AS some_codes"
    ((taken,),) = db.execute(query, [most]).fetchall()
    length = next(each for each in LENGTHS if len(LETTERS) ** each >= (taken + 1) * _SPARSENESS)
    statement = "INSERT INTO codes VALUES (?, NULL, ?) ON CONFLICT DO NOTHING RETURNING code"
    while True:
        code = "".join(secrets.choice(LETTERS) for _ in range(length))
        if db.execute(statement, [code, now]).fetchall():
            return code


def assign(db: Connection, rooms: dict[str, int]) -> None:
    rows = [(code, room, 0.0) for code, room in rooms.items()]
    insert(db, "codes", rows, "(code) DO UPDATE SET room = excluded.room WHERE codes.room IS NULL")


def state_under(db: Connection, code: str) -> str | None:
    """Of the room that has this code."""
    query = "SELECT state FROM codes JOIN rooms USING (room) WHERE code = ?"
    return next((state for (state,) in db.execute(query, [code]).fetchall()), None)
