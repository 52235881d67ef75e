"""Rooms that outlive the daemon's memory: those that wait, and those whose slow match is idle."""

from collections.abc import Iterable
from typing import NamedTuple

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    RoomRecord,
    RoomsNumbered,
    RoomTerms,
    RoomUnloaded,
)
from gameserver.framework.storage.sql.rows import delete, insert

NO_NODE = -1
"""Has an idle match."""
MAX_LISTED = 1000

_NEWER_STATE = "(room) DO UPDATE SET node = excluded.node, state = excluded.state"
_SET_HIGHEST = """
INSERT INTO counters VALUES ('rooms', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value
"""


class IdleRoom(NamedTuple):
    terms: RoomTerms
    match: str
    players: list[str]


def update(db: Connection, records: Iterable[RoomRecord], node: int) -> None:
    states: dict[int, str | None] = {}
    for r in records:
        if isinstance(r, RoomsNumbered):
            db.execute(_SET_HIGHEST, [r.highest])
        elif isinstance(r, RoomUnloaded):
            insert(db, "idle_rooms", [(r.room, r.match, r.began, r.due, r.opener)])
            seats = [(r.room, s.seat, s.player, s.key, int(s.is_on_turn)) for s in r.seats]
            insert(db, "idle_seats", seats)
            db.execute("UPDATE progress SET node = ? WHERE match_id = ?", [NO_NODE, r.match])
        else:
            states[r.room] = r.state
    delete(db, "waiting_rooms", "room", [room for room, it in states.items() if it is None])
    waiting = [(room, node, it) for room, it in states.items() if it is not None]
    insert(db, "waiting_rooms", waiting, _NEWER_STATE)


def take_up(db: Connection, room: int, node: int, now: float) -> str | None:
    """Make an idle match this node's, and give its id. None if it is not idle."""
    taken = "DELETE FROM idle_rooms WHERE room = ? RETURNING match_id, began"
    for match, began in db.execute(taken, [room]).fetchall():
        db.execute("DELETE FROM idle_seats WHERE room = ?", [room])
        progress = "UPDATE progress SET node = ?, began = NULL, at = ? WHERE match_id = ?"
        db.execute(progress, [node, round(1000 * (now - began)), match])
        return str(match)
    return None


def make_due(db: Connection, player: str) -> None:
    """Have this player's idle matches loaded now."""
    seated = "SELECT room FROM idle_seats WHERE player = ?"
    db.execute(f"UPDATE idle_rooms SET due = began WHERE room IN ({seated})", [player])


def highest_room(db: Connection) -> int:
    rows = db.execute("SELECT value FROM counters WHERE name = 'rooms'").fetchall()
    return int(rows[0][0]) if rows else 0


def waiting_rooms(db: Connection) -> list[str]:
    rows = db.execute("SELECT state FROM waiting_rooms ORDER BY room").fetchall()
    return [state for (state,) in rows]


def is_waiting(db: Connection, room: int) -> bool:
    return bool(db.execute("SELECT 1 FROM waiting_rooms WHERE room = ?", [room]).fetchall())


def idle_room(db: Connection, room: int) -> IdleRoom | None:
    if not 0 < room < 2**63:  # a client chose it, and the database would raise
        return None
    query = "SELECT matches.room, id FROM idle_rooms JOIN matches ON id = match_id"
    for terms, match in db.execute(f"{query} WHERE idle_rooms.room = ?", [room]).fetchall():
        seats = db.execute("SELECT player FROM idle_seats WHERE room = ?", [room]).fetchall()
        return IdleRoom(ROOM_TERMS.validate_json(terms), match, [player for (player,) in seats])
    return None


def idle_rooms_of(db: Connection, player: str) -> list[tuple[IdleRoom, bool]]:
    """Each with whether the player is on turn there."""
    query = "SELECT room, is_on_turn FROM idle_seats WHERE player = ? ORDER BY 2 DESC, 1 LIMIT ?"
    rows = db.execute(query, [player, MAX_LISTED]).fetchall()
    return [(idle, bool(on_turn)) for room, on_turn in rows if (idle := idle_room(db, room))]


def idle_room_by_key(db: Connection, key: str) -> int | None:
    query = "SELECT room FROM idle_seats WHERE key_digest = ? ORDER BY is_on_turn DESC LIMIT 1"
    return next((room for (room,) in db.execute(query, [key]).fetchall()), None)


def count_idle_rooms(db: Connection, opener: str) -> int:
    ((count,),) = db.execute(
        "SELECT count(*) FROM idle_rooms WHERE opener = ?", [opener]
    ).fetchall()
    return int(count)


def soonest_due(db: Connection, limit: int) -> list[tuple[int, float]]:
    """Idle rooms, each with the time of its next deadline."""
    return db.execute("SELECT room, due FROM idle_rooms ORDER BY due LIMIT ?", [limit]).fetchall()


def last_match_in(db: Connection, room: int) -> tuple[str, RoomTerms] | None:
    """So that a room's address can lead to the replay. Check the terms' `key` before telling."""
    query = "SELECT id, room FROM matches WHERE room_id = ? ORDER BY id DESC LIMIT 1"
    rows = db.execute(query, [room]).fetchall()
    return next(((match, ROOM_TERMS.validate_json(terms)) for match, terms in rows), None)
