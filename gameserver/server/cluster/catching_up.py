"""What a room's owner stored, but died before telling: made again from the journal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gameserver.framework.rooms import commands
from gameserver.framework.rooms.broadcaster import missed_events
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Ended, Event
from gameserver.framework.rooms.info import RoomInfo, Scene
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Departed, Undone
from gameserver.framework.storage.records import StoredMatch


@dataclass(frozen=True)
class Gap:
    """What lies between the room as a player last heard of it, and its scene at the new owner."""

    rules: Rules
    stored: StoredMatch
    player: str
    room: RoomInfo
    heard: int
    scene: Scene | None

    def is_stored(self, command: Command[Any], decision: int | None) -> bool:
        """Whether an unanswered command took effect. A running match knows that of its moves."""
        first = self.stored.first
        untold = self.stored.entries[max(0, self._first - first) : self.end - first]
        if isinstance(command, commands.Play):
            answered = dict(enumerate(self.stored.summary.answered)).get(self._seat or 0)
            return decision is not None and answered is not None and decision <= answered
        if isinstance(command, commands.Resign | commands.Leave):
            return any(isinstance(it, Departed) and it.seat == self._seat for it in untold)
        is_consent = isinstance(command, commands.AskUndo | commands.AnswerUndo)
        return is_consent and any(isinstance(entry, Undone) for entry in untold)

    def events(self) -> Iterator[tuple[Event, RoomInfo]]:
        stored, seat = self.stored, self._seat
        room = self.scene.room if self.scene and self._is_live else self.room
        if room.match is None or room.match.id != stored.summary.id:
            return
        heard = self.heard if self.room.match else None
        known = replace(room, members=(*room.members, *self.room.members))
        for event in missed_events(self.rules, stored, known, seat, heard, self.end):
            yield event, room
        if not self._is_live and stored.summary.outcome is not None:
            after = self.scene.room if self.scene else replace(room, match=None)
            yield Ended(room.match, stored.summary.outcome), after

    @property
    def _is_live(self) -> bool:
        return self.scene is not None and self.scene.room.match is not None

    @property
    def _first(self) -> int:
        return self.heard if self.room.match else 0

    @property
    def end(self) -> int:
        stored = self.stored.first + len(self.stored.entries)
        return self.scene.entries if self.scene and self._is_live else stored

    @property
    def _seat(self) -> int | None:
        seats = reversed(self.stored.summary.seats)
        return next((each.seat for each in seats if each.player == self.player), None)
