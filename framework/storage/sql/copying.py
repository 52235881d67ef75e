"""Copies a single node's SQLite store into a PostgreSQL one."""

import re
from collections.abc import Callable

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql import ownership, rooms
from gameserver.framework.storage.sql.rows import insert
from gameserver.framework.storage.sql.schema import SCHEMA

TABLES = re.findall(r"CREATE TABLE IF NOT EXISTS (\w+)", SCHEMA)

_FLAGS = ("refereed", "listed")


def count_rows(db: Connection) -> dict[str, int]:
    return {t: db.execute(f"SELECT count(*) FROM {t}").fetchall()[0][0] for t in TABLES}


def copy_store(target: Connection, source: Connection, progress: Callable[[int], object]) -> None:
    """All of it or, since this is one transaction, nothing.

    The rooms keep the node 0, which no cluster has. So the first node to start adopts them.
    """
    target.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    target.execute(f"LOCK TABLE nodes, {', '.join(TABLES)}")
    if ownership.is_any_node_running(target):
        raise ConfigError("a node is running on that database: stop it first")
    if (held := count_rows(target))["accounts"] or held["matches"]:
        raise ConfigError("that database holds accounts or matches already, and is left as it is")
    target.execute(f"TRUNCATE {', '.join(TABLES)}")
    for table in TABLES:
        names = [row[1] for row in source.execute(f"PRAGMA table_info({table})").fetchall()]
        cursor = source.execute(f"SELECT * FROM {table}")
        while rows := cursor.fetchmany(1000):
            typed = [
                tuple(bool(v) if name in _FLAGS else v for name, v in zip(names, row, strict=True))
                for row in rows
            ]
            insert(target, f"{table} ({', '.join(names)})", typed)
            progress(len(rows))
    _carry_numbering_over(target, source)
    if count_rows(target) != count_rows(source):
        raise ConfigError("the copy came out incomplete, so nothing was kept")


def _carry_numbering_over(target: Connection, source: Connection) -> None:
    numbered = source.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0").fetchall()
    for table, last in numbered:
        key = source.execute(f"PRAGMA table_info({table})").fetchall()[0][1]
        target.execute("SELECT setval(pg_get_serial_sequence(?, ?), ?)", [table, key, last])
    target.execute("SELECT setval('room_numbers', ?, false)", [rooms.highest_room(source) + 1])
