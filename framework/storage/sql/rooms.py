"""The stored rooms. A row has a room's whole state, and the node in whose memory the room is."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from gameserver.framework.players import GUEST_PREFIX
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    MemberRow,
    RoomRecord,
    RoomSaved,
    RoomsNumbered,
    RoomSuspended,
    RoomTerms,
    StoredRoom,
)
from gameserver.framework.storage.sql import codes
from gameserver.framework.storage.sql.entries import Unfiled, read_batches
from gameserver.framework.storage.sql.matches import load_recent
from gameserver.framework.storage.sql.rows import delete, insert
from gameserver.framework.storage.sql.running import progress

NO_NODE = -1
"""Has the idle rooms."""
SUSPENDED = -2
MAX_LISTED = 1000

_COLUMNS = "node", "match_id", "began", "due", "rules", "state"
_NEWER = ", ".join(f"{each} = excluded.{each}" for each in _COLUMNS)
_SET_HIGHEST = """
INSERT INTO counters VALUES ('rooms', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value
"""
_COUNT_SUSPENSION = """
INSERT INTO counters VALUES ('suspensions', 1)
ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value
"""
_OFFERING_TIME = 5
_IS_IDLE = f"""(node = {NO_NODE} OR node = {SUSPENDED}
    AND since < coalesce((SELECT time FROM times WHERE times.node = 0), 0) - {_OFFERING_TIME})"""
"""For some seconds after a node has suspended a room, another node may yet take it up."""


class Found(NamedTuple):
    room: int
    is_idle: bool
    """Whether it is in no node's memory, nor on its way there."""
    state: str
    suspended: str | None


class Held(NamedTuple):
    """A room of one player. The flags are from the time when it left memory."""

    room: int
    state: str
    is_on_turn: bool
    is_asked: bool
    suspended: str | None


class Unreadable(NamedTuple):
    """Stands for a room whose match cannot be read."""

    room: int
    match: str
    cause: ValueError


def update(db: Connection, records: Iterable[RoomRecord], node: int) -> None:
    saved: dict[int, RoomSaved] = {}
    members: dict[int, tuple[MemberRow, ...]] = {}
    offered: dict[int, tuple[str, ...]] = {}
    coded: dict[str, int] = {}
    deleted, suspended = [], []
    for r in records:
        if isinstance(r, RoomsNumbered):
            db.execute(_SET_HIGHEST, [r.highest])
        elif isinstance(r, RoomSaved):
            saved[r.room] = r
            if r.members is not None:
                members[r.room] = r.members
            if r.offered is not None:
                offered[r.room] = r.offered
            if r.code is not None:
                coded[r.code] = r.room
        elif isinstance(r, RoomSuspended):
            suspended.append(r)
        else:
            saved.pop(r.room, None)
            members[r.room] = ()
            deleted.append(r.room)
    codes.assign(db, coded)
    delete(db, "offers", "room", [*offered])
    insert(db, "offers", [(room, player) for room, some in offered.items() for player in some])
    for table in "rooms", "suspensions", "offers", "codes":
        delete(db, table, "room", deleted)
    # A commit that is repeated must not take back a room that another node has taken up since.
    newer = f"(room) DO UPDATE SET {_NEWER} WHERE rooms.node = {node}"
    insert(db, "rooms", [_row(each, node) for each in saved.values()], newer)
    delete(db, "members", "room", [*members])
    rows = [
        (room, each.player, each.key, int(each.is_on_turn), int(each.is_asked))
        for room, some in members.items()
        for each in some
    ]
    insert(db, "members", rows)
    for record in suspended:
        suspend(db, record, node)


def suspend(db: Connection, record: RoomSuspended, node: int, stopped: float = inf) -> list[int]:
    """Unless it has left that node. Gives the suspension's number.

    The match's clocks stop, and an idle one's go back to the time `stopped`.
    """
    room, now = record.room, min(record.now, stopped)
    move = "UPDATE rooms SET node = ? WHERE room = ? AND node = ? RETURNING match_id, began, due"
    for match, began, due in db.execute(move, [SUSPENDED, room, node]).fetchall():
        if began is not None:
            now = min(now, due)  # so that it does not come back with a deadline long past
            _stop_clocks(db, room, match, now - began)
        elif (known := progress(db, match) if match else None) is not None:
            _stop_clocks(db, room, match, known.at / 1000)
        ((number,),) = db.execute(_COUNT_SUSPENSION).fetchall()
        why = record.game, record.reason, record.now, None if due is None else due - now
        insert(db, "suspensions", [(room, number, match, *why)])
        return [number]
    return []


def _stop_clocks(db: Connection, room: int, match: str, seconds: float) -> None:
    db.execute("UPDATE rooms SET began = NULL, due = NULL WHERE room = ?", [room])
    stop = "UPDATE progress SET began = NULL, at = ? WHERE match_id = ?"
    db.execute(stop, [round(1000 * seconds), match])


def _row(r: RoomSaved, node: int) -> tuple[object, ...]:
    if r.idle is None:
        return r.room, node, r.match_id, r.opener, None, None, r.rules, r.state
    return r.room, NO_NODE, r.match_id, r.opener, r.idle.began, r.idle.due, r.rules, r.state


def take_up(db: Connection, room: int, node: int, now: float) -> StoredRoom | Unreadable | None:
    """Read a room of this node's, or make an idle one this node's."""
    claim = "UPDATE rooms SET node = ? WHERE room = ? AND node IN (?, ?)"
    rows = db.execute(f"{claim} RETURNING match_id, began, state", [node, room, node, NO_NODE])
    for match, began, state in rows.fetchall():
        if began is not None:  # its clocks have run on meanwhile
            _stop_clocks(db, room, match, now - began)
        return load(db, room, match, state, None)
    return None


def load_owned(db: Connection, node: int) -> Iterator[StoredRoom | Unreadable]:
    """Oldest first."""
    unfiled = read_batches(db)
    query = "SELECT room, match_id, state FROM rooms WHERE node >= 0 AND node = ?"
    for room, match, state in sorted(db.execute(query, [node]).fetchall()):
        yield load(db, room, match, state, unfiled)


def load(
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
    query = f"SELECT {_IS_IDLE}, state, reason FROM rooms LEFT JOIN suspensions USING (room)"
    rows = db.execute(f"{query} WHERE room = ?", [room]).fetchall()
    return next((Found(room, bool(is_idle), *rest) for is_idle, *rest in rows), None)


def rooms_of(db: Connection, player: str) -> list[Held]:
    query = (
        "SELECT room, state, is_on_turn, is_asked, reason FROM members JOIN rooms USING (room)"
        " LEFT JOIN suspensions USING (room)"
        " WHERE player = ? ORDER BY is_on_turn DESC, room LIMIT ?"
    )
    rows = db.execute(query, [player, MAX_LISTED]).fetchall()
    return [
        Held(room, state, bool(turn), bool(asked), why) for room, state, turn, asked, why in rows
    ]


def offered_to(db: Connection, player: str) -> list[Held]:
    query = (
        "SELECT room, state, reason FROM offers JOIN rooms USING (room)"
        " LEFT JOIN suspensions USING (room) WHERE player = ? ORDER BY room LIMIT ?"
    )
    rows = db.execute(query, [player, MAX_LISTED]).fetchall()
    return [Held(room, state, False, False, why) for room, state, why in rows]


def seats_under(db: Connection, name: str) -> list[tuple[int, bool]]:
    """The rooms of the player with this id or key, each with whether it is idle."""
    query = (
        f"SELECT room, {_IS_IDLE} AS is_idle FROM members JOIN rooms USING (room)"
        " LEFT JOIN suspensions USING (room) WHERE player = ? OR key_digest = ?"
        " ORDER BY is_idle, node DESC, is_on_turn DESC, room LIMIT ?"
    )
    rows = db.execute(query, [name, name, MAX_LISTED]).fetchall()
    return [(room, bool(is_idle)) for room, is_idle in rows]


def rooms_of_guest(db: Connection, key: str, without: str) -> list[int]:
    """Those of the guest with this key, in which the player `without` has no seat."""
    query = (
        "SELECT room FROM members AS own WHERE key_digest = ? AND player LIKE ? AND NOT EXISTS"
        " (SELECT 1 FROM members WHERE room = own.room AND player = ?) ORDER BY room LIMIT ?"
    )
    rows = db.execute(query, [key, f"{GUEST_PREFIX}%", without, MAX_LISTED]).fetchall()
    return [room for (room,) in rows]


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
    query = f"SELECT room, due FROM rooms WHERE node = {NO_NODE} ORDER BY due LIMIT ?"
    return db.execute(query, [limit]).fetchall()


def last_match_in(db: Connection, room: int) -> tuple[str, RoomTerms] | None:
    """So that a room's address can lead to the replay. Check the terms' `key` before telling."""
    query = "SELECT id, room FROM matches WHERE room_id = ? ORDER BY id DESC LIMIT 1"
    rows = db.execute(query, [room]).fetchall()
    return next(((match, ROOM_TERMS.validate_json(terms)) for match, terms in rows), None)
