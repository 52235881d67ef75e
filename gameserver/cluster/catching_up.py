"""What a room's owner stored, but died before telling: made again from the journal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gameserver.framework.rooms import commands
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Ended, Event, Recorded, Started
from gameserver.framework.rooms.snapshots import RoomInfo, Scene
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Departed, Undone, visible
from gameserver.framework.rules.referee import Referee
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

    def holds_effect_of(self, command: Command[Any]) -> bool:
        """Whether the player's unanswered command was stored. It sends one at a time."""
        untold = self.stored.entries[self._first : self._end]
        own = [entry for entry in untold if getattr(entry, "seat", -1) == self._seat]
        if isinstance(command, commands.Play):
            return any(isinstance(entry, Acted) and not entry.transient for entry in own)
        if isinstance(command, commands.Resign | commands.Leave):
            return any(isinstance(entry, Departed) for entry in own)
        is_consent = isinstance(command, commands.AskUndo | commands.AnswerUndo)
        return is_consent and any(isinstance(entry, Undone) for entry in untold)

    def events(self) -> Iterator[tuple[Event, RoomInfo]]:
        stored, seat = self.stored, self._seat
        room = self.scene.room if self.scene and self._is_live else self.room
        if room.match is None or room.match.id != stored.summary.id:
            return
        referee = Referee.replay(self.rules, stored.opening, stored.entries[: self._first])
        if self.room.match is None:
            yield Started(room.match, None, referee.position.on_turn, referee.view(seat), ()), room
        for number, entry in enumerate(stored.entries[self._first : self._end], self._first):
            if isinstance(entry, Undone):
                referee = Referee.replay(self.rules, stored.opening, stored.entries[: number + 1])
            else:
                referee.apply(entry)
            on_turn, is_last = referee.position.on_turn, referee.position.outcome is not None
            seen = entry if is_last else visible(entry, seat)
            if seen is not None and not (isinstance(entry, Acted) and entry.transient):
                members = (*room.members, *self.room.members)
                member = next((m for m in members if m.seat == getattr(entry, "seat", -1)), None)
                yield Recorded(seen, member, on_turn, is_last, referee.view(seat), number), room
        if not self._is_live and stored.summary.outcome is not None:
            yield Ended(room.match, stored.summary.outcome), replace(room, match=None)

    @property
    def _is_live(self) -> bool:
        return self.scene is not None and self.scene.room.match is not None

    @property
    def _first(self) -> int:
        return self.heard if self.room.match else 0

    @property
    def _end(self) -> int:
        return self.scene.entries if self.scene and self._is_live else len(self.stored.entries)

    @property
    def _seat(self) -> int | None:
        seats = reversed(self.stored.summary.seats)
        return next((each.seat for each in seats if each.player == self.player), None)
