"""Statements with many values."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from gameserver.framework.storage.database import Connection

_ROWS_PER_INSERT = 100


def insert(db: Connection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    # Many rows a statement, because `executemany` has to win the GIL back after each row.
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        chunk = rows[start : start + _ROWS_PER_INSERT]
        values = ", ".join([f"({marks(chunk[0])})"] * len(chunk))
        statement = f"INSERT INTO {table} VALUES {values} ON CONFLICT DO NOTHING"
        db.execute(statement, [*chain.from_iterable(chunk)])


def marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
