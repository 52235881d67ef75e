"""The stored rooms. A row has a room's whole state, and the node in whose memory the room is."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    MemberRow,
    RoomRecord,
    RoomSaved,
    RoomsNumbered,
    RoomTerms,
    StoredRoom,
)
from gameserver.framework.storage.sql.entries import Unfiled, read_batches
from gameserver.framework.storage.sql.matches import load_recent
from gameserver.framework.storage.sql.rows import delete, insert

NO_NODE = -1
"""Has the idle rooms."""
MAX_LISTED = 1000

_COLUMNS = "node", "match_id", "began", "due", "state"
_NEWER = ", ".join(f"{each} = excluded.{each}" for each in _COLUMNS)
_SET_HIGHEST = """
INSERT INTO counters VALUES ('rooms', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value
"""


class Found(NamedTuple):
    room: int
    is_idle: bool
    state: str


class Unreadable(NamedTuple):
    """Stands for a room whose match cannot be read."""

    room: int
    match: str
    cause: ValueError


def update(db: Connection, records: Iterable[RoomRecord], node: int) -> None:
    saved: dict[int, RoomSaved] = {}
    members: dict[int, tuple[MemberRow, ...]] = {}
    deleted = []
    for r in records:
        if isinstance(r, RoomsNumbered):
            db.execute(_SET_HIGHEST, [r.highest])
        elif isinstance(r, RoomSaved):
            saved[r.room] = r
            if r.members is not None:
                members[r.room] = r.members
        else:
            saved.pop(r.room, None)
            members[r.room] = ()
            deleted.append(r.room)
    delete(db, "rooms", "room", deleted)
    # A commit that is repeated must not take back a room that another node has taken up since.
    newer = f"(room) DO UPDATE SET {_NEWER} WHERE rooms.node = {node}"
    insert(db, "rooms", [_row(each, node) for each in saved.values()], newer)
    delete(db, "members", "room", [*members])
    rows = [(n, m.player, m.key, int(m.is_on_turn)) for n, some in members.items() for m in some]
    insert(db, "members", rows)


def _row(r: RoomSaved, node: int) -> tuple[object, ...]:
    if r.idle is None:
        return r.room, node, r.match_id, r.opener, None, None, r.state
    return r.room, NO_NODE, r.match_id, r.opener, r.idle.began, r.idle.due, r.state


def take_up(db: Connection, room: int, node: int, now: float) -> StoredRoom | Unreadable | None:
    """Read a room of this node's, or make an idle one this node's."""
    claim = "UPDATE rooms SET node = ? WHERE room = ? AND node IN (?, ?)"
    rows = db.execute(f"{claim} RETURNING match_id, began, state", [node, room, node, NO_NODE])
    for match, began, state in rows.fetchall():
        if began is not None:  # its clocks have run on meanwhile
            db.execute("UPDATE rooms SET began = NULL, due = NULL WHERE room = ?", [room])
            progress = "UPDATE progress SET node = ?, began = NULL, at = ? WHERE match_id = ?"
            db.execute(progress, [node, round(1000 * (now - began)), match])
        return _load(db, room, match, state, None)
    return None


def load_owned(db: Connection, node: int) -> Iterator[StoredRoom | Unreadable]:
    """Oldest first."""
    unfiled = read_batches(db)
    query = "SELECT room, match_id, state FROM rooms WHERE node >= 0 AND node = ?"
    for room, match, state in sorted(db.execute(query, [node]).fetchall()):
        yield _load(db, room, match, state, unfiled)


def _load(
    db: Connection, room: int, match: str | None, state: str, unfiled: Unfiled | None
) -> StoredRoom | Unreadable:
    if match is None:
        return StoredRoom(room, state, None)
    try:
        return StoredRoom(room, state, load_recent(db, match, unfiled))
    except ValueError as error:
        return Unreadable(room, match, error)


def find(db: Connection, room: int) -> Found | None:
    if not 0 < room < 2**63:  # a client chose it, and the database would raise
        return None
    rows = db.execute("SELECT node, state FROM rooms WHERE room = ?", [room]).fetchall()
    return next((Found(room, node == NO_NODE, state) for node, state in rows), None)


def rooms_of(db: Connection, player: str) -> list[tuple[int, str, bool]]:
    """Each with its state, and whether the player was on turn when it left memory."""
    query = (
        "SELECT room, state, is_on_turn FROM members JOIN rooms USING (room)"
        " WHERE player = ? ORDER BY is_on_turn DESC, room LIMIT ?"
    )
    rows = db.execute(query, [player, MAX_LISTED]).fetchall()
    return [(room, state, bool(is_on_turn)) for room, state, is_on_turn in rows]


def seats_under(db: Connection, name: str) -> list[tuple[int, bool]]:
    """The rooms of the player with this id or key, each with whether it is idle."""
    query = (
        "SELECT room, node FROM members JOIN rooms USING (room) WHERE player = ? OR key_digest = ?"
        " ORDER BY node < 0, is_on_turn DESC, room LIMIT ?"
    )
    rows = db.execute(query, [name, name, MAX_LISTED]).fetchall()
    return [(room, node == NO_NODE) for room, node in rows]


def naming(db: Connection, account: int) -> list[tuple[int, str]]:
    """Every room whose state names this account, and a few others. It reads all rooms."""
    query = "SELECT room, state FROM rooms WHERE state LIKE ?"
    return db.execute(query, [f'%"account":{account}%']).fetchall()


def rewrite(db: Connection, room: int, old: str, new: str) -> None:
    """Unless its node has stored it meanwhile. If it is idle, it is then due to be loaded."""
    statement = "UPDATE rooms SET state = ?, due = began WHERE room = ? AND state = ?"
    db.execute(statement, [new, room, old])


def highest_room(db: Connection) -> int:
    rows = db.execute("SELECT value FROM counters WHERE name = 'rooms'").fetchall()
    return int(rows[0][0]) if rows else 0


def count_idle(db: Connection, opener: str) -> int:
    query = "SELECT count(*) FROM rooms WHERE node < 0 AND opener = ?"
    ((count,),) = db.execute(query, [opener]).fetchall()
    return int(count)


def soonest_due(db: Connection, limit: int) -> list[tuple[int, float]]:
    """Idle rooms, each with the time of its next deadline."""
    query = "SELECT room, due FROM rooms WHERE node < 0 ORDER BY due LIMIT ?"
    return db.execute(query, [limit]).fetchall()


def last_match_in(db: Connection, room: int) -> tuple[str, RoomTerms] | None:
    """So that a room's address can lead to the replay. Check the terms' `key` before telling."""
    query = "SELECT id, room FROM matches WHERE room_id = ? ORDER BY id DESC LIMIT 1"
    rows = db.execute(query, [room]).fetchall()
    return next(((match, ROOM_TERMS.validate_json(terms)) for match, terms in rows), None)
