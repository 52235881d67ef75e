"""A match cut into the steps that a replay moves by, each with the words that describe it."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Called,
    Departed,
    Entry,
    Failed,
    Faulted,
    Revised,
    Ticked,
    TimedOut,
    TimerFired,
    TimeUp,
    Undone,
)
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.secrecy import visible
from gameserver.framework.values import Json, frozen, replace
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.statistics import Statistics
from gameserver.server.replays.verdicts import DROPPING_OUT

REALTIME_STEP_MS = 100
PAGE = 4000
_NOTE_LENGTH = 400
_LATEST = 2**53


@frozen
class Note:
    kind: str
    seat: int | None
    text: str
    ms: int | None = None
    """The thinking time, if this ends a move."""


@frozen
class Step:
    at: int
    notes: list[Note]


class Timeline:
    """A step is one entry, or in real time a tenth of a second. Only the last step ever changes."""

    def __init__(self, *, is_realtime: bool, is_over: bool) -> None:
        self.entries = Packed()
        """Secrets included, for the rules. The steps and statistics hold only what may be shown."""
        self.ends = array("Q", [0])
        """For each step, how many of the entries have been played after it."""
        self.statistics: defaultdict[int, Statistics] = defaultdict(Statistics)
        self._times = array("d", [0])
        self._noted = array("Q")
        """The entries that have a note."""
        self._is_realtime = is_realtime
        self._is_over = is_over

    def __len__(self) -> int:
        return len(self.ends)

    def extend(self, entries: Packed) -> None:
        for number, entry in enumerate(entries, len(self.entries)):
            if (shown := self._shown(entry)) is None:
                continue
            self._reach(max(min(entry.at, _LATEST), self._times[-1]), number + 1)
            if isinstance(shown, Acted | Faulted | Departed | TimedOut):
                self.statistics[shown.seat].count(shown)
            if self._note(shown):
                self._noted.append(number)
        self.entries += entries

    def page(self, since: int, word: Callable[[int, Acted | TimedOut], str]) -> Iterator[Step]:
        """The steps from this one on, until they and their notes fill a page.

        `word` is given each move or timeout that may be shown, with its entry's number.
        """
        size = 0
        for step in range(since, len(self)):
            first = bisect_left(self._noted, self.ends[step - 1]) if step else 0
            last = min(bisect_left(self._noted, self.ends[step]), first + PAGE)
            notes = []
            for number in self._noted[first:last]:
                entry = self._shown(self.entries[number])
                if entry and (note := self._note(entry)):
                    if isinstance(entry, TimedOut) or (isinstance(entry, Acted) and entry.actions):
                        note = replace(note, text=word(number, entry)[:_NOTE_LENGTH])
                    notes.append(note)
            yield Step(int(self._times[step]), notes)
            size += 1 + len(notes)
            if size >= PAGE:
                return

    def _shown(self, entry: Entry) -> Entry | None:
        return entry if self._is_over else visible(entry, None)

    def _reach(self, at: float, end: int) -> None:
        is_same_moment = at // REALTIME_STEP_MS == self._times[-1] // REALTIME_STEP_MS
        if self._is_realtime and is_same_moment and self.ends[-1]:
            self.ends[-1] = end
        else:
            self._times.append(at)
            self.ends.append(end)

    def _note(self, entry: Entry) -> Note | None:
        match entry:
            case Acted(transient=True) | Ticked() | Undone() | Called():
                return None
            case Acted():
                ms = entry.ms if entry.ends_turn and not self._is_realtime else None
                return Note(entry.kind, entry.seat, in_words(entry) or "moved", ms)
            case Faulted():
                tried = f"{spell(entry.action)}: " if entry.action else ""
                return Note(entry.kind, entry.seat, tried + entry.reason[:_NOTE_LENGTH])
            case Arrived():
                return Note(entry.kind, entry.seat, "joined")
            case Departed():
                return Note(
                    entry.kind, entry.seat, DROPPING_OUT.get(entry.cause, "left"), entry.ms or None
                )
            case TimedOut():
                return Note(entry.kind, entry.seat, in_words(entry), entry.ms)
            case TimerFired():
                return Note(entry.kind, None, f"Time is up: {_words(entry.name)}")
            case TimeUp():
                return Note(entry.kind, None, "The time is up")
            case Failed(step=Acted() as move):
                return Note(entry.kind, move.seat, f"{in_words(move)}: the rules failed")
            case Failed():
                return Note(entry.kind, None, "The rules failed")
            case Revised():
                to = "" if entry.version == entry.was else f" to version {entry.version}"
                return Note(entry.kind, None, f"The rules were changed{to}")


def in_words(move: Acted | TimedOut, texts: Sequence[str | None] = ()) -> str:
    """`texts` are the game's own words, if it has a `move_text`."""
    if isinstance(move, TimedOut):
        return ": ".join(filter(None, [DROPPING_OUT[Reason.TIMEOUT], *texts]))
    if not texts:
        return spell(*move.actions)
    return "; ".join(text or spell(each) for text, each in zip(texts, move.actions, strict=True))


def spell(*actions: Action) -> str:
    """As in "place 7, 7" or "step 1 → 2 → 3"."""
    phrases = (
        f"{_words(name)} {' → '.join(_values(each.args) for each in run)}".strip()
        for name, run in groupby(actions, key=lambda action: action.name)
    )
    return "; ".join(phrases)[:_NOTE_LENGTH]


def _words(name: str) -> str:
    return name.replace("_", " ")


def _values(value: Json, is_inner: bool = False) -> str:
    match value:
        case dict() | list() | tuple():
            items = value.values() if isinstance(value, dict) else value
            text = ", ".join(_values(each, is_inner=True) for each in items)
            return f"({text})" if is_inner else text
        case bool():
            return "yes" if value else "no"
    return "none" if value is None else str(value)
