"""Statements with many values."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from gameserver.framework.storage.database import Connection

T = TypeVar("T")

_ROWS_PER_STATEMENT = 100


def insert(db: Connection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    # Many rows a statement, because `executemany` has to win the GIL back after each row.
    for chunk in chunks(rows):
        values = ", ".join([f"({marks(chunk[0])})"] * len(chunk))
        statement = f"INSERT INTO {table} VALUES {values} ON CONFLICT DO NOTHING"
        db.execute(statement, [*chain.from_iterable(chunk)])


def chunks(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many at a time as one statement takes."""
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        yield rows[start : start + _ROWS_PER_STATEMENT]


def marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
