"""Stores the records of one commit of the journal."""

import json
from collections.abc import Callable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    AnnouncementSet,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    Record,
    ResultsMarked,
    RoomRecord,
    SeatPassed,
    SeatTaken,
    SeatVacated,
    TurnBegan,
)
from gameserver.framework.storage.sql import results, rooms, running
from gameserver.framework.storage.sql.accounts import erase_deleted, pass_seat
from gameserver.framework.storage.sql.entries import add_batch
from gameserver.framework.storage.sql.matches import SEAT_COLUMNS
from gameserver.framework.storage.sql.rows import chunks, delete, insert, marks
from gameserver.framework.storage.sql.schema import set_meta
from gameserver.framework.storage.sql.search import add_names, search_name

_seat_fields = attrgetter(*[field.name for field in fields(SeatTaken)])


def append(
    db: Connection,
    records: Sequence[Record],
    add_entries: Callable[[Connection, list[EntryAdded]], None] = add_batch,
    milestones: str = "milestones",
    node: int = 0,
) -> None:
    """Safe to repeat, since a commit that reports failure may yet have reached the disk."""
    entries: list[EntryAdded] = []
    others: list[Record] = []
    for record in records:
        if isinstance(record, EntryAdded):
            entries.append(record)
        else:
            others.append(record)
    if others:
        _append_others(db, others, milestones, node)
    add_entries(db, entries)


def _append_others(db: Connection, records: list[Any], milestones: str, node: int) -> None:
    matches, seats, closed, updates, of_rooms, marked = [], [], [], [], [], []
    for r in records:
        if isinstance(r, SeatTaken):
            seats.append(r)
        elif isinstance(r, MatchOpened):
            head = r.match, r.game, r.rules_version, r.refereed, r.listed
            matches.append((*head, r.started_at, r.room, r.opening, r.room_id))
        elif isinstance(r, MatchClosed):
            closed.append(r)
        elif isinstance(r, SeatVacated):
            _add_seats(db, seats)  # the one who leaves may be among them
            seats = []
            _vacate(db, r)
        elif isinstance(r, SeatPassed):
            _add_seats(db, seats)
            seats = []
            pass_seat(db, r)
        elif isinstance(r, TurnBegan):
            insert(db, f"{milestones} (match_id, kind)", [(r.match, f"turn {r.seat}")])
        elif isinstance(r, RoomRecord):
            of_rooms.append(r)
        elif isinstance(r, ResultsMarked):
            marked.append(r)
        elif isinstance(r, AnnouncementSet):
            set_meta(db, "announcement", r.text)
        else:
            updates.append(r)
    columns = "id, game, rules_version, refereed, listed, started_at, room, opening, room_id"
    insert(db, f"matches ({columns})", matches)
    if seats:
        _add_seats(db, seats)
    for ending in chunks([record.match for record in closed]):
        db.execute(
            f"INSERT INTO {milestones} (match_id, kind) SELECT id, 'ended' FROM matches"
            f" WHERE id IN ({marks(ending)}) AND reason IS NULL ORDER BY id",
            ending,
        )
    running.update(db, updates, node)
    rooms.update(db, of_rooms, node)
    for record in closed:
        _close(db, record)
    for each in marked:
        results.mark(db, each)
    delete(db, "progress", "match_id", [record.match for record in closed])


def _add_seats(db: Connection, seats: list[SeatTaken]) -> None:
    rows = [(*_seat_fields(seat), search_name(seat.name)) for seat in seats]
    insert(db, f"seats ({SEAT_COLUMNS}, search_name)", rows)
    add_names(db, [row[-1] for row in rows])
    for accounts in chunks([seat.account for seat in seats if seat.account is not None]):
        erase_deleted(db, accounts)


def _vacate(db: Connection, record: SeatVacated) -> None:
    """The earlier player stays on record, with minus the entry's number as its seat."""
    db.execute(
        "UPDATE seats SET seat = ? WHERE match_id = ? AND seat = ?"
        " AND NOT EXISTS (SELECT 1 FROM seats WHERE match_id = ? AND seat = ?)",
        [-record.number, record.match, record.seat, record.match, -record.number],
    )


def _close(db: Connection, record: MatchClosed) -> None:
    outcome = record.outcome
    scores = None if outcome.scores is None else json.dumps(outcome.scores, default=float)
    result = outcome.status, outcome.reason.value, outcome.winner, scores, outcome.note
    results = json.dumps([outcome.results, outcome.ranks])
    db.execute(
        "UPDATE matches SET ended_at = ?, status = ?, reason = ?, winner = ?, scores = ?, note = ?,"
        " results = ?, answered = ? WHERE id = ? AND status = 'running'",
        [record.ended_at, *result, results, json.dumps(record.answered), record.match],
    )
