"""What a room's owner stored, but died before telling: made again from the journal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gameserver.framework.match.positions import each_stored
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Ended, Event, Recorded, Shown, Started
from gameserver.framework.rooms.info import RoomInfo, Scene
from gameserver.framework.rooms.missed import missed_events
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Departed, Failed, Revised, Undone
from gameserver.framework.rules.exact_reader import Misfit
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.secrecy import visible
from gameserver.framework.storage.records import StoredMatch


@dataclass(frozen=True)
class Gap:
    """What lies between the room as a player last heard of it, and its scene at the new owner."""

    newest: Rules | None
    """This node's rules of the game. During a deploy they may not be the match's."""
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
        stored = self.stored
        room = self.scene.room if self.scene and self._is_live else self.room
        if room.match is None or room.match.id != stored.summary.id:
            return
        for event in self._missed(replace(room, members=(*room.members, *self.room.members))):
            yield event, room
        if not self._is_live and stored.summary.outcome is not None:
            after = self.scene.room if self.scene else replace(room, match=None)
            yield Ended(room.match, stored.summary.outcome), after

    @property
    def rules(self) -> Rules | None:
        """Those that show the match as its owner does, if this node has them."""
        version = self.stored.summary.rules_version
        rules = self.newest.for_version(version) if self.newest else None
        return None if rules and self._is_live and rules.version != version else rules

    def _missed(self, room: RoomInfo) -> list[Event]:
        stored, scene = self.stored, self.scene if self._is_live else None
        heard = self.heard if self.room.match else None
        if rules := self.rules:
            with suppress(IllegalMove, Misfit, RuleError):
                told = [*missed_events(rules, stored, room, self._seat, heard, self.end)]
                untold = stored.entries[max(0, self._first - stored.first) :]
                is_revised = any(isinstance(entry, Revised) for entry in untold)
                return [*told, self._shown(scene)] if scene and is_revised else told
        if scene is None:
            return [*self._bare_entries(room)]
        if heard is None and room.match is not None:
            parts = scene.on_turn, scene.view, scene.history, scene.clocks, self._numbers(scene)
            return [Started(room.match, None, *parts)]
        return [*self._bare_entries(room), self._shown(scene)]

    def _bare_entries(self, room: RoomInfo) -> Iterator[Recorded]:
        """Without views and clocks, which only the rules can give."""
        stored = self.stored
        on_turn = self.scene.on_turn if self.scene else ()
        by_seat = {each.seat: each for each in reversed(room.members)}
        steps = zip(stored.entries, each_stored(stored.positions), strict=True)
        for number, (entry, after) in enumerate(steps, stored.first):
            is_told = not isinstance(entry, Failed | Revised) and self._first <= number < self.end
            if not is_told or (isinstance(entry, Acted) and entry.transient):
                continue
            if seen := visible(entry, self._seat):
                seats = (
                    tuple(after["on_turn"]) if after and not after["is_turn_secret"] else on_turn
                )
                member = by_seat.get(getattr(entry, "seat", -1))
                yield Recorded(seen, member, seats, bool(after and after["is_over"]), None, None)

    def _shown(self, scene: Scene) -> Shown:
        return Shown(scene.view, scene.on_turn, scene.clocks, self._numbers(scene))

    def _numbers(self, scene: Scene) -> tuple[int | None, ...]:
        seats = range(len(self.stored.summary.seats))
        return tuple(scene.decision if seat == self._seat else None for seat in seats)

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
