"""Appending to the journal, and reading matches back."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from gameserver.framework.rules.entries import ENTRY, OPENING
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    MatchSummary,
    Record,
    SeatTaken,
    StoredMatch,
)
from gameserver.framework.storage.sql.schema import set_meta
from gameserver.framework.text import storable

_ROWS_PER_INSERT = 100
_SUMMARY = "id, game, rules_version, refereed, started_at, ended_at, reason, winner, scores, note"


def append(db: Connection, records: Sequence[Record]) -> None:
    """Safe to repeat, since a commit that reports failure may yet have reached the disk."""
    matches, seats, entries, closed = [], [], [], []
    for r in records:
        if isinstance(r, EntryAdded):
            entries.append(r)
        elif isinstance(r, SeatTaken):
            seats.append((r.match, r.seat, r.player, r.name, r.account, r.protocol, r.key))
        elif isinstance(r, MatchOpened):
            head = r.match, r.game, r.rules_version, r.refereed, r.listed
            matches.append((*head, r.started_at, r.room, r.opening))
        elif isinstance(r, MatchClosed):
            closed.append(r)
        else:
            set_meta(db, "announcement", r.text)
    columns = "id, game, rules_version, refereed, listed, started_at, room, opening"
    insert(db, f"matches ({columns})", matches)
    insert(db, "seats", seats)
    insert(db, "entries", entries)
    for record in closed:
        _close(db, record)


def insert(db: Connection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    # Many rows a statement, because `executemany` has to win the GIL back after each row.
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        chunk = rows[start : start + _ROWS_PER_INSERT]
        values = ", ".join([f"({_marks(chunk[0])})"] * len(chunk))
        statement = f"INSERT INTO {table} VALUES {values} ON CONFLICT DO NOTHING"
        db.execute(statement, [*chain.from_iterable(chunk)])


def _close(db: Connection, record: MatchClosed) -> None:
    outcome = record.outcome
    scores = None if outcome.scores is None else json.dumps(outcome.scores, default=float)
    result = outcome.status, outcome.reason.value, outcome.winner, scores, outcome.note
    db.execute(
        "UPDATE matches SET ended_at = ?, status = ?, reason = ?, winner = ?, scores = ?, note = ?"
        " WHERE id = ? AND status = 'running'",
        [record.ended_at, *result, record.match],
    )


def list_matches(
    db: Connection,
    limit: int,
    before: str | None = None,
    *,
    player: str | None = None,
    game: str | None = None,
    over: bool = False,
    unlisted_too: bool = False,
) -> list[MatchSummary]:
    """Newest first. `player` is any part of a name, in either case of ASCII letters."""
    pattern = player and "%" + re.sub(r"[!%_]", r"!\g<0>", storable(player, 255)) + "%"
    has_player = (
        "EXISTS (SELECT 1 FROM seats"
        " WHERE match_id = matches.id AND lower(name) LIKE lower(?) ESCAPE '!')"
    )
    filters = {"id < ?": before, "game = ?": game and storable(game, 255), has_player: pattern}
    wanted = {condition: value for condition, value in filters.items() if value}
    conditions = ["TRUE" if unlisted_too else "listed", *wanted, *["status <> 'running'"] * over]
    query = f"{' AND '.join(conditions)} ORDER BY id DESC LIMIT ?"
    return _summaries(db, query, [*wanted.values(), limit])


def rated_matches(
    db: Connection, game: str, after: str = "", page_size: int = 500
) -> Iterator[MatchSummary]:
    """Finished, refereed matches that only accounts played in, oldest first."""
    while page := _summaries(
        db,
        "id > ? AND game = ? AND status = 'finished' AND refereed AND NOT EXISTS"
        " (SELECT 1 FROM seats WHERE match_id = matches.id AND account IS NULL)"
        " ORDER BY id LIMIT ?",
        [after, game, page_size],
    ):
        yield from page
        after = page[-1].id


def delete_matches(db: Connection, matches: Sequence[str]) -> None:
    for table, column in ("entries", "match_id"), ("seats", "match_id"), ("matches", "id"):
        db.execute(f"DELETE FROM {table} WHERE {column} IN ({_marks(matches)})", matches)


def delete_expired(db: Connection, ended_before: float, limit: int) -> int:
    """Delete up to `limit` matches that ended too long ago, and say how many there were."""
    rows = db.execute("SELECT id FROM matches WHERE ended_at < ? LIMIT ?", [ended_before, limit])
    if matches := [match for (match,) in rows.fetchall()]:
        delete_matches(db, matches)
    return len(matches)


def running_matches(db: Connection) -> list[str]:
    rows = db.execute("SELECT id FROM matches WHERE status = 'running' ORDER BY id").fetchall()
    return [match for (match,) in rows]


def find_match(db: Connection, match: str) -> MatchSummary | None:
    return next(iter(_summaries(db, "id = ?", [storable(match, 64)])), None)


def load_match(db: Connection, match: str, skip: int = 0) -> StoredMatch | None:
    """A match, without its first `skip` entries."""
    summary = find_match(db, match)
    if summary is None:
        return None
    ((room, opening),) = db.execute(
        "SELECT room, opening FROM matches WHERE id = ?", [match]
    ).fetchall()
    rows = db.execute(
        "SELECT entry FROM entries WHERE match_id = ? AND number >= ? ORDER BY number",
        [match, skip],
    )
    entries = tuple(ENTRY.validate_json(entry) for (entry,) in rows.fetchall())
    return StoredMatch(
        summary, ROOM_TERMS.validate_json(room), OPENING.validate_json(opening), entries
    )


def _summaries(db: Connection, condition: str, parameters: Sequence[Any]) -> list[MatchSummary]:
    rows = db.execute(f"SELECT {_SUMMARY} FROM matches WHERE {condition}", parameters).fetchall()
    seats = defaultdict(list)
    if ids := [row[0] for row in rows]:
        query = f"SELECT * FROM seats WHERE match_id IN ({_marks(ids)}) ORDER BY match_id, seat"
        for seat in db.execute(query, ids).fetchall():
            seats[seat[0]].append(SeatTaken(*seat))
    return [
        MatchSummary(
            match,
            game,
            version,
            bool(refereed),
            tuple(seats[match]),
            _outcome(*result),
            began,
            ended,
        )
        for match, game, version, refereed, began, ended, *result in rows
    ]


def _outcome(reason: str | None, winner: int, scores: str | None, note: str) -> Outcome | None:
    if reason is None:
        return None
    return Outcome(Reason(reason), winner, tuple(json.loads(scores)) if scores else None, note)


def _marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
