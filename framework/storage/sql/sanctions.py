"""Bans and mutes. They are few, so after any change each node reads them all."""

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import Sanction, SanctionKind, SanctionList


def impose(db: Connection, sanction: Sanction, now: float) -> None:
    """It replaces any of the same kind on the same target."""
    _note_change(db)
    db.execute(
        "DELETE FROM sanctions WHERE ends_at <= ? OR (kind = ? AND target = ?)",
        [now, sanction.kind.value, sanction.target],
    )
    row = sanction.kind.value, sanction.target, sanction.ends_at, sanction.reason
    db.execute("INSERT INTO sanctions VALUES (?, ?, ?, ?)", row)


def lift(db: Connection, kind: SanctionKind, target: str) -> None:
    _note_change(db)
    db.execute("DELETE FROM sanctions WHERE kind = ? AND target = ?", [kind.value, target])


def changed_since(db: Connection, version: int) -> SanctionList | None:
    query = "SELECT value FROM counters WHERE name = 'sanctions' AND value > ?"
    if not (newer := db.execute(query, [version]).fetchall()):
        return None
    rows = db.execute("SELECT kind, target, ends_at, reason FROM sanctions").fetchall()
    return SanctionList(newer[0][0], tuple(Sanction(SanctionKind(k), *rest) for k, *rest in rows))


def in_force(db: Connection, now: float) -> list[tuple[Sanction, str | None]]:
    """Each with its account's name, unless it is on an address."""
    rows = db.execute(
        "SELECT kind, target, ends_at, reason, name FROM sanctions"
        " LEFT JOIN accounts ON target = 'account-' || id"
        " WHERE ends_at IS NULL OR ends_at > ? ORDER BY kind, target",
        [now],
    ).fetchall()
    return [(Sanction(SanctionKind(kind), *rest), name) for kind, *rest, name in rows]


def _note_change(db: Connection) -> None:
    """This locks the counter, so changes commit one at a time and in order."""
    db.execute(
        "INSERT INTO counters VALUES ('sanctions', 1)"
        " ON CONFLICT (name) DO UPDATE SET value = counters.value + 1"
    )
