"""Every statement that touches the store, in SQL that SQLite and PostgreSQL share."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gameserver.framework.rules.entries import ENTRY, OPENING
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    Account,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    MatchSummary,
    Record,
    SeatTaken,
    StoredMatch,
    Tally,
)

FORMAT = 1

# The dialect supplies {serial}, a key that is never reused, and {clustered}, a storage hint.
SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE accounts (
    id {serial},
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL,
    expires_at DOUBLE PRECISION
){clustered};
CREATE INDEX tokens_by_account ON tokens (account);

CREATE TABLE matches (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    refereed BOOLEAN NOT NULL,
    listed BOOLEAN NOT NULL,
    started_at DOUBLE PRECISION NOT NULL,
    ended_at DOUBLE PRECISION,
    status TEXT NOT NULL DEFAULT 'running',
    reason TEXT,
    winner INTEGER,
    scores TEXT,
    note TEXT,
    room TEXT NOT NULL,
    opening TEXT NOT NULL
);
CREATE INDEX running_matches ON matches (id) WHERE status = 'running';
CREATE TABLE seats (
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    account BIGINT,
    protocol TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    PRIMARY KEY (match_id, seat)
){clustered};
CREATE INDEX seats_by_account ON seats (account) WHERE account IS NOT NULL;
CREATE TABLE entries (
    match_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
){clustered}
"""

_ROWS_PER_INSERT = 100
_SUMMARY = "id, game, rules_version, refereed, started_at, ended_at, reason, winner, scores, note"


def create(db: Connection, serial: str, clustered: str) -> None:
    for statement in SCHEMA.format(serial=serial, clustered=clustered).split(";"):
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES ('format', ?)", [str(FORMAT)])


def stored_format(db: Connection) -> int:
    ((value,),) = db.execute("SELECT value FROM meta WHERE name = 'format'").fetchall()
    return int(value)


# The journal


def append(db: Connection, records: Sequence[Record]) -> None:
    """Safe to repeat, since a commit that reports failure may yet have reached the disk."""
    matches, seats, entries, closed = [], [], [], []
    for r in records:
        if isinstance(r, EntryAdded):
            entries.append((r.match, r.number, r.entry))
        elif isinstance(r, SeatTaken):
            seats.append((r.match, r.seat, r.player, r.name, r.account, r.protocol, r.key))
        elif isinstance(r, MatchOpened):
            head = r.match, r.game, r.rules_version, r.refereed, r.listed
            matches.append((*head, r.started_at, r.room, r.opening))
        else:
            closed.append(r)
    columns = "id, game, rules_version, refereed, listed, started_at, room, opening"
    _insert(db, f"matches ({columns})", matches)
    _insert(db, "seats", seats)
    _insert(db, "entries", entries)
    for record in closed:
        _close(db, record)


def _insert(db: Connection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    # Many rows a statement, because `executemany` has to win the GIL back after each row.
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        chunk = rows[start : start + _ROWS_PER_INSERT]
        values = ", ".join([f"({_marks(chunk[0])})"] * len(chunk))
        statement = f"INSERT INTO {table} VALUES {values} ON CONFLICT DO NOTHING"
        db.execute(statement, [value for row in chunk for value in row])


def _close(db: Connection, record: MatchClosed) -> None:
    outcome = record.outcome
    scores = None if outcome.scores is None else json.dumps(outcome.scores, default=float)
    result = outcome.status, outcome.reason.value, outcome.winner, scores, outcome.note
    db.execute(
        "UPDATE matches SET ended_at = ?, status = ?, reason = ?, winner = ?, scores = ?, note = ?"
        " WHERE id = ?",
        [record.ended_at, *result, record.match],
    )


def list_matches(db: Connection, limit: int, before: str | None = None) -> list[MatchSummary]:
    """The listed matches, newest first."""
    older, parameters = (" AND id < ?", [before]) if before else ("", [])
    return _summaries(db, f"listed{older} ORDER BY id DESC LIMIT ?", [*parameters, limit])


def running_matches(db: Connection) -> list[str]:
    rows = db.execute("SELECT id FROM matches WHERE status = 'running' ORDER BY id").fetchall()
    return [match for (match,) in rows]


def load_match(db: Connection, match: str) -> StoredMatch | None:
    summaries = _summaries(db, "id = ?", [match])
    if not summaries:
        return None
    ((room, opening),) = db.execute(
        "SELECT room, opening FROM matches WHERE id = ?", [match]
    ).fetchall()
    rows = db.execute("SELECT entry FROM entries WHERE match_id = ? ORDER BY number", [match])
    entries = tuple(ENTRY.validate_json(entry) for (entry,) in rows.fetchall())
    return StoredMatch(
        summaries[0], ROOM_TERMS.validate_json(room), OPENING.validate_json(opening), entries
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


# Accounts


def find_account(db: Connection, name: str) -> tuple[Account, str] | None:
    """The account and its password's hash."""
    rows = db.execute("SELECT id, password FROM accounts WHERE name = ?", [name]).fetchall()
    return next(((Account(account, name), password) for account, password in rows), None)


def add_account(db: Connection, name: str, password: str, now: float) -> Account | None:
    """None if the name is taken."""
    rows = db.execute(
        "INSERT INTO accounts (name, password, created_at) VALUES (?, ?, ?)"
        " ON CONFLICT DO NOTHING RETURNING id",
        [name, password, now],
    ).fetchall()
    return next((Account(account, name) for (account,) in rows), None)


def add_token(
    db: Connection, digest: str, account: int, expires_at: float | None, now: float
) -> None:
    db.execute("DELETE FROM tokens WHERE account = ? AND expires_at < ?", [account, now])
    db.execute("INSERT INTO tokens VALUES (?, ?, ?)", [digest, account, expires_at])


def token_holder(db: Connection, digest: str, now: float) -> Account | None:
    rows = db.execute(
        "SELECT accounts.id, name FROM tokens JOIN accounts ON accounts.id = account"
        " WHERE digest = ? AND (expires_at IS NULL OR expires_at > ?)",
        [digest, now],
    ).fetchall()
    return next((Account(*row) for row in rows), None)


def tally(db: Connection, account: int, game: str) -> Tally | None:
    names = db.execute("SELECT name FROM accounts WHERE id = ?", [account]).fetchall()
    if not names:
        return None
    (counts,) = db.execute(
        "SELECT count(*), count(*) FILTER (WHERE winner = seat),"
        " count(*) FILTER (WHERE winner <> seat AND reason IN (?, ?))"
        " FROM seats JOIN matches ON matches.id = match_id"
        " WHERE account = ? AND game = ? AND status = 'finished'",
        [Reason.LEFT.value, Reason.DISCONNECTED.value, account, game],
    ).fetchall()
    return Tally(Account(account, names[0][0]), *counts)
