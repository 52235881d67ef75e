"""The `entries` table. A row holds a run of one match's entries, a line each, up to its `number`.
A line has the entry's JSON, and may have a tab and the position after it.

A row for each move would rewrite a page of the index for each move. So a commit is one row of
`batches`, with lines of `match number entry`. Its key is the size of all batches so far, and once
that is large their entries are filed under their matches.
"""

from typing import Any, Final

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import EntryAdded
from gameserver.framework.storage.sql.rows import insert

UNFILED_SIZE: Final = 256 * 1024
"""Characters. Reading a match searches this much, and filing it holds up the next commit."""


class Run:
    """Consecutive entries of one match."""

    def __init__(self, last: int, entries: list[str]) -> None:
        self.last = last
        self.entries = entries


Unfiled = dict[str, list[Run]]


def add_batch(db: Connection, added: list[EntryAdded]) -> None:
    """For SQLite, which has one writer."""
    if not added:
        return
    text = "\n".join([f"{each.match} {each.number} {each.entry}" for each in added])
    statement = "INSERT INTO batches VALUES (? + (SELECT coalesce(max(size), 0) FROM batches), ?)"
    cursor: Any = db.execute(statement, [len(text), text])  # RETURNING would make a table
    if cursor.lastrowid >= UNFILED_SIZE:
        file_batches(db)


def add_rows(db: Connection, added: list[EntryAdded]) -> None:
    """For a store whose writers must not wait for each other."""
    insert(db, "entries", [(each.match, each.number, each.entry) for each in added])


def file_batches(db: Connection) -> None:
    # It writes before it reads, or in SQLite another process's commit could make it fail.
    batches = db.execute("DELETE FROM batches RETURNING size, entries").fetchall()
    rows = [
        (match, run.last, "\n".join(run.entries))
        for match, runs in _sort_out(batches, "").items()
        for run in runs
    ]
    insert(db, "entries", rows)


def read_batches(db: Connection, only: str = "") -> Unfiled:
    """What is not yet filed, of every match or of only one."""
    query = "SELECT size, entries FROM batches WHERE entries LIKE ?"
    return _sort_out(db.execute(query, [f"%{only}%"]).fetchall(), only)


def read_entries(db: Connection, match: str, skip: int, unfiled: Unfiled) -> list[str]:
    """With the batches read first, no filing can hide an entry, even outside a transaction."""
    query = "SELECT number, entry FROM entries WHERE match_id = ? AND number >= ?"
    filed = [
        Run(last, text.split("\n")) for last, text in db.execute(query, [match, skip]).fetchall()
    ]
    # By number, since a commit that is repeated leaves its entries twice.
    found: dict[int, str] = {}
    for run in filed + unfiled.get(match, []):
        found.update(enumerate(run.entries, run.last + 1 - len(run.entries)))
    return [found[number] for number in sorted(found) if number >= skip]


def _sort_out(batches: list[tuple[int, str]], only: str) -> Unfiled:
    unfiled: Unfiled = {}
    for _, text in sorted(batches):
        for line in text.split("\n"):
            if line.startswith(only):
                match, number, entry = line.split(" ", 2)
                _extend(unfiled.setdefault(match, []), int(number), entry)
    return unfiled


def _extend(runs: list[Run], number: int, entry: str) -> None:
    if runs and (run := runs[-1]).last + 1 == number:
        run.last = number
        run.entries.append(entry)
    else:
        runs.append(Run(number, [entry]))
