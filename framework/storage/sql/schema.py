"""The tables, and the number of their format."""

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Connection

FORMAT = 2
"""In format 1 each row of `entries` is a run of one, so such a store is read as it stands."""

# The dialect supplies {serial}, a key that is never reused, and {clustered}, a storage hint.
# `entries` has no such hint: in order of arrival, the rows of one commit share their pages.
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
CREATE INDEX matches_by_end ON matches (ended_at);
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
)
"""


def create(db: Connection, serial: str, clustered: str) -> None:
    for statement in SCHEMA.format(serial=serial, clustered=clustered).split(";"):
        db.execute(statement)
    mark_format(db)


def mark_format(db: Connection) -> None:
    """So that no earlier release opens the store and misreads it."""
    set_meta(db, "format", str(FORMAT))


def require_format(db: Connection, store: str) -> None:
    ((version,),) = db.execute("SELECT value FROM meta WHERE name = 'format'").fetchall()
    if int(version) not in range(1, FORMAT + 1):
        raise ConfigError(
            f"{store} has format {version}, and this release reads up to {FORMAT}:"
            " upgrade gameserver"
        )


def announcement(db: Connection) -> str | None:
    rows = db.execute("SELECT value FROM meta WHERE name = 'announcement'").fetchall()
    return next((text for (text,) in rows), None)


def set_meta(db: Connection, name: str, value: str) -> None:
    db.execute(
        "INSERT INTO meta VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [name, value],
    )
