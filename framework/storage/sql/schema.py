"""The tables, and the number of their format."""

from typing import NamedTuple

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Connection

FORMAT = 3


class Dialect(NamedTuple):
    """The words of `SCHEMA` that SQLite and PostgreSQL do not share."""

    serial: str
    """A key that is never reused."""
    clustered: str
    """A hint to store the rows in their key's order."""


# `entries` is not clustered: in order of arrival, the rows of one commit share their pages.
SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS accounts (
    id {serial},
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE TABLE IF NOT EXISTS tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL,
    expires_at DOUBLE PRECISION
){clustered};
CREATE INDEX IF NOT EXISTS tokens_by_account ON tokens (account);

CREATE TABLE IF NOT EXISTS matches (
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
CREATE INDEX IF NOT EXISTS running_matches ON matches (id) WHERE status = 'running';
CREATE INDEX IF NOT EXISTS matches_by_end ON matches (ended_at);
CREATE TABLE IF NOT EXISTS seats (
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    account BIGINT,
    protocol TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    PRIMARY KEY (match_id, seat)
){clustered};
CREATE INDEX IF NOT EXISTS seats_by_account ON seats (account) WHERE account IS NOT NULL;
CREATE TABLE IF NOT EXISTS entries (
    match_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
);
CREATE TABLE IF NOT EXISTS batches (size INTEGER PRIMARY KEY, entries TEXT NOT NULL)
"""


def create(db: Connection, dialect: Dialect) -> None:
    """Make whichever tables and indexes are missing."""
    for statement in SCHEMA.format(**dialect._asdict()).split(";"):
        db.execute(statement)
    set_meta(db, "format", str(FORMAT))


def stored_format(db: Connection, store: str) -> int:
    """Raises `ConfigError` if this release cannot open it."""
    ((version,),) = db.execute("SELECT value FROM meta WHERE name = 'format'").fetchall()
    if int(version) not in range(1, FORMAT + 1):
        raise ConfigError(
            f"{store} has format {version}, and this release reads up to {FORMAT}:"
            " upgrade gameserver"
        )
    return int(version)


def announcement(db: Connection) -> str | None:
    rows = db.execute("SELECT value FROM meta WHERE name = 'announcement'").fetchall()
    return next((text for (text,) in rows), None)


def set_meta(db: Connection, name: str, value: str) -> None:
    db.execute(
        "INSERT INTO meta VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [name, value],
    )
