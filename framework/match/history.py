"""The recent part of a match, so that nothing on the reactor grows with the match's length."""

from typing import Final

from gameserver.framework.match.decisions import Decisions
from gameserver.framework.rules import snapshots
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.entries import Entry, Undone, take_back
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage.records import Snapshot

SPAN: Final = 5000
REALTIME_SPAN: Final = 500


class History:
    """It begins at a base position, which is the opening or else is stored as a snapshot.

    One span of entries after the base, it marks the position. One more span later, the mark
    becomes the base. No undo goes back past the base, so a restart replays two spans at most.
    """

    def __init__(self, match: str, referee: Referee, snapshot: Snapshot | None = None) -> None:
        """The referee stands at the base."""
        self.line: list[Entry] = []
        """The entries that stand. A real-time game, which has no undo, keeps none."""
        self.first = snapshot.entries if snapshot else 0
        """How many entries came before the base."""
        self.decisions = Decisions(match, referee.position, snapshot.decisions if snapshot else ())
        self._match = match
        self._keeps_line = not referee.rules.is_realtime
        self._base = referee.checkpoint()
        self._span = SPAN if self._keeps_line else REALTIME_SPAN
        self._mark: Checkpoint | None = None
        self._mark_index = self._mark_number = 0
        self._mark_decisions: tuple[int, ...] = ()

    def add(self, referee: Referee, entry: Entry) -> tuple[int, ...]:
        """The referee has taken this entry. Gives the seats whose decisions have lapsed by it."""
        if self._keeps_line and not isinstance(entry, Undone):
            self.line.append(entry)
        return self.decisions.follow(entry, referee.position)

    def redo(self, referee: Referee, entry: Entry) -> Referee:
        """Play an entry of the journal again, and give the referee that stands after it."""
        if isinstance(entry, Undone):
            referee = self.undo(referee, entry.count)
        else:
            referee.apply(entry)
        self.add(referee, entry)
        return referee

    def undo(self, referee: Referee, count: int) -> Referee:
        """A referee for the line without its last `count` actions."""
        line = self.line.copy()
        if take_back(line, count) < self._mark_index:
            self._mark, self._mark_index = None, 0
        rewound = referee.from_checkpoint(self._mark or self._base, line[self._mark_index :])
        self.line = line
        return rewound

    def move_on(self, referee: Referee, entries: int) -> Snapshot | None:
        """The journal has this many entries. If the base moves, give its snapshot to store."""
        behind = entries - self.first
        if behind < self._span:
            return None
        if self._mark is None:
            self._mark = referee.checkpoint()
            self._mark_index, self._mark_number = len(self.line), entries
            self._mark_decisions = tuple(self.decisions.numbers)
        if behind < 2 * max(self._span, self._mark.span):
            return None
        self._base, self.first, decisions = self._mark, self._mark_number, self._mark_decisions
        del self.line[: self._mark_index]
        self._mark, self._mark_index = None, 0
        self.move_on(referee, entries)
        position = snapshots.dump(self._base.restore())
        return None if position is None else Snapshot(self._match, self.first, position, decisions)
