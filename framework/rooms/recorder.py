"""Writes one match to the journal: what decides it at once, and what is transient at leisure."""

import base64
import secrets
from typing import Final

from gameserver.framework.rooms.players import Player
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rules.entries import OPENING, Acted, Entry, Opening, dump_entry
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    RoomTerms,
    SeatTaken,
)

THINNING_TIME: Final = 0.1
MAX_TRANSIENT: Final = 300_000
"""A match with this many entries stores no more transient ones. Nor does a full disk."""


class MatchIds:
    """Ids that sort by age and need no counter in the store: the time, then 38 random bits."""

    def __init__(self) -> None:
        self._last = 0

    def next(self, seconds: float) -> str:
        fresh = int(seconds * 1000) << 38 | secrets.randbits(38)
        self._last = max(fresh, self._last + 1 + secrets.randbits(16))
        return base64.b32hexencode(self._last.to_bytes(10)).decode().lower()


class Recorder:
    def __init__(self, stage: Stage, match: str, entries: int = 0) -> None:
        self._stage = stage
        self._match = match
        self.entries = entries
        self._transient: dict[object, Acted] = {}

    def open(self, opening: Opening, refereed: bool) -> None:
        stage, venue = self._stage, self._stage.venue
        terms = RoomTerms(stage.info.id, stage.info.name, stage.key, venue.name, venue.policy.value)
        stage.outbox.record(
            MatchOpened(
                self._match,
                venue.rules.name,
                venue.rules.game.version,
                refereed,
                stage.info.listed,
                ROOM_TERMS.dump_json(terms).decode(),
                OPENING.dump_json(opening).decode(),
                self._wall_time(),
            )
        )

    def seat(self, seat: int, player: Player) -> None:
        self._stage.outbox.record(
            SeatTaken(
                self._match,
                seat,
                player.id,
                player.name,
                player.account,
                player.protocol,
                player.key,
            )
        )

    def add(self, entry: Entry) -> int:
        """Gives the entry's number in the match."""
        if self._transient:
            self.flush()
        self._stage.outbox.record(record := self._numbered(entry))
        return record.number

    def add_transient(self, entry: Acted) -> None:
        """Keep it until `flush`. A thinned action replaces the one like it that is waiting."""
        if self.entries >= MAX_TRANSIENT or self._stage.services.journal.fault:
            return
        key = self._likeness(entry)
        self._transient.pop(key, None)
        self._transient[key] = entry

    def flush(self) -> None:
        waiting, self._transient = self._transient, {}
        for entry in waiting.values():
            self._stage.outbox.record_at_leisure(self._numbered(entry))

    def close(self, outcome: Outcome) -> None:
        self.flush()
        self._stage.outbox.record(MatchClosed(self._match, outcome, self._wall_time()))

    def _likeness(self, entry: Acted) -> object:
        actions = entry.actions
        spec = self._stage.specs[actions[0].name]
        if len(actions) > 1 or spec.thin_by is None:
            return id(entry)
        if not spec.thin_by:
            return entry.seat, spec.name
        return entry.seat, spec.name, str([actions[0].args.get(each) for each in spec.thin_by])

    def _numbered(self, entry: Entry) -> EntryAdded:
        record = EntryAdded(self._match, self.entries, dump_entry(entry))
        self.entries += 1
        return record

    def _wall_time(self) -> float:
        return self._stage.services.time.reactor.seconds()
