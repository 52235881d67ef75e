"""Reading matches back, and deleting them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from gameserver.framework.names import as_guest, name_key
from gameserver.framework.rules.entries import ENTRY, OPENING, Entry
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    MatchSummary,
    RoomTerms,
    SeatTaken,
    StoredMatch,
)
from gameserver.framework.storage.sql import running
from gameserver.framework.storage.sql.accounts import find_account, subjects_of, taken_names
from gameserver.framework.storage.sql.entries import (
    Unfiled,
    file_batches,
    read_batches,
    read_entries,
)
from gameserver.framework.storage.sql.rows import chunks, delete, marks
from gameserver.framework.storage.sql.search import forget_names, has_account, has_player
from gameserver.framework.text import storable
from gameserver.framework.values import replace

SEAT_COLUMNS = "match_id, seat, player, name, account, protocol, key_digest, generation, was_guest"

_SUMMARY = (
    "id, game, rules_version, refereed, started_at, ended_at, answered,"
    " (SELECT reason FROM suspensions WHERE match_id = matches.id),"
    " reason, winner, scores, note, results"
)
_ORDERS = {
    "started": ("id < ?", "id DESC", "TRUE"),
    "ended": (
        "(ended_at, id) < (SELECT ended_at, id FROM matches WHERE id = ?)",
        "ended_at DESC, id DESC",
        "ended_at IS NOT NULL",
    ),
}


def list_matches(
    db: Connection,
    limit: int,
    before: str | None = None,
    *,
    player: str | None = None,
    account: str | None = None,
    game: str | None = None,
    over: bool = False,
    order: Literal["started", "ended"] = "started",
    unlisted_too: bool = False,
    skip: int = 0,
) -> list[MatchSummary]:
    """Newest first. `player` is any part of a name, or a whole name in double quotes."""
    is_older, newest_first, has_place = _ORDERS[order]
    filters = {is_older: before, "game = ?": game and storable(game, 255)}
    wanted = {condition: value for condition, value in filters.items() if value}
    by_player, names = has_player(db, player) if player else ("TRUE", [])
    by_account, ids = _has_account(db, account) if account else ("TRUE", [])
    conditions = [*wanted, has_place, by_player, by_account, *["listed"] * (not unlisted_too)]
    conditions += ["status <> 'running'"] * over
    query = f"{' AND '.join(conditions)} ORDER BY {newest_first} LIMIT ? OFFSET ?"
    return _summaries(db, query, [*wanted.values(), *names, *ids, limit, skip])


def _has_account(db: Connection, name: str) -> tuple[str, list[int]]:
    found = find_account(db, storable(name, 255))
    return has_account(db, found[0].id) if found else ("FALSE", [])


def matches_of_accounts(
    db: Connection, game: str, after: str = "", page_size: int = 500
) -> Iterator[MatchSummary]:
    """Finished matches that only accounts played in, oldest first."""
    while page := _summaries(
        db,
        "id > ? AND game = ? AND status = 'finished' AND NOT EXISTS"
        " (SELECT 1 FROM seats WHERE match_id = matches.id AND account IS NULL)"
        " ORDER BY id LIMIT ?",
        [after, game, page_size],
    ):
        yield from page
        after = page[-1].id


def delete_matches(db: Connection, matches: Sequence[str]) -> None:
    file_batches(db)
    query = f"SELECT search_name FROM seats WHERE match_id IN ({marks(matches)})"
    names = [name for (name,) in db.execute(query, matches).fetchall()]
    for table in "entries", "seats", "snapshots", "matches":
        delete(db, table, "id" if table == "matches" else "match_id", matches)
    forget_names(db, names)
    db.execute(
        "DELETE FROM milestones"
        " WHERE position IN (SELECT position FROM milestones ORDER BY position LIMIT ?)"
        " AND NOT EXISTS (SELECT 1 FROM matches WHERE id = match_id)",
        [10 * len(matches)],
    )


def delete_expired(db: Connection, ended_before: float, limit: int) -> int:
    """Delete up to `limit` matches that ended too long ago, and say how many there were."""
    rows = db.execute("SELECT id FROM matches WHERE ended_at < ? LIMIT ?", [ended_before, limit])
    if matches := [match for (match,) in rows.fetchall()]:
        delete_matches(db, matches)
    return len(matches)


def running_matches(db: Connection) -> list[str]:
    rows = db.execute("SELECT id FROM matches WHERE status = 'running' ORDER BY id").fetchall()
    return [match for (match,) in rows]


def find_match(db: Connection, match: str) -> MatchSummary | None:
    return next(iter(_summaries(db, "id = ?", [storable(match, 64)])), None)


def find_matches(db: Connection, matches: Sequence[str]) -> list[MatchSummary]:
    return _summaries(db, f"id IN ({marks(matches)})", matches) if matches else []


def stored_size(db: Connection, match: str, most: int) -> int:
    """About how many characters its opening and entries take, counting no further than `most`."""
    rows = "SELECT entry FROM entries WHERE match_id = ? LIMIT ?"
    ((size,),) = db.execute(
        f"SELECT (SELECT coalesce(sum(length(entry)), 0) FROM ({rows}) AS some_rows)"
        " + coalesce((SELECT length(opening) FROM matches WHERE id = ?), 0)",
        [match, most // 50, match],
    ).fetchall()
    return int(size)


def room_terms(db: Connection, match: str) -> RoomTerms:
    ((room,),) = db.execute("SELECT room FROM matches WHERE id = ?", [match]).fetchall()
    return ROOM_TERMS.validate_json(room)


def load_match(db: Connection, match: str, skip: int = 0) -> StoredMatch | None:
    """A match, without its first `skip` entries."""
    summary = find_match(db, match)
    return _load(db, summary, skip, read_batches(db, match)) if summary else None


def load_unparsed(db: Connection, match: str, skip: int) -> tuple[StoredMatch, list[str]] | None:
    """A match without entries, and the lines of all but the first `skip` of them."""
    if (summary := find_match(db, match)) is None:
        return None
    lines = read_entries(db, summary.id, skip, read_batches(db, summary.id))
    return _stored(db, summary, ()), lines


def load_recent(db: Connection, match: str, unfiled: Unfiled | None = None) -> StoredMatch | None:
    """A match from its snapshot on, with its progress: all that it takes to resume it."""
    if (summary := find_match(db, match)) is None:
        return None
    snapshot = running.snapshot(db, match)
    unfiled = read_batches(db, match) if unfiled is None else unfiled
    stored = _load(db, summary, snapshot.entries if snapshot else 0, unfiled)
    opening = replace(stored.opening, identities=_identities(db, summary))
    return replace(stored, opening=opening, snapshot=snapshot, progress=running.progress(db, match))


def _identities(db: Connection, match: MatchSummary) -> tuple[str | None, ...]:
    accounts = [None if seat.was_guest else seat.account for seat in match.seats]
    subjects: dict[int, str] = {}
    for some in chunks([each for each in accounts if each is not None]):
        subjects |= subjects_of(db, some)
    return tuple([None if each is None else subjects.get(each, str(each)) for each in accounts])


def _load(db: Connection, summary: MatchSummary, skip: int, unfiled: Unfiled) -> StoredMatch:
    lines = [each.partition("\t") for each in read_entries(db, summary.id, skip, unfiled)]
    entries = tuple([ENTRY.validate_json(entry) for entry, _, _ in lines])
    positions = tuple([patch for _, _, patch in lines])
    return replace(_stored(db, summary, entries), first=skip, positions=positions)


def _stored(db: Connection, summary: MatchSummary, entries: tuple[Entry, ...]) -> StoredMatch:
    query = "SELECT room, opening FROM matches WHERE id = ?"
    ((room, opening),) = db.execute(query, [summary.id]).fetchall()
    terms = ROOM_TERMS.validate_json(room)
    return StoredMatch(summary, terms, OPENING.validate_json(opening), entries)


def _summaries(db: Connection, condition: str, parameters: Sequence[Any]) -> list[MatchSummary]:
    rows = db.execute(f"SELECT {_SUMMARY} FROM matches WHERE {condition}", parameters).fetchall()
    seats = defaultdict(list)
    if ids := [row[0] for row in rows]:
        for seat in _seats(db, ids):
            seats[seat.match].append(seat)
    return [
        MatchSummary(
            match,
            game,
            version,
            bool(refereed),
            tuple(seats[match]),
            _outcome(len(seats[match]), *result),
            began,
            ended,
            tuple(json.loads(answered or "[]")),
            suspended,
        )
        for match, game, version, refereed, began, ended, answered, suspended, *result in rows
    ]


def _seats(db: Connection, matches: list[str]) -> list[SeatTaken]:
    """A guest is marked even if the account of that name came after the match."""
    wanted = f"match_id IN ({marks(matches)}) AND seat >= 0"
    query = f"SELECT {SEAT_COLUMNS} FROM seats WHERE {wanted} ORDER BY seat"
    seats = [SeatTaken(*row) for row in db.execute(query, matches).fetchall()]
    guests = [*{name_key(seat.name) for seat in seats if seat.account is None}]
    taken = {key for keys in chunks(guests) for key in taken_names(db, keys)}
    return [
        replace(seat, name=as_guest(seat.name))
        if seat.account is None and name_key(seat.name) in taken
        else seat
        for seat in seats
    ]


def _outcome(
    seats: int,
    reason: str | None,
    winner: int | None,
    scores: str | None,
    note: str,
    stored: str | None,
) -> Outcome | None:
    if reason is None:
        return None
    results, ranks = map(tuple, json.loads(stored or "[[], []]"))
    points = tuple(json.loads(scores)) if scores else None
    return Outcome(Reason(reason), winner, points, note, results, ranks).for_seats(seats)
