"""A match cut into the steps that a replay moves by, each with the words that describe it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from pydantic_core import to_json

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Departed,
    Entry,
    Faulted,
    Ticked,
    TimeUp,
    Undone,
    visible,
)
from gameserver.framework.values import frozen
from gameserver.server.replays.statistics import Statistics

REALTIME_STEP_MS = 100
PAGE = 4000
_NOTE_LENGTH = 400


@frozen
class Note:
    kind: str
    seat: int | None
    text: str
    ms: int | None = None
    """The thinking time, if this ends a move."""


@dataclass(slots=True)
class Step:
    at: int
    end: int
    """How many of the timeline's entries have been played after it."""
    notes: list[Note] = field(default_factory=list)


class Timeline:
    """A step is one entry, or in real time a tenth of a second. Only the last step ever changes."""

    def __init__(self, *, is_realtime: bool, is_over: bool) -> None:
        self.entries: list[Entry] = []
        """Secrets included, for the rules. The steps and statistics hold only what may be shown."""
        self.steps = [Step(0, 0)]
        self.statistics: defaultdict[int, Statistics] = defaultdict(Statistics)
        self._is_realtime = is_realtime
        self._is_over = is_over

    def add(self, entry: Entry) -> None:
        shown = entry if self._is_over else visible(entry, None)
        if shown is None:
            return
        self.entries.append(entry)
        step = self._step_for(max(entry.at, self.steps[-1].at))
        step.end = len(self.entries)
        if isinstance(shown, Acted | Faulted):
            self.statistics[shown.seat].count(shown)
        if note := self._note(shown):
            step.notes.append(note)

    def page(self, since: int) -> Iterator[Step]:
        """The steps from this one on, until they and their notes fill a page."""
        size = 0
        for step in self.steps[since : since + PAGE]:
            yield step
            size += 1 + len(step.notes)
            if size >= PAGE:
                return

    def _step_for(self, at: int) -> Step:
        last = self.steps[-1]
        is_same_moment = at // REALTIME_STEP_MS == last.at // REALTIME_STEP_MS
        if not (self._is_realtime and is_same_moment and last.end):
            self.steps.append(Step(at, last.end))
        return self.steps[-1]

    def _note(self, entry: Entry) -> Note | None:
        match entry:
            case Acted(transient=True) | Ticked() | Undone():
                return None
            case Acted():
                ms = entry.ms if entry.ends_turn and not self._is_realtime else None
                return Note(entry.kind, entry.seat, spell(*entry.actions), ms)
            case Faulted():
                tried = f"{spell(entry.action)}: " if entry.action else ""
                return Note(entry.kind, entry.seat, tried + entry.reason[:_NOTE_LENGTH])
            case Arrived():
                return Note(entry.kind, entry.seat, "joined")
            case Departed():
                return Note(entry.kind, entry.seat, f"out: {entry.cause}")
            case TimeUp():
                return Note(entry.kind, None, "The time is up")


def spell(*actions: Action) -> str:
    """As in "place 7, 7" or "step 1 → 2 → 3"."""
    phrases = (
        f"{name} {' → '.join(map(_arguments, run))}".strip()
        for name, run in groupby(actions, key=lambda action: action.name)
    )
    return "; ".join(phrases)[:_NOTE_LENGTH]


def _arguments(action: Action) -> str:
    return ", ".join(v if isinstance(v, str) else to_json(v).decode() for v in action.args.values())
