"""Makes the rooms of format 4 from what earlier formats had: matches, seats and waiting rooms.

It writes the JSON of `rooms/state.py` as that stood in format 4, and leaves out what has a default.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import IdleTimes, MemberRow, RoomSaved, SeatTaken
from gameserver.framework.storage.sql import rooms
from gameserver.framework.storage.sql.entries import Unfiled, read_batches, read_entries
from gameserver.framework.storage.sql.matches import SEAT_COLUMNS
from gameserver.framework.storage.sql.rows import chunks, marks

_INVITATION_TIME = 24 * 3600


def convert_rooms(db: Connection, is_format_3: bool, renamed: dict[int, str]) -> None:
    """They get the node 0, which a single daemon is, and whose rooms a cluster adopts."""
    unfiled = read_batches(db)
    running = db.execute("SELECT id FROM matches WHERE status = 'running'").fetchall()
    for some in chunks([match for (match,) in running]):
        rooms.update(db, _with_matches(db, some, unfiled, is_format_3), 0)
    if is_format_3:
        waiting = db.execute("SELECT state FROM waiting_rooms").fetchall()
        rooms.update(db, [_waiting(json.loads(state), renamed) for (state,) in waiting], 0)


def _with_matches(
    db: Connection, matches: Any, unfiled: Unfiled, is_format_3: bool
) -> Iterator[RoomSaved]:
    def rows(query: str) -> list[Any]:
        return db.execute(f"{query} IN ({marks(matches)})", matches).fetchall()

    seats: dict[str, list[SeatTaken]] = defaultdict(list)
    for row in sorted(rows(f"SELECT {SEAT_COLUMNS} FROM seats WHERE seat >= 0 AND match_id")):
        seats[row[0]].append(SeatTaken(*row))
    opener = "opener" if is_format_3 else "''"
    for match, game, text, source in rows(f"SELECT id, game, room, {opener} FROM matches WHERE id"):
        terms = json.loads(text)
        idle, on_turn = _idle(db, terms["id"]) if is_format_3 else (None, {})
        gone = set() if idle else _departed(read_entries(db, match, 0, unfiled))
        kept = [s for s in seats[match] if (s.seat in on_turn if idle else s.seat not in gone)]
        bookings = [{"name": each.name, "account": each.account} for each in seats[match]]
        state = {
            "terms": terms,
            "game": game,
            "opener": source,
            "phase": "unloaded" if idle else "playing",
            "members": [_member(n, each, idle is None) for n, each in enumerate(kept)],
            "arrivals": len(kept),
            "absences": [_absence(each.player, 0) for each in kept if idle],
            "reservation": {"bookings": bookings} if terms.get("reserved") else None,
            "match": match,
        }
        members = tuple(MemberRow(s.player, s.key, on_turn.get(s.seat, False)) for s in kept)
        yield RoomSaved(terms["id"], _text(state), match, source, members, idle)


def _idle(db: Connection, room: int) -> tuple[IdleTimes | None, dict[int, bool]]:
    """Also gives, for each seat that is held, whether it is on turn."""
    times = db.execute("SELECT began, due FROM idle_rooms WHERE room = ?", [room]).fetchall()
    seats = db.execute("SELECT seat, is_on_turn FROM idle_seats WHERE room = ?", [room]).fetchall()
    return IdleTimes(*times[0]) if times else None, {seat: bool(on) for seat, on in seats}


def _departed(lines: list[str]) -> set[int]:
    gone: set[int] = set()
    for entry in (json.loads(it) for it in lines if '"departed"' in it or '"arrived"' in it):
        if entry["kind"] == "departed":
            gone.add(entry["seat"])
        elif entry["kind"] == "arrived":
            gone.discard(entry["seat"])
    return gone


def _member(arrival: int, seat: SeatTaken, is_present: bool) -> dict[str, Any]:
    player: dict[str, Any] = {
        "id": seat.player,
        "name": seat.name,
        "protocol": seat.protocol,
        "traits": {},
        "account": seat.account,
        "key": seat.key,
        "extra": {},
        "generation": seat.generation,
    }
    place = {"slot": arrival, "arrival": arrival, "seat": seat.seat}
    return {"player": player, "ready": True, "present": is_present, **place}


def _waiting(old: dict[str, Any], renamed: dict[int, str]) -> RoomSaved:
    bookings = old["reservation"]["bookings"] if old["reservation"] else []
    for named in *bookings, *(each["player"] for each in old["members"]):
        named["name"] = renamed.get(named["account"], named["name"])
    members = [
        {
            "player": each["player"],
            "slot": number,
            "arrival": number,
            "ready": each["ready"],
            "present": not each["kept_until"],
        }
        for number, each in enumerate(old["members"])
    ]
    absences = [
        _absence(each["player"]["id"], each["kept_until"] - _INVITATION_TIME)
        for each in old["members"]
        if each["kept_until"]
    ]
    state = old | {"members": members, "arrivals": len(members), "absences": absences}
    rows = tuple(MemberRow(each["player"]["id"], each["player"]["key"]) for each in members)
    return RoomSaved(old["terms"]["id"], _text(state), None, old["opener"], rows)


def _absence(player: str, since: float) -> dict[str, Any]:
    return {"player": player, "cause": "lost", "since": since}


def _text(state: dict[str, Any]) -> str:
    return json.dumps(state, separators=(",", ":"), ensure_ascii=False)
