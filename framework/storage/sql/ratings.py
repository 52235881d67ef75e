"""The table in which the ratings observer keeps each account's standing."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from gameserver.framework.rules.entries import ENTRY, Acted
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.storage.sql.entries import read_batches
from gameserver.framework.storage.sql.matches import room_terms
from gameserver.framework.storage.sql.rows import chunks, insert, marks

Row = tuple[Any, ...]

_STANDING = "SELECT name, wins, draws, losses, rating, uncertainty"
_NAMED = "FROM ratings JOIN accounts ON id = account"


def standings_of(db: Connection, game: str, accounts: Sequence[int]) -> Iterator[Row]:
    for some in chunks(accounts):
        query = f"{_STANDING} {_NAMED} WHERE game = ? AND account IN ({marks(some)})"
        yield from db.execute(query, [game, *some]).fetchall()


def rating_of(db: Connection, game: str, account: int) -> float | None:
    return next((rating for *_, rating, _ in standings_of(db, game, [account])), None)


def best_standings(db: Connection, game: str, limit: int, offset: int) -> tuple[list[Row], int]:
    """A page of them, and how many there are."""
    query = f"{_STANDING} {_NAMED} WHERE game = ? ORDER BY proven DESC, account LIMIT ? OFFSET ?"
    ((total,),) = db.execute("SELECT count(*) FROM ratings WHERE game = ?", [game]).fetchall()
    return db.execute(query, [game, limit, offset]).fetchall(), total


def store_standings(db: Connection, rows: Sequence[Row]) -> None:
    """Each row is an account, a game, then the standing's numbers in the table's order."""
    columns = "wins", "draws", "losses", "rating", "uncertainty", "proven"
    newer = ", ".join(f"{each} = excluded.{each}" for each in columns)
    insert(db, "ratings", rows, f"(account, game) DO UPDATE SET {newer}")
    for some in chunks([row[0] for row in rows]):  # one may have been deleted meanwhile
        is_deleted = "NOT EXISTS (SELECT 1 FROM accounts WHERE id = account)"
        db.execute(f"DELETE FROM ratings WHERE account IN ({marks(some)}) AND {is_deleted}", some)


def delete_standings(db: Connection) -> None:
    db.execute("DELETE FROM ratings")


def contested(db: Connection, matches: Sequence[MatchSummary]) -> Iterator[MatchSummary]:
    """Those in which every player moved, or that the operator arranged."""
    unfiled = read_batches(db) if matches else {}
    for match in matches:
        latest = (entry for run in unfiled.get(match.id, []) for entry in run.entries)
        idle = {seat.player for seat in match.seats}
        for line in chain(_filed_entries(db, match.id), latest):
            entry = ENTRY.validate_json(line.partition("\t")[0])  # the position may follow
            if isinstance(entry, Acted):
                idle.discard(match.seats[entry.seat].player)
                if not idle:
                    break
        if not idle or room_terms(db, match.id).reserved:
            yield match


def _filed_entries(db: Connection, match: str) -> Iterator[str]:
    """A few rows at a time, since the first are most often enough."""
    query = "SELECT number, entry FROM entries WHERE match_id = ? AND number > ? ORDER BY number"
    last = -1
    while rows := db.execute(f"{query} LIMIT 20", [match, last]).fetchall():
        last = rows[-1][0]
        for _, run in rows:
            yield from run.split("\n")
