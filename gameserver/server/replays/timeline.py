"""A match cut into the steps that a replay moves by, each with the words that describe it."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import with_names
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
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.rules.secrecy import visible
from gameserver.framework.values import Json, frozen, replace
from gameserver.server.replays.narration import Line, Narration, StoredLines
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.statistics import Statistics
from gameserver.server.replays.verdicts import DROPPING_OUT

REALTIME_STEP_MS = 100
PAGE = 4000
_NOTE_LENGTH = 400
_LATEST = 2**53

Wording = Callable[[int, Acted | TimedOut], str]


@frozen
class Note:
    kind: str
    seat: int | None
    text: str
    ms: int | None = None
    """The thinking time, if this ends a move."""
    to: tuple[int, ...] | None = None
    """The seats that were told, if it is a private event."""


@frozen
class Step:
    at: int
    notes: list[Note]


class Timeline:
    """A step is one entry, or in real time a tenth of a second. Only the last step ever changes.

    An entry that may not be shown has no step. Its events join the step before it.
    """

    def __init__(
        self,
        *,
        is_realtime: bool,
        is_open: bool,
        follows_hidden: bool,
        opening: tuple[Line, ...],
        replayed: Narration,
    ) -> None:
        """With `follows_hidden`, a step's position is that after the hidden entries behind it.

        `replayed` has the lines of entries that have no stored position.
        """
        self.entries = Packed()
        """Secrets included, for the rules. The steps and statistics hold only what may be shown."""
        self.ends = array("Q", [0])
        """For each step, how many of the entries have been played after it."""
        self.statistics: defaultdict[int, Statistics] = defaultdict(Statistics)
        self._times = array("d", [0])
        self._noted = array("Q")
        """The entries that have a note or lines."""
        self._is_realtime = is_realtime
        self._is_open = is_open
        self._follows_hidden = follows_hidden
        self.has_private_lines = False
        self.line_count = 0
        self._opening = self._admit(opening)
        self._replayed = replayed
        self._stored = StoredLines()
        self._lines: Narration = {}

    def __len__(self) -> int:
        return len(self.ends)

    def extend(self, entries: Packed) -> None:
        first, last, admitted = len(self.entries), self._opening, self._opening
        for number, (entry, patch) in enumerate(
            zip(entries, entries.positions, strict=True), first
        ):
            lines = self._stored.after(entry, patch) or self._replayed.get(number, ())
            if lines and lines is not last:
                last, admitted = lines, self._admit(lines)
            if lines and admitted:
                self._lines[number] = admitted
            has_lines, shown = number in self._lines, self._shown(entry)
            if shown is not None:
                self._reach(max(min(entry.at, _LATEST), self._times[-1]), number + 1)
            elif has_lines or self._follows_hidden:
                self.ends[-1] = number + 1
            if isinstance(shown, Acted | Faulted | Departed | TimedOut):
                self.statistics[shown.seat].count(shown)
            if has_lines or (shown and self._note(shown)):
                self._noted.append(number)
        self.entries += entries

    def page(self, since: int, word: Wording, names: Sequence[str]) -> Iterator[Step]:
        """The steps from this one on, until they and their notes fill a page.

        `word` is given each move or timeout that may be shown, with its entry's number.
        """
        size = 0
        for step in range(since, len(self)):
            notes = list(islice(self._notes(step, word, names), PAGE))
            yield Step(int(self._times[step]), notes)
            size += 1 + len(notes)
            if size >= PAGE:
                return

    def _notes(self, step: int, word: Wording, names: Sequence[str]) -> Iterator[Note]:
        if step == 0:
            yield from _as_notes(self._opening, names)
        first = bisect_left(self._noted, self.ends[step - 1]) if step else 0
        for number in self._noted[first : bisect_left(self._noted, self.ends[step])]:
            entry = self._shown(self.entries[number])
            if entry and (note := self._note(entry)):
                if isinstance(entry, TimedOut) or (isinstance(entry, Acted) and entry.actions):
                    note = replace(note, text=word(number, entry)[:_NOTE_LENGTH])
                yield note
            yield from _as_notes(self._lines.get(number, ()), names)

    def _admit(self, lines: tuple[Line, ...]) -> tuple[Line, ...]:
        """Those that may be shown."""
        kept = tuple(each for each in lines if self._is_open or each.to is None)
        self.has_private_lines |= any(each.to for each in kept)
        self.line_count += len(kept)
        return kept

    def _shown(self, entry: Entry) -> Entry | None:
        return entry if self._is_open and not isinstance(entry, Called) else visible(entry, None)

    def _reach(self, at: float, end: int) -> None:
        is_same_moment = at // REALTIME_STEP_MS == self._times[-1] // REALTIME_STEP_MS
        if self._is_realtime and is_same_moment and len(self) > 1:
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
                tried = f"{_spell_refused(entry.action)}: " if entry.action else ""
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


def _as_notes(lines: tuple[Line, ...], names: Sequence[str]) -> Iterator[Note]:
    return (Note("event", None, with_names(each.text, names), None, each.to) for each in lines)


def in_words(move: Acted | TimedOut, texts: Sequence[str | None] = ()) -> str:
    """`texts` are the game's own words, if it has a `move_text`."""
    if isinstance(move, TimedOut):
        return ": ".join(filter(None, [DROPPING_OUT[Reason.TIMEOUT], *texts]))
    if not texts:
        return spell(*move.actions)
    return "; ".join(text or spell(each) for text, each in zip(texts, move.actions, strict=True))


def spell(*actions: Action) -> str:
    """As in "place 7, 7" or "step 1 → 2 → 3"."""
    match actions:
        case [Action(name=name, args={"value": value, **others})] if name == ANSWER and not others:
            return f"answered {_answer(value)}"[:_NOTE_LENGTH]
    phrases = (
        f"{_words(name)} {' → '.join(_values(each.args) for each in run)}".strip()
        for name, run in groupby(actions, key=lambda action: action.name)
    )
    return "; ".join(phrases)[:_NOTE_LENGTH]


def _spell_refused(action: Action) -> str:
    """As in "step (direction 6)", since "step 6" would read as the sixth step."""
    if action.name == ANSWER or not action.args:
        return spell(action)
    return f"{_words(action.name)} ({_answer(action.args)})"[:_NOTE_LENGTH]


def _answer(value: Json) -> str:
    """As in "wood 2, ore 1". No signature says what its parts are, so they keep their names."""
    if isinstance(value, dict) and value:
        return ", ".join(f"{_words(key)} {_values(it, is_inner=True)}" for key, it in value.items())
    return _values(value) or "nothing"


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
