"""Statements with many values."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from gameserver.framework.storage.database import Connection

T = TypeVar("T")

_ROWS_PER_STATEMENT = 128


def insert(
    db: Connection, table: str, rows: Sequence[tuple[Any, ...]], on_conflict: str = "DO NOTHING"
) -> None:
    # Many rows a statement, because `executemany` has to win the GIL back after each row.
    for chunk in chunks(rows):
        values = ", ".join([f"({marks(chunk[0])})"] * len(chunk))
        statement = f"INSERT INTO {table} VALUES {values} ON CONFLICT {on_conflict}"
        db.execute(statement, [*chain.from_iterable(chunk)])


def delete(db: Connection, table: str, column: str, keys: Sequence[Any]) -> None:
    for chunk in chunks(keys):
        db.execute(f"DELETE FROM {table} WHERE {column} IN ({marks(chunk)})", chunk)


def chunks(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    """Their sizes are powers of two, since the store keeps a prepared statement for each size."""
    start, size = 0, _ROWS_PER_STATEMENT
    while start < len(rows):
        if start + size <= len(rows):
            yield rows[start : start + size]
            start += size
        else:
            size //= 2


def marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
