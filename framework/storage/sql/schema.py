"""The tables, and the number of their format."""

from typing import NamedTuple

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Connection

FORMAT = 4


class Dialect(NamedTuple):
    """The words of `SCHEMA` that SQLite and PostgreSQL do not share."""

    serial: str
    """A key that is never reused."""
    clustered: str
    """A hint to store the rows in their key's order."""
    by_bytes: str
    """Has text sorted by its bytes, whatever the database's language."""


# `entries` is not clustered: in order of arrival, the rows of one commit share their pages.
SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);

CREATE TABLE IF NOT EXISTS accounts (
    id {serial},
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL,
    name_key TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS accounts_by_name ON accounts (name_key);
CREATE TABLE IF NOT EXISTS account_changes (
    account BIGINT PRIMARY KEY,
    position BIGINT NOT NULL UNIQUE
);
CREATE TABLE IF NOT EXISTS tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL,
    expires_at DOUBLE PRECISION,
    generation INTEGER NOT NULL DEFAULT 0
){clustered};
CREATE INDEX IF NOT EXISTS tokens_by_age ON tokens (account, expires_at);
CREATE TABLE IF NOT EXISTS ended_logins (
    account BIGINT NOT NULL,
    login TEXT NOT NULL,
    position BIGINT NOT NULL,
    valid_until DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (account, login)
){clustered};
CREATE TABLE IF NOT EXISTS subjects (
    subject TEXT{by_bytes} PRIMARY KEY,
    account BIGINT NOT NULL UNIQUE,
    not_before DOUBLE PRECISION NOT NULL DEFAULT 0
){clustered};
CREATE TABLE IF NOT EXISTS sanctions (
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    ends_at DOUBLE PRECISION,
    reason TEXT NOT NULL,
    PRIMARY KEY (kind, target)
){clustered};

CREATE TABLE IF NOT EXISTS matches (
    id TEXT{by_bytes} PRIMARY KEY,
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
    opening TEXT NOT NULL,
    results TEXT,
    room_id BIGINT,
    answered TEXT
);
CREATE INDEX IF NOT EXISTS matches_by_room ON matches (room_id);
CREATE INDEX IF NOT EXISTS running_matches ON matches (id) WHERE status = 'running';
CREATE INDEX IF NOT EXISTS matches_by_end ON matches (ended_at);
CREATE INDEX IF NOT EXISTS matches_by_game ON matches (game, id);
CREATE INDEX IF NOT EXISTS ended_by_game ON matches (game, ended_at) WHERE ended_at IS NOT NULL;
CREATE TABLE IF NOT EXISTS seats (
    match_id TEXT{by_bytes} NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    account BIGINT,
    protocol TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0,
    search_name TEXT{by_bytes} NOT NULL DEFAULT '',
    was_guest INTEGER NOT NULL DEFAULT 0,
    is_unseen INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (match_id, seat)
){clustered};
CREATE INDEX IF NOT EXISTS seats_by_account ON seats (account) WHERE account IS NOT NULL;
CREATE INDEX IF NOT EXISTS seats_by_name ON seats (search_name, match_id);
CREATE INDEX IF NOT EXISTS unseen_results ON seats (player) WHERE is_unseen = 1;
CREATE TABLE IF NOT EXISTS name_parts (
    part TEXT{by_bytes} NOT NULL,
    name TEXT{by_bytes} NOT NULL,
    PRIMARY KEY (part, name)
){clustered};

CREATE TABLE IF NOT EXISTS milestones (
    position {serial},
    match_id TEXT{by_bytes} NOT NULL,
    kind TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS ratings (
    account BIGINT NOT NULL,
    game TEXT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    uncertainty DOUBLE PRECISION NOT NULL,
    proven DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (account, game)
){clustered};
CREATE INDEX IF NOT EXISTS ratings_by_rank ON ratings (game, proven DESC, account);

CREATE TABLE IF NOT EXISTS entries (
    match_id TEXT{by_bytes} NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
);
CREATE TABLE IF NOT EXISTS snapshots (
    match_id TEXT{by_bytes} PRIMARY KEY,
    entries INTEGER NOT NULL,
    position TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS progress (
    match_id TEXT{by_bytes} PRIMARY KEY,
    node BIGINT NOT NULL,
    began DOUBLE PRECISION,
    at BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    checked INTEGER,
    digest TEXT
){clustered};
CREATE TABLE IF NOT EXISTS rooms (
    room BIGINT PRIMARY KEY,
    node BIGINT NOT NULL,
    match_id TEXT{by_bytes},
    opener TEXT NOT NULL,
    began DOUBLE PRECISION,
    due DOUBLE PRECISION,
    rules TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS loaded_rooms ON rooms (node) WHERE node >= 0;
CREATE INDEX IF NOT EXISTS idle_rooms_by_time ON rooms (due) WHERE node = -1;
CREATE INDEX IF NOT EXISTS idle_rooms_by_rules ON rooms (room, rules) WHERE node = -1;
CREATE INDEX IF NOT EXISTS idle_rooms_by_address ON rooms (opener) WHERE node < 0;
CREATE TABLE IF NOT EXISTS suspensions (
    room BIGINT PRIMARY KEY,
    number BIGINT NOT NULL UNIQUE,
    match_id TEXT{by_bytes} UNIQUE,
    game TEXT NOT NULL,
    reason TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL,
    time_left DOUBLE PRECISION
);
CREATE TABLE IF NOT EXISTS members (
    room BIGINT NOT NULL,
    player TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    is_on_turn INTEGER NOT NULL,
    is_asked INTEGER NOT NULL,
    PRIMARY KEY (room, player)
){clustered};
CREATE INDEX IF NOT EXISTS members_by_player ON members (player);
CREATE INDEX IF NOT EXISTS members_by_key ON members (key_digest);
CREATE TABLE IF NOT EXISTS offers (
    room BIGINT NOT NULL,
    player TEXT NOT NULL,
    PRIMARY KEY (room, player)
){clustered};
CREATE INDEX IF NOT EXISTS offers_by_player ON offers (player);
CREATE TABLE IF NOT EXISTS codes (
    code TEXT PRIMARY KEY,
    room BIGINT,
    claimed_at DOUBLE PRECISION NOT NULL
){clustered};
CREATE INDEX IF NOT EXISTS codes_by_room ON codes (room, claimed_at);
CREATE TABLE IF NOT EXISTS times (node BIGINT PRIMARY KEY, time DOUBLE PRECISION NOT NULL);
CREATE TABLE IF NOT EXISTS batches (size INTEGER PRIMARY KEY, entries TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS deliveries (
    webhook TEXT NOT NULL,
    position BIGINT NOT NULL,
    id TEXT NOT NULL,
    match_id TEXT{by_bytes} NOT NULL,
    seat INTEGER,
    queued_at DOUBLE PRECISION NOT NULL,
    newest BIGINT NOT NULL,
    is_stale INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    due DOUBLE PRECISION NOT NULL,
    error TEXT NOT NULL,
    PRIMARY KEY (webhook, position)
){clustered};
CREATE INDEX IF NOT EXISTS deliveries_by_due ON deliveries (webhook, due, position);
CREATE INDEX IF NOT EXISTS deliveries_by_match ON deliveries (webhook, match_id, is_stale);
CREATE TABLE IF NOT EXISTS receivers (
    webhook TEXT PRIMARY KEY,
    paused_until DOUBLE PRECISION NOT NULL,
    gone TEXT NOT NULL
)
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
