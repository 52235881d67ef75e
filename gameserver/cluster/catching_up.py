"""What a room's owner stored, but died before telling: made again from the journal."""

from collections.abc import Iterator

from gameserver.framework.rooms import commands
from gameserver.framework.rooms.commands import RoomCommand
from gameserver.framework.rooms.events import Event, Recorded, Started
from gameserver.framework.rooms.snapshots import MatchInfo, RoomInfo
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Departed, Entry, Undone, visible
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage.records import StoredMatch


def start_of(stored: StoredMatch, rules: Rules, match: MatchInfo, seat: int | None) -> Started:
    referee = Referee.replay(rules, stored.opening)
    return Started(match, None, referee.position.on_turn, referee.view(seat), ())


def missed_entries(
    stored: StoredMatch, rules: Rules, room: RoomInfo, seat: int | None, numbers: range
) -> Iterator[Event]:
    entries = stored.entries[: numbers.stop]
    referee = Referee.replay(rules, stored.opening, entries[: numbers.start])
    for number in range(numbers.start, len(entries)):
        entry = entries[number]
        if isinstance(entry, Undone):
            referee = Referee.replay(rules, stored.opening, entries[: number + 1])
        else:
            referee.apply(entry)
        position = referee.position
        is_last = position.outcome is not None
        seen = entry if is_last else visible(entry, seat)
        if seen is not None and not (isinstance(entry, Acted) and entry.transient):
            actor = getattr(entry, "seat", None)
            member = next((m for m in room.members if actor is not None and m.seat == actor), None)
            yield Recorded(seen, member, position.on_turn, is_last, referee.view(seat), number)


def took_effect(command: RoomCommand[object], entries: tuple[Entry, ...], seat: int | None) -> bool:
    """Whether these entries, which a player has not heard of, hold its unanswered command."""
    own = [entry for entry in entries if getattr(entry, "seat", -1) == seat]
    if isinstance(command, commands.Play):
        return any(isinstance(entry, Acted) and not entry.transient for entry in own)
    if isinstance(command, commands.Resign | commands.Leave):
        return any(isinstance(entry, Departed) for entry in own)
    is_consent = isinstance(command, commands.AskUndo | commands.AnswerUndo)
    return is_consent and any(isinstance(entry, Undone) for entry in entries)
