"""The rooms that wait for rules which can run them, and those that have yet to meet today's.

Suspensions are numbered in the order of their commits, so that each node can look at each once.
"""

from collections.abc import Collection
from typing import NamedTuple

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import StoredRoom
from gameserver.framework.storage.sql import rooms
from gameserver.framework.storage.sql.entries import read_batches
from gameserver.framework.storage.sql.rooms import NO_NODE
from gameserver.framework.storage.sql.rows import marks


class Suspension(NamedTuple):
    room: int
    number: int
    match: str | None
    game: str
    reason: str
    is_idle: bool
    """Whether it was in no node's memory when it was suspended."""
    state: str
    """Its room's."""


_SELECT = """
SELECT room, number, suspensions.match_id, game, reason, time_left IS NOT NULL, state
FROM suspensions JOIN rooms USING (room)
"""


def after(db: Connection, number: int, limit: int) -> list[Suspension]:
    query = f"{_SELECT} WHERE number > ? ORDER BY number LIMIT ?"
    return [Suspension(*row) for row in db.execute(query, [number, limit]).fetchall()]


def of_player(db: Connection, name: str, limit: int) -> list[Suspension]:
    """Newest first. `name` is a player's id or key."""
    held = "SELECT room FROM members WHERE player = ? OR key_digest = ?"
    query = f"{_SELECT} WHERE room IN ({held}) ORDER BY number DESC LIMIT ?"
    return [Suspension(*row) for row in db.execute(query, [name, name, limit]).fetchall()]


def stamp(db: Connection) -> tuple[int, int]:
    """The number of the newest, and how many there are."""
    ((last, count),) = db.execute("SELECT max(number), count(*) FROM suspensions").fetchall()
    return last or 0, count


def causes(db: Connection) -> dict[tuple[str, str], int]:
    """How many there are, by game and reason."""
    query = "SELECT game, reason, count(*) FROM suspensions GROUP BY game, reason"
    return {(game, reason): count for game, reason, count in db.execute(query).fetchall()}


def lift(db: Connection, suspension: Suspension, rules: str, now: float, node: int) -> None:
    """An idle room is idle again. Any other becomes this node's, which must then load it."""
    remove = "DELETE FROM suspensions WHERE number = ? RETURNING time_left"
    for (time_left,) in db.execute(remove, [suspension.number]).fetchall():
        if time_left is None:
            db.execute("UPDATE rooms SET node = ? WHERE room = ?", [node, suspension.room])
            return
        at = "(SELECT at FROM progress WHERE progress.match_id = rooms.match_id) / 1000.0"
        wake = f"UPDATE rooms SET node = ?, rules = ?, due = ?, began = ? - {at} WHERE room = ?"
        db.execute(wake, [NO_NODE, rules, now + time_left, now, suspension.room])


def explain(db: Connection, suspension: Suspension, reason: str) -> None:
    db.execute("UPDATE suspensions SET reason = ? WHERE number = ?", [reason, suspension.number])


def hold(db: Connection, room: int) -> tuple[str | None] | None:
    """Its match, if it is suspended. Nobody else can lift that until this has committed."""
    statement = "UPDATE suspensions SET room = room WHERE room = ? RETURNING match_id"
    return next(iter(db.execute(statement, [room]).fetchall()), None)


# Rooms that have yet to be judged


def unproven(db: Connection, proven: Collection[str], room: int, limit: int) -> list[int]:
    """Idle rooms after that one, whose last rules had none of these marks."""
    known = ["-", *proven]
    query = f"SELECT room FROM rooms WHERE node = {NO_NODE} AND room > ?"
    query += f" AND rules NOT IN ({marks(known)}) ORDER BY room LIMIT ?"
    return [number for (number,) in db.execute(query, [room, *known, limit]).fetchall()]


def prove(db: Connection, room: int, rules: str) -> None:
    db.execute(f"UPDATE rooms SET rules = ? WHERE room = ? AND node = {NO_NODE}", [rules, room])


def in_doubt(db: Connection, proven: Collection[str]) -> list[int]:
    """All rooms that are suspended or unproven. Those that were in memory come first."""
    known = ["-", *proven]
    is_new = f"rules NOT IN ({marks(known)})"
    queries: tuple[tuple[str, list[str]], ...] = (
        (f"SELECT room FROM rooms WHERE node >= 0 AND {is_new}", known),
        ("SELECT room FROM suspensions", []),
        (f"SELECT room FROM rooms WHERE node = {NO_NODE} AND {is_new}", known),
    )
    found = [room for each in queries for (room,) in db.execute(*each).fetchall()]
    return [*dict.fromkeys(found)]


def read_rooms(db: Connection, numbers: list[int]) -> list[StoredRoom | rooms.Unreadable]:
    """Without taking them up."""
    if not numbers:
        return []
    query = f"SELECT room, match_id, state FROM rooms WHERE room IN ({marks(numbers)})"
    rows, unfiled = sorted(db.execute(query, numbers).fetchall()), read_batches(db)
    return [rooms.load(db, room, match, state, unfiled) for room, match, state in rows]
