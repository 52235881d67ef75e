"""What a match needs to be resumed: its progress, its snapshot and the server's game time."""

from collections.abc import Iterable
from typing import Any

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import Progress, RulesUpgraded, Snapshot, TimeMarked
from gameserver.framework.storage.sql.rows import insert

_PROGRESS = "progress (match_id, node, began, at, fingerprint)"
_NEWER_PROGRESS = """(match_id) DO UPDATE SET
    node = excluded.node, began = excluded.began, at = excluded.at,
    fingerprint = excluded.fingerprint
"""
_SET_SNAPSHOT = """
INSERT INTO snapshots VALUES (?, ?, ?) ON CONFLICT (match_id) DO UPDATE
SET entries = excluded.entries, position = excluded.position
"""
_SET_TIME = "INSERT INTO times VALUES (?, ?) ON CONFLICT (node) DO UPDATE SET time = excluded.time"


def update(
    db: Connection, records: Iterable[Progress | RulesUpgraded | Snapshot | TimeMarked], node: int
) -> None:
    newest: dict[str, tuple[Any, ...]] = {}
    for r in records:
        if isinstance(r, Progress):
            newest[r.match] = r.match, node, r.began, r.at, r.fingerprint
        elif isinstance(r, RulesUpgraded):
            db.execute("UPDATE matches SET rules_version = ? WHERE id = ?", [r.version, r.match])
        elif isinstance(r, Snapshot):
            db.execute(_SET_SNAPSHOT, [r.match, r.entries, r.position])
        else:
            db.execute(_SET_TIME, [node, r.time])
    insert(db, _PROGRESS, [*newest.values()], _NEWER_PROGRESS)


def game_time(db: Connection, node: int = 0) -> float:
    rows = db.execute("SELECT time FROM times WHERE node = ?", [node]).fetchall()
    return float(rows[0][0]) if rows else 0.0


def progress(db: Connection, match: str) -> Progress | None:
    columns = "began, at, fingerprint, checked, digest, time"
    query = f"SELECT {columns} FROM progress LEFT JOIN times USING (node) WHERE match_id = ?"
    for began, at, fingerprint, checked, digest, time in db.execute(query, [match]).fetchall():
        reached = at if began is None or time is None else max(at, round(1000 * (time - began)))
        return Progress(match, began, reached, fingerprint, checked, digest)
    return None


def snapshot(db: Connection, match: str) -> Snapshot | None:
    rows = db.execute("SELECT * FROM snapshots WHERE match_id = ?", [match]).fetchall()
    return next((Snapshot(*row) for row in rows), None)
