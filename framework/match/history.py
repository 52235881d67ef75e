"""The recent part of a match, so that nothing on the reactor grows with the match's length."""

from collections.abc import Sequence
from typing import Final

from gameserver.framework.match import positions
from gameserver.framework.match.decisions import Decisions
from gameserver.framework.match.event_log import EventLog
from gameserver.framework.rules import inexact, snapshots
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.entries import Entry, Failed, Faulted, Revised, Undone, take_back
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.snapshots import Fields
from gameserver.framework.storage.records import Snapshot

SPAN: Final = 5000
REALTIME_SPAN: Final = 500


class History:
    """It begins at a base position, which is the opening or else is stored as a snapshot.

    One span of entries after the base, it marks the position. One more span later, the mark
    becomes the base. No undo goes back past the base, so a restart replays two spans at most.
    """

    def __init__(
        self, match: str, referee: Referee, first: int = 0, numbers: Sequence[int] = ()
    ) -> None:
        """The referee stands at the base, and `numbers` are the seats' decisions there."""
        self.line: list[Entry] = []
        """The entries that stand. A real-time game, which has no undo, keeps none."""
        self.floor = 0
        """How many of them were played by other rules, and so can never be taken back."""
        self.first = first
        """How many entries came before the line."""
        self.decisions = Decisions(match, referee.position, numbers)
        self.faults: dict[int, int] = {}
        """By seat, how many refusals of this turn are on record."""
        self.chain = positions.Chain()
        self.events = EventLog()
        self._match = match
        self._keeps_line = not referee.rules.is_realtime
        self._base = referee.checkpoint()
        self._span = SPAN if self._keeps_line else REALTIME_SPAN
        self._turns = referee.position.turns
        self._mark: Checkpoint | None = None
        self._mark_index = self._mark_number = 0
        self._mark_decisions: tuple[int, ...] = ()

    def add(self, referee: Referee, entry: Entry) -> tuple[int, ...]:
        """The referee has taken this entry. Gives the seats whose decisions have lapsed by it."""
        if self._keeps_line and not isinstance(entry, Undone):
            self.line.append(entry)
        if isinstance(entry, Faulted):
            self.faults[entry.seat] = self.faults.get(entry.seat, 0) + 1
        else:
            position = referee.position
            if position.events and not isinstance(entry, Undone):
                self.events.add(entry, position.events)
            if position.turns != self._turns:
                self._turns = position.turns
                self.faults.clear()
        return self.decisions.follow(entry, referee.position)

    def recall(self, entry: Entry, stored: Fields | None) -> None:
        """Take an entry from before the base, with the position that is stored beside it."""
        if isinstance(entry, Undone):
            take_back(self.line, entry.count)
            self.events.keep_only(self.line)
        elif self._keeps_line and not isinstance(entry, (Failed, Revised)):
            self.line.append(entry)
        self.floor = len(self.line)
        if stored is not None:
            self.decisions.recall(entry, stored["decisions"])
            self.events.add(entry, snapshots.events_in(stored))

    def redo(self, referee: Referee, entry: Entry) -> Referee:
        """Play an entry of the journal again, and give the referee that stands after it."""
        if isinstance(entry, (Failed, Revised)):
            return referee
        if isinstance(entry, Undone):
            referee = self.undo(referee, entry.count)
        else:
            referee.apply(entry)
        self.add(referee, entry)
        return referee

    def undo(self, referee: Referee, count: int) -> Referee:
        """A referee for the line without its last `count` actions."""
        if inexact.is_inexact(referee.game):
            inexact.report_copy(referee.game)
        line = self.line.copy()
        if take_back(line, count) < self._mark_index:
            self._mark, self._mark_index = None, 0
        since = line[max(self._mark_index, self.floor) :]
        rewound = referee.from_checkpoint(self._mark or self._base, since)
        self.line = line
        self.events.keep_only(line)
        return rewound

    def move_on(self, referee: Referee, entries: int) -> Snapshot | None:
        """The journal has this many entries. If the base moves, give its snapshot to store."""
        behind = entries - self.first
        if behind < self._span or referee.position.wait is not None:
            return None
        if self._mark is None:
            self._mark = referee.checkpoint()
            self._mark_index, self._mark_number = len(self.line), entries
            self._mark_decisions = tuple(self.decisions.numbers)
            self.chain.restart()
        if behind < 2 * max(self._span, self._mark.span):
            return None
        self._base, self.first, decisions = self._mark, self._mark_number, self._mark_decisions
        del self.line[: self._mark_index]
        self._mark, self._mark_index, self.floor = None, 0, 0
        self.move_on(referee, entries)
        return self._snapshot(referee.from_checkpoint(self._base), self.first, decisions)

    def snapshot(self, referee: Referee, entries: int) -> Snapshot | None:
        """Of the position as it stands. Only a match with no line to show may begin there."""
        self.chain.restart()
        self.first, self._mark = entries, None
        return self._snapshot(referee, entries, self.decisions.numbers)

    def _snapshot(self, referee: Referee, entries: int, numbers: Sequence[int]) -> Snapshot | None:
        """None if the state holds something that only a replay from the start can bring back."""
        stored = positions.capture(referee, numbers)
        is_exact = not snapshots.inexact_fields(stored) and snapshots.WAITING not in stored
        return Snapshot(self._match, entries, positions.as_text(stored)) if is_exact else None
