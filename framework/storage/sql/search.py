"""The index by which matches are found from a player's name, or from any part of it.

Each seat has its name in folded form. For each such name, `name_parts` has a row for each place
in it, with the few characters that begin there. So a new match costs rows only for a new name.
"""

from collections.abc import Iterable
from typing import Any

from gameserver.framework.limits import MAX_NAME
from gameserver.framework.names import GUEST_MARK, name_key
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.rows import chunks, insert, marks
from gameserver.framework.text import storable

_PART = 8
_FEW = 2000
"""Matches. Where more are found, it is quicker to go through all, newest first, to fill a page."""

_AFTER_ALL = chr(0x10FFFF)
_QUOTES = '"“”„«»'
"""A phone types those of its language."""


def search_name(name: str) -> str:
    """A name as it is searched: the same in either case, in any script."""
    return name_key(name).casefold()[: MAX_NAME + len(GUEST_MARK)]


def add_names(db: Connection, names: Iterable[str]) -> None:
    """Index those that are new. In order, so that two nodes cannot each wait for the other."""
    for some in chunks(sorted({*names} - {""})):
        new = db.execute(
            f"SELECT column1 FROM (VALUES {', '.join(['(?)'] * len(some))}) AS given"
            " WHERE NOT EXISTS (SELECT 1 FROM name_parts"
            f" WHERE part = substr(column1, 1, {_PART}) AND name = column1)",
            some,
        ).fetchall()
        insert(db, "name_parts", [(part, name) for (name,) in sorted(new) for part in _parts(name)])


def forget_names(db: Connection, names: Iterable[str]) -> None:
    """Take out of the index those that no seat has any more."""
    is_used = "SELECT 1 FROM seats WHERE search_name = ? LIMIT 1"
    for name in sorted({*names} - {""}):
        if not db.execute(is_used, [name]).fetchall():
            parts = _parts(name)
            statement = f"DELETE FROM name_parts WHERE part IN ({marks(parts)}) AND name = ?"
            db.execute(statement, [*parts, name])


def has_player(db: Connection, text: str) -> tuple[str, list[Any]]:
    """A condition on `matches`, and its values. Text in double quotes is a whole name."""
    is_whole = len(text) > 2 and text[0] in _QUOTES and text[-1] in _QUOTES
    wanted = search_name(storable(text[1:-1] if is_whole else text, 255))
    if not wanted:
        return "FALSE", []
    if is_whole:
        test = indexed = "search_name = ?"
        values, is_indexed = [wanted], True
    else:
        test = "replace(search_name, ?, '') <> search_name"
        parts = "FROM name_parts WHERE part >= ? AND part < ?"
        indexed = f"search_name IN (SELECT name {parts} AND replace(name, ?, '') <> name)"
        values = [wanted[:_PART], wanted[:_PART] + _AFTER_ALL, wanted]
        is_indexed = _are_few(db, parts, values[:2])
    if is_indexed and _are_few(db, seats := f"FROM seats WHERE {indexed}", values):
        return f"id IN (SELECT match_id {seats})", values
    return f"EXISTS (SELECT 1 FROM seats WHERE match_id = matches.id AND {test})", [wanted]


def has_account(db: Connection, account: int) -> tuple[str, list[int]]:
    """As `has_player`, but without the guests who had the account's name before it."""
    if _are_few(db, seats := "FROM seats WHERE account = ?", [account]):
        return f"id IN (SELECT match_id {seats})", [account]
    return f"EXISTS (SELECT 1 {seats} AND match_id = matches.id)", [account]


def _are_few(db: Connection, rows: str, values: list[Any]) -> bool:
    """The database counts them, since for each row that is fetched the GIL changes hands."""
    query = f"SELECT count(*) FROM (SELECT 1 {rows} LIMIT {_FEW}) AS some_rows"
    ((count,),) = db.execute(query, values).fetchall()
    return bool(count < _FEW)


def _parts(name: str) -> list[str]:
    return sorted({name[start : start + _PART] for start in range(len(name))})
