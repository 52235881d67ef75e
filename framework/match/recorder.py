"""Writes one match to the journal: what decides it at once, and what is transient at leisure."""

import base64
import secrets
from typing import Final

from gameserver.framework.players import Player
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import OPENING, Acted, Entry, Opening, dump_entry
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    Progress,
    Record,
    RoomTerms,
    RulesUpgraded,
    SeatPassed,
    SeatTaken,
    SeatVacated,
    Snapshot,
    TurnBegan,
)

THINNING_TIME: Final = 0.1
MAX_TRANSIENT: Final = 300_000
"""A match with this many entries stores no more transient ones. Nor does a full disk."""


class Sink:
    """Where a match's records go: its room's outbox."""

    def record(self, record: Record) -> None:
        """Store it before anything that follows is told."""
        raise NotImplementedError

    def record_at_leisure(self, record: Record) -> None:
        raise NotImplementedError

    def is_failing(self) -> bool:
        raise NotImplementedError


class MatchIds:
    """Ids that sort by age and need no counter in the store: the time, then 38 random bits.

    The next id can be guessed from the last. So an unlisted match, whose id is all that opens it,
    gets 80 more random bits.
    """

    def __init__(self) -> None:
        self._last = 0

    def next(self, seconds: float, listed: bool = True) -> str:
        fresh = int(seconds * 1000) << 38 | secrets.randbits(38)
        self._last = max(fresh, self._last + 1 + secrets.randbits(16))
        secret = b"" if listed else secrets.token_bytes(10)
        return base64.b32hexencode(self._last.to_bytes(10) + secret).decode().lower()


class Recorder:
    def __init__(self, sink: Sink, rules: Rules, match: str, entries: int = 0) -> None:
        self.match = match
        self.entries = entries
        self._sink = sink
        self._rules = rules
        self._transient: dict[object, Acted] = {}

    def open(self, room: RoomTerms, opening: Opening, refereed: bool, now: float) -> None:
        self._sink.record(
            MatchOpened(
                self.match,
                self._rules.name,
                self._rules.game.version,
                refereed,
                room.key is None,
                ROOM_TERMS.dump_json(room).decode(),
                OPENING.dump_json(opening).decode(),
                now,
                room.id,
            )
        )

    def seat(self, seat: int, player: Player) -> None:
        who = player.id, player.name, player.account, player.protocol, player.key
        self._sink.record(SeatTaken(self.match, seat, *who, player.generation or 0))

    def pass_seat(self, guest: str, player: Player) -> None:
        assert player.account is not None
        self._sink.record(SeatPassed(self.match, guest, player.id, player.name, player.account))

    def vacate(self, seat: int) -> None:
        self.flush()
        self._sink.record(SeatVacated(self.match, seat, self.entries))

    def add(self, entry: Entry, position: str = "") -> int:
        """Gives the entry's number in the match. `position` is the patch to store beside it."""
        if self._transient:
            self.flush()
        self._sink.record(record := self._numbered(entry, position))
        return record.number

    def add_transient(self, entry: Acted) -> None:
        """Keep it until `flush`. A thinned action replaces the one like it that is waiting."""
        if self.entries >= MAX_TRANSIENT or self._sink.is_failing():
            return
        key = self._likeness(entry)
        self._transient.pop(key, None)
        self._transient[key] = entry

    def last_waiting(self) -> Acted | None:
        return list(self._transient.values())[-1] if self._transient else None

    def flush(self, position: str = "") -> None:
        waiting, self._transient = list(self._transient.values()), {}
        for entry in waiting:
            patch = position if entry is waiting[-1] else ""
            self._sink.record_at_leisure(self._numbered(entry, patch))

    def upgraded(self) -> None:
        self._sink.record(RulesUpgraded(self.match, self._rules.version))

    def progress(self, began: float | None, at: int, is_urgent: bool) -> None:
        """The match's time is `at` ms. It runs on from there if it `began` at some game time."""
        record = Progress(self.match, began, at, self._rules.fingerprint)
        (self._sink.record if is_urgent else self._sink.record_at_leisure)(record)

    def turn_began(self, seat: int) -> None:
        self._sink.record(TurnBegan(self.match, seat))

    def snapshot(self, snapshot: Snapshot | None) -> None:
        if snapshot is not None:
            self._sink.record_at_leisure(snapshot)

    def close(self, outcome: Outcome, now: float, answered: tuple[int | None, ...]) -> None:
        self.flush()
        self._sink.record(MatchClosed(self.match, outcome, now, answered))

    def _likeness(self, entry: Acted) -> object:
        actions = entry.actions
        spec = self._rules.actions[actions[0].name]
        if len(actions) > 1 or spec.thin_by is None:
            return id(entry)
        if not spec.thin_by:
            return entry.seat, spec.name
        return entry.seat, spec.name, str([actions[0].args.get(each) for each in spec.thin_by])

    def _numbered(self, entry: Entry, position: str) -> EntryAdded:
        text = dump_entry(entry)
        record = EntryAdded(self.match, self.entries, f"{text}\t{position}" if position else text)
        self.entries += 1
        return record
