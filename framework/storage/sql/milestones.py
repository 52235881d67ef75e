"""The journal's milestones, numbered in the order of their commits, and observers' places."""

from typing import NamedTuple

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary, Milestone
from gameserver.framework.storage.sql.matches import find_matches


class Page(NamedTuple):
    start: int
    end: int
    milestones: list[Milestone]
    """Without those of deleted matches."""
    is_full: bool


def unread_milestones(db: Connection, observer: str, limit: int) -> Page | None:
    """None if the observer has no place yet."""
    places = db.execute("SELECT value FROM counters WHERE name = ?", [_key(observer)]).fetchall()
    if not places:
        return None
    ((start,),) = places
    rows = db.execute(
        "SELECT position, kind, match_id FROM milestones WHERE position > ?"
        " ORDER BY position LIMIT ?",
        [start, limit],
    ).fetchall()
    found = {each.id: each for each in find_matches(db, [match for *_, match in rows])}
    milestones = [_milestone(at, kind, found[match]) for at, kind, match in rows if match in found]
    return Page(start, rows[-1][0] if rows else start, milestones, len(rows) == limit)


def _milestone(position: int, text: str, match: MatchSummary) -> Milestone:
    kind, _, seat = text.partition(" ")
    return Milestone(position, kind, match, int(seat) if seat else None)


def open_place(db: Connection, observer: str, at_start: bool) -> None:
    place = "0" if at_start else "(SELECT coalesce(max(position), 0) FROM milestones)"
    db.execute(f"INSERT INTO counters VALUES (?, {place}) ON CONFLICT DO NOTHING", [_key(observer)])


def move_place(db: Connection, observer: str, start: int, end: int) -> bool:
    """False if it is no longer at `start`, as when another node has taken over."""
    update = "UPDATE counters SET value = ? WHERE name = ? AND value = ? RETURNING 1"
    return bool(db.execute(update, [end, _key(observer), start]).fetchall())


def forget_place(db: Connection, observer: str) -> None:
    db.execute("DELETE FROM counters WHERE name = ?", [_key(observer)])


def _key(observer: str) -> str:
    return f"observer {observer}"
