"""Which node owns which room. Only a cluster has these tables, so this SQL is PostgreSQL's alone.

A node's number is its fencing number. It is never reused, and every append checks that it stands.
"""

from collections.abc import Collection, Sequence

from gameserver.framework.storage.database import Connection, StorageError
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    MatchClosed,
    MatchOpened,
    Record,
    RoomUnloaded,
)
from gameserver.framework.storage.sql import appending, entries, rooms

ROOM_BLOCK = 1000

_NUMBERING_LOCK = 0x6D696C65

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS nodes (
    fence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    expires_at TIMESTAMPTZ NOT NULL
);
CREATE TABLE IF NOT EXISTS owners (
    room BIGINT PRIMARY KEY,
    match_id TEXT COLLATE "C" NOT NULL UNIQUE,
    fence BIGINT NOT NULL,
    ended_at TIMESTAMPTZ
);
CREATE INDEX IF NOT EXISTS owners_by_fence ON owners (fence) WHERE ended_at IS NULL;
CREATE INDEX IF NOT EXISTS owners_by_end ON owners (ended_at);
CREATE INDEX IF NOT EXISTS seats_by_key ON seats (key_digest);
CREATE TABLE IF NOT EXISTS new_milestones (
    number BIGINT GENERATED ALWAYS AS IDENTITY,
    match_id TEXT NOT NULL,
    kind TEXT NOT NULL
);
CREATE SEQUENCE IF NOT EXISTS room_numbers INCREMENT {ROOM_BLOCK}
"""
_SECONDS = "? * interval '1 second'"


class Fenced(StorageError):
    """This node's lease was revoked, and its rooms are another's now."""


def create(db: Connection) -> None:
    db.execute(_SCHEMA)


def enlist(db: Connection, lease: float) -> int:
    insert = f"INSERT INTO nodes (expires_at) VALUES (now() + {_SECONDS}) RETURNING fence"
    ((fence,),) = db.execute(insert, [lease]).fetchall()
    return int(fence)


def renew(db: Connection, fence: int, lease: float) -> None:
    update = f"UPDATE nodes SET expires_at = now() + {_SECONDS} WHERE fence = ? RETURNING 1"
    if not db.execute(update, [lease, fence]).fetchall():
        raise Fenced("this node's lease was revoked")


def resign(db: Connection, fence: int) -> None:
    db.execute("DELETE FROM nodes WHERE fence = ?", [fence])


def revoke(db: Connection, fence: int, stamp: str) -> bool:
    """Unless it has renewed since. One in the middle of an append is left for the next time."""
    idle = "SELECT fence FROM nodes WHERE fence = ? AND expires_at::text = ? FOR UPDATE SKIP LOCKED"
    delete = f"DELETE FROM nodes WHERE fence IN ({idle}) RETURNING 1"
    in_use = "SELECT node FROM progress UNION SELECT fence FROM nodes"
    db.execute(f"DELETE FROM times WHERE node <> 0 AND node NOT IN ({in_use})")
    return bool(db.execute(delete, [fence, stamp]).fetchall())


def forget_ended(db: Connection) -> None:
    """An ended match stays listed for a while, for players who have yet to hear of its end."""
    old = "SELECT room FROM owners WHERE ended_at < now() - interval '10 minutes'"
    db.execute(f"DELETE FROM owners WHERE room IN ({old} FOR UPDATE SKIP LOCKED)")


def is_any_node_running(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM nodes WHERE expires_at > now()").fetchall())


def lease_stamps(db: Connection) -> dict[int, str]:
    """For each node, a value that changes whenever it renews."""
    return dict(db.execute("SELECT fence, expires_at::text FROM nodes").fetchall())


def adopt(db: Connection, fence: int, limit: int) -> list[str]:
    """Become the owner of running matches whose node is gone."""
    rows = db.execute(
        "UPDATE owners SET fence = ? WHERE room IN (SELECT room FROM owners WHERE ended_at IS NULL"
        " AND fence >= 0 AND fence NOT IN (SELECT fence FROM nodes) LIMIT ? FOR UPDATE SKIP LOCKED)"
        " RETURNING match_id",
        [fence, limit],
    )
    return [match for (match,) in rows.fetchall()]


def adopt_waiting(db: Connection, fence: int, limit: int) -> list[int]:
    """The same for the rooms that wait."""
    rows = db.execute(
        "UPDATE waiting_rooms SET node = ? WHERE room IN (SELECT room FROM waiting_rooms"
        " WHERE node NOT IN (SELECT fence FROM nodes) LIMIT ? FOR UPDATE SKIP LOCKED)"
        " RETURNING room",
        [fence, limit],
    )
    return [room for (room,) in rows.fetchall()]


def owned_waiting(db: Connection, fence: int, wanted: Collection[int]) -> list[str]:
    query = "SELECT state FROM waiting_rooms WHERE node = ? AND room = ANY(?) ORDER BY room"
    rows = db.execute(query, [fence, list(wanted)]).fetchall() if wanted else []
    return [state for (state,) in rows]


def take_up(db: Connection, room: int, fence: int, now: float) -> str | None:
    _hold_lease(db, fence)
    if taken := rooms.take_up(db, room, fence, now):
        db.execute("UPDATE owners SET fence = ? WHERE room = ?", [fence, room])
    return taken


def advance_time(db: Connection, seconds: float) -> None:
    """Move on the clock that all nodes share. It is stored as a single node's own is."""
    db.execute(
        "INSERT INTO times VALUES (0, ?)"
        " ON CONFLICT (node) DO UPDATE SET time = times.time + excluded.time",
        [seconds],
    )


def owned(db: Connection, fence: int) -> list[str]:
    rows = db.execute("SELECT match_id FROM owners WHERE fence = ? AND ended_at IS NULL", [fence])
    return [match for (match,) in rows.fetchall()]


def take_room_numbers(db: Connection) -> range:
    ((first,),) = db.execute("SELECT nextval('room_numbers')").fetchall()
    return range(first, first + ROOM_BLOCK)


def _hold_lease(db: Connection, fence: int) -> None:
    """The lock keeps the lease from being revoked until this has committed."""
    if not db.execute("SELECT 1 FROM nodes WHERE fence = ? FOR SHARE", [fence]).fetchall():
        raise Fenced("this node's lease was revoked")


def append(db: Connection, records: Sequence[Record], fence: int) -> None:
    _hold_lease(db, fence)
    appending.append(db, records, entries.add_rows, "new_milestones", fence)
    for record in records:
        if isinstance(record, MatchOpened):
            own(db, record.match, record.room, fence)
        elif isinstance(record, RoomUnloaded):
            db.execute("UPDATE owners SET fence = ? WHERE room = ?", [rooms.NO_NODE, record.room])
        elif isinstance(record, MatchClosed):
            db.execute("UPDATE owners SET ended_at = now() WHERE match_id = ?", [record.match])


def number_milestones(db: Connection) -> None:
    """Nodes commit in any order. Here one at a time numbers what they have committed."""
    db.execute(
        "WITH moved AS (DELETE FROM new_milestones WHERE (SELECT pg_try_advisory_xact_lock(?))"
        " RETURNING *) INSERT INTO milestones (match_id, kind)"
        " SELECT match_id, kind FROM moved ORDER BY number",
        [_NUMBERING_LOCK],
    )


def own(db: Connection, match: str, room_terms: str, fence: int) -> None:
    db.execute(
        "INSERT INTO owners VALUES (?, ?, ?, NULL) ON CONFLICT (room) DO UPDATE"
        " SET match_id = excluded.match_id, fence = excluded.fence, ended_at = NULL",
        [ROOM_TERMS.validate_json(room_terms).id, match, fence],
    )


def latest_match(db: Connection, room: int) -> tuple[str, bool] | None:
    """Its id, and whether it is over."""
    rows = db.execute("SELECT match_id, ended_at IS NOT NULL FROM owners WHERE room = ?", [room])
    return next(iter(rows.fetchall()), None)


def rooms_seating(db: Connection, account: int | None, key: str) -> list[int]:
    """The rooms in whose running match this account, or this key's holder, sat. None is idle."""
    column, value = ("key_digest", key) if account is None else ("account", account)
    join = "SELECT room FROM owners JOIN seats USING (match_id) WHERE ended_at IS NULL"
    rows = db.execute(f"{join} AND fence >= 0 AND {column} = ?", [value]).fetchall()
    return [room for (room,) in rows]
