"""What a room's owner stored beside the match, but died before telling: found in its new scene."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gameserver.framework.players import Player, Traits
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.chat import LINES_KEPT
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Event, Exit
from gameserver.framework.rooms.info import ChatLine, Member, RoomInfo, Scene, Speaker
from gameserver.framework.rules.entries import Acted, Entry, Faulted, Undone
from gameserver.framework.text import storable

Told = tuple[Event, RoomInfo]


@dataclass(frozen=True, slots=True)
class Known:
    """What a player has been told of a room, beside its `RoomInfo` and its match."""

    chat: tuple[tuple[str, str], ...] = ()
    """Each line's speaker and text."""
    undo_asker: int | None = None

    @classmethod
    def of(cls, scene: Scene) -> "Known":
        return cls(tuple((line.player.id, line.text) for line in scene.chat), scene.undo_asker)

    def after(self, event: Event) -> "Known":
        if isinstance(event, events.Said):
            return replace(
                self, chat=(*self.chat, (event.member.player.id, event.text))[-LINES_KEPT:]
            )
        if isinstance(event, events.UndoAsked):
            return replace(self, undo_asker=event.member.seat)
        if self.undo_asker is not None and _ends_offer(event):
            return replace(self, undo_asker=None)
        return self


@dataclass(frozen=True)
class RoomChanges:
    """Compares the room as a player last heard of it with its scene at the new owner."""

    player: str
    room: RoomInfo
    known: Known
    scene: Scene | None
    """None if the player is no longer in the room."""
    unanswered: tuple[Command[Any], ...]

    def is_stored(self, command: Command[Any]) -> bool:
        """Whether the scene shows that one of the `unanswered` commands took effect."""
        me = next((each for each in self.room.everyone if each.player.id == self.player), None)
        if me is None:
            return False
        if (scene := self.scene) is None:
            return isinstance(command, commands.Leave)
        is_host, asker = me is self.room.everyone[0], self.known.undo_asker
        match command:
            case commands.Say(text):
                line = self.player, storable(text, len(text))
                said = [(each.player.id, each.text) for each in self._new_lines(scene)]
                same = [id(each) for each in self.unanswered if each == command]
                return same.index(id(command)) < said.count(line)
            case commands.AskUndo():
                return scene.undo_asker == me.seat != asker and me.seat is not None
            case commands.AnswerUndo(agree=False):
                return asker not in (None, me.seat, scene.undo_asker)
            case commands.Ready():
                return any(now.ready for now in scene.room.members if _is_same(now, me))
            case commands.Start():
                return is_host and self.room.match is None and scene.room.match is not None
            case commands.Kick(target):
                return is_host and bool(self.room.member(target)) and not scene.room.member(target)
        return False

    def events(self, of_match: Sequence[Told]) -> Iterator[Told]:
        """The match's own events, and the others around them. Their true order is not stored."""
        if (scene := self.scene) is None:
            yield from of_match
            me = self.room.member(self.player)
            if me and commands.Leave() in self.unanswered:
                room = of_match[-1][1] if of_match else self.room
                others = tuple(each for each in room.members if not _is_same(each, me))
                yield events.Left(me, Exit.LEFT), replace(room, members=others)
            return
        asker = self.known.undo_asker
        ending = next((event for event, _ in of_match if _ends_offer(event)), None)
        is_same_offer = ending is None and scene.undo_asker == asker
        if not is_same_offer and not isinstance(_entry_of(ending), Undone):
            yield from ((events.UndoDeclined(it), self.room) for it in _at(self.room, asker))
        if self.room.match is None:
            waiting = replace(scene.room, match=None)
            yield from ((event, waiting) for event in self._of_members(scene.room))
            yield from of_match
        else:
            yield from of_match
            yield from ((event, scene.room) for event in self._of_members(scene.room))
        for line in self._new_lines(scene):
            yield events.Said(self._member_for(line.player, scene), line.text, {}), scene.room
        if not is_same_offer:
            yield from (
                (events.UndoAsked(it), scene.room) for it in _at(scene.room, scene.undo_asker)
            )

    def _of_members(self, room: RoomInfo) -> Iterator[Event]:
        for old in self.room.members:
            if not any(_is_same(old, now) for now in room.members):
                yield events.Left(old, self._exit_of(old))
        if room.screen is not None and room.screen != self.room.screen:
            yield events.ScreenChanged(room.screen)
        for it in room.offers:
            if it.state == "declined" and it not in self.room.offers:
                yield events.Declined(Player(it.player, it.name, "", Traits(), it.account, "", {}))
        for now in room.members:
            before = self.room.member(now.player.id)
            if before is None or not _is_same(before, now):
                yield events.Joined(now)
                continue
            if now.player.name != before.player.name:
                yield events.Renamed(now)
            if now.chosen_seat != before.chosen_seat:
                yield events.SeatChosen(now)
            if now.ready and not before.ready:
                yield events.Readied(now)
            if now.present != before.present and now.player.id != self.player:
                yield events.Returned(now) if now.present else events.WentAway(now)

    def _exit_of(self, member: Member) -> Exit:
        if member.player.id in (it.player for it in self.unanswered if type(it) is commands.Kick):
            return Exit.KICKED
        return Exit.LEFT if member.present else Exit.LOST

    def _new_lines(self, scene: Scene) -> tuple[ChatLine, ...]:
        """A scene has only the latest lines, and none of a deleted account."""
        shown = Known.of(scene).chat
        speakers = {speaker for speaker, _ in shown}
        old = tuple(line for line in self.known.chat if line[0] in speakers)
        shared = min(len(old), len(shown))
        while shared and old[-shared:] != shown[:shared]:
            shared -= 1
        return scene.chat[shared:]

    def _member_for(self, who: Speaker, scene: Scene) -> Member:
        """Of one who came, spoke and went unseen, only the line is left."""
        if member := scene.room.member(who.id) or self.room.member(who.id):
            return member
        player = Player(who.id, who.name, who.protocol, Traits(), who.account, "", {})
        return Member(player, slot=0, arrival=0, ready=False, present=False)


def _is_same(one: Member, other: Member) -> bool:
    """A player who leaves and joins again is a new member."""
    return one.arrival == other.arrival


def _at(room: RoomInfo, seat: int | None) -> list[Member]:
    return [each for each in room.members if seat is not None and each.seat == seat]


def _entry_of(event: Event | None) -> Entry | None:
    return event.entry if isinstance(event, events.Recorded) else None


def _ends_offer(event: Event) -> bool:
    if (entry := _entry_of(event)) is None:
        return isinstance(event, events.UndoDeclined | events.Ended)
    return not (isinstance(entry, Faulted) or (isinstance(entry, Acted) and entry.transient))
