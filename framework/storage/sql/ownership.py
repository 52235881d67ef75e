"""Which node owns which room. Only PostgreSQL has these tables, so this SQL is its alone.

A node's number is its fencing number. It is never reused, and every append checks that it stands.
A daemon that has the database to itself has a negative one, and stores its rooms as node 0.
"""

from collections.abc import Sequence

from gameserver.framework.storage.database import Connection, StorageError
from gameserver.framework.storage.records import Record, RoomsNumbered
from gameserver.framework.storage.sql import appending, entries, rooms

LEASE_TIME = 5.0
RENEWAL_TIME = 1.0
ROOM_BLOCK = 1000

_NUMBERING_LOCK = 0x6D696C65
_ENLISTING_LOCK = 0x6E6F6465

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS nodes (
    fence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    expires_at TIMESTAMPTZ NOT NULL
);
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
    """Join the cluster, which may follow a daemon that ran alone."""
    db.execute("SELECT pg_advisory_xact_lock(?)", [_ENLISTING_LOCK])
    db.execute("DELETE FROM nodes WHERE fence < 0 AND expires_at <= now()")
    if db.execute("SELECT 1 FROM nodes WHERE fence < 0").fetchall():
        raise Fenced("a daemon without [cluster] is using the database")
    highest = rooms.highest_room(db)
    if highest > _last_number_taken(db) and not lease_stamps(db):
        db.execute("SELECT setval('room_numbers', ?, false)", [highest + 1])
    insert = f"INSERT INTO nodes (expires_at) VALUES (now() + {_SECONDS}) RETURNING fence"
    ((fence,),) = db.execute(insert, [lease]).fetchall()
    return int(fence)


def enlist_alone(db: Connection, lease: float) -> int | None:
    """Take the whole database, with the rooms that others left. None while another has a lease."""
    db.execute("SELECT pg_advisory_xact_lock(?)", [_ENLISTING_LOCK])
    db.execute("DELETE FROM nodes WHERE expires_at <= now()")  # which waits for their appends
    if db.execute("SELECT 1 FROM nodes").fetchall():
        return None
    db.execute("UPDATE rooms SET node = 0 WHERE node > 0")
    rooms.update(db, [RoomsNumbered(max(rooms.highest_room(db), _last_number_taken(db)))], 0)
    number_milestones(db)
    ((fence,),) = db.execute(
        "INSERT INTO nodes OVERRIDING SYSTEM VALUE VALUES"
        f" (-nextval(pg_get_serial_sequence('nodes', 'fence')), now() + {_SECONDS})"
        " RETURNING fence",
        [lease],
    ).fetchall()
    return int(fence)


def is_held_alone(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM nodes WHERE fence < 0 AND expires_at > now()").fetchall())


def _last_number_taken(db: Connection) -> int:
    ((last, is_taken),) = db.execute("SELECT last_value, is_called FROM room_numbers").fetchall()
    return int(last) - 1 + (ROOM_BLOCK if is_taken else 0)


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


def is_any_node_running(db: Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM nodes WHERE expires_at > now()").fetchall())


def lease_stamps(db: Connection) -> dict[int, str]:
    """For each node, a value that changes whenever it renews."""
    return dict(db.execute("SELECT fence, expires_at::text FROM nodes").fetchall())


def adopt(db: Connection, fence: int, limit: int) -> list[int]:
    """Become the owner of rooms whose node is gone."""
    rows = db.execute(
        "UPDATE rooms SET node = ? WHERE room IN (SELECT room FROM rooms WHERE node >= 0"
        " AND node NOT IN (SELECT fence FROM nodes) LIMIT ? FOR UPDATE SKIP LOCKED) RETURNING room",
        [fence, limit],
    )
    return [room for (room,) in rows.fetchall()]


def advance_time(db: Connection, seconds: float) -> None:
    """Move on the clock that all nodes share. It is stored as a single node's own is."""
    db.execute(
        "INSERT INTO times VALUES (0, ?)"
        " ON CONFLICT (node) DO UPDATE SET time = times.time + excluded.time",
        [seconds],
    )


def take_room_numbers(db: Connection) -> range:
    ((first,),) = db.execute("SELECT nextval('room_numbers')").fetchall()
    return range(first, first + ROOM_BLOCK)


def hold_lease(db: Connection, fence: int) -> None:
    """The lock keeps the lease from being revoked until this has committed."""
    if not db.execute("SELECT 1 FROM nodes WHERE fence = ? FOR SHARE", [fence]).fetchall():
        raise Fenced("this node's lease was revoked")


def append(db: Connection, records: Sequence[Record], fence: int) -> None:
    hold_lease(db, fence)
    appending.append(db, records, entries.add_rows, "new_milestones", fence)


def append_alone(db: Connection, records: Sequence[Record], fence: int) -> None:
    hold_lease(db, fence)
    appending.append(db, records, entries.add_rows)


def number_milestones(db: Connection) -> None:
    """Nodes commit in any order. Here one at a time numbers what they have committed."""
    db.execute(
        "WITH moved AS (DELETE FROM new_milestones WHERE (SELECT pg_try_advisory_xact_lock(?))"
        " RETURNING *) INSERT INTO milestones (match_id, kind)"
        " SELECT match_id, kind FROM moved ORDER BY number",
        [_NUMBERING_LOCK],
    )
