"""Brings a store of an earlier format up to this release's. Run it as one transaction."""

from collections.abc import Callable

from gameserver.framework.names import name_key
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import ROOM_TERMS, RoomsNumbered
from gameserver.framework.storage.sql import rooms
from gameserver.framework.storage.sql.email_names import replace_email_names
from gameserver.framework.storage.sql.old_rooms import convert_rooms
from gameserver.framework.storage.sql.rows import insert
from gameserver.framework.storage.sql.schema import Dialect, create, stored_format
from gameserver.framework.storage.sql.search import add_names, search_name

_BEFORE_3 = """
ALTER TABLE accounts ADD COLUMN name_key TEXT NOT NULL DEFAULT '';
ALTER TABLE accounts ADD COLUMN generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN results TEXT;
ALTER TABLE matches ADD COLUMN room_id BIGINT;
ALTER TABLE tokens ADD COLUMN generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE seats ADD COLUMN generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE seats ADD COLUMN search_name TEXT{by_bytes} NOT NULL DEFAULT '';
DROP INDEX IF EXISTS tokens_by_account
"""

# Format 2 kept its batches among the entries, under an empty id. Format 1 had none.
_CONTENTS = """
INSERT INTO batches SELECT number, entry FROM entries WHERE match_id = '';
DELETE FROM entries WHERE match_id = '';
INSERT INTO progress (match_id, node, at, fingerprint)
    SELECT id, 0, 0, '' FROM matches WHERE status = 'running';
INSERT INTO account_changes SELECT id, id FROM accounts;
INSERT INTO counters SELECT 'accounts', coalesce(max(id), 0) FROM accounts;
INSERT INTO milestones (match_id, kind)
    SELECT id, 'ended' FROM matches WHERE status <> 'running' ORDER BY id;
UPDATE seats SET key_digest = '' WHERE account IS NULL AND player LIKE 'account-%'
"""

_BEFORE_4 = """
ALTER TABLE matches DROP COLUMN opener;
DROP INDEX loaded_matches;
DROP TABLE waiting_rooms;
DROP TABLE idle_rooms;
DROP TABLE idle_seats
"""


def upgrade(db: Connection, dialect: Dialect) -> None:
    is_format_3 = stored_format(db, "the store") == 3
    db.execute("ALTER TABLE matches ADD COLUMN answered TEXT")
    db.execute("ALTER TABLE seats ADD COLUMN was_guest INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE seats ADD COLUMN is_unseen INTEGER NOT NULL DEFAULT 0")
    if is_format_3:
        create(db, dialect)
    else:
        _catch_up_with_3(db, dialect)
    convert_rooms(db, is_format_3, renamed=replace_email_names(db))
    if is_format_3:
        _run(db, _BEFORE_4)


def _run(db: Connection, script: str) -> None:
    for statement in script.split(";"):
        db.execute(statement)


def _catch_up_with_3(db: Connection, dialect: Dialect) -> None:
    _run(db, _BEFORE_3.format(**dialect._asdict()))
    _derive(db, "accounts", "name_key", name_key)
    names = _derive(db, "seats", "search_name", search_name)
    create(db, dialect)
    add_names(db, names)
    _number_rooms(db)
    _run(db, _CONTENTS)


def _number_rooms(db: Connection) -> None:
    """Earlier releases gave a number out again, so only a running match's still means its room."""
    highest, rows = 0, db.execute("SELECT id, room, status FROM matches")
    running = []
    while page := rows.fetchmany(1000):
        for match, terms, status in page:
            highest = max(highest, room := ROOM_TERMS.validate_json(terms).id)
            running += [(room, match)] * (status == "running")
    for values in running:
        db.execute("UPDATE matches SET room_id = ? WHERE id = ?", values)
    rooms.update(db, [RoomsNumbered(highest)], 0)


def _derive(db: Connection, table: str, column: str, derive: Callable[[str], str]) -> list[str]:
    """Fill a column from each row's name, and give the values."""
    names = db.execute(f"SELECT DISTINCT name FROM {table}").fetchall()
    rows = [(name, derive(name)) for (name,) in names]
    db.execute("CREATE TEMPORARY TABLE derived (source TEXT PRIMARY KEY, value TEXT)")
    insert(db, "derived", rows)
    db.execute(f"UPDATE {table} SET {column} = (SELECT value FROM derived WHERE source = name)")
    db.execute("DROP TABLE derived")
    return [value for _, value in rows]
