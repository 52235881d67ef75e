"""Statements with many values."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from gameserver.framework.storage.database import Connection

T = TypeVar("T")

_ROWS_PER_STATEMENT = 100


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
    """As many at a time as one statement takes."""
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        yield rows[start : start + _ROWS_PER_STATEMENT]


def marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
