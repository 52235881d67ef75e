"""The positions that are stored beside a match's entries, so that its past needs no rules.

Each is a patch of the one before, or is whole. A real-time match stores one a second.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Final

import msgspec

from gameserver.framework.patches import UNCHANGED, apply_patch, diff
from gameserver.framework.rules import snapshots
from gameserver.framework.rules.entries import Arrived, Departed, Entry, Undone
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.snapshots import Fields
from gameserver.framework.values import Json

_REALTIME_GAP: Final = 1000
_ENCODER: Final = msgspec.json.Encoder()


def capture(referee: Referee, decisions: Sequence[int]) -> Fields:
    stored = snapshots.capture(referee.rules, referee.position)
    stored["decisions"] = list(decisions)
    return stored


def as_text(stored: object) -> str:
    try:
        return _ENCODER.encode(stored).decode()
    except UnicodeEncodeError:  # a lone surrogate, which only this slower encoder can escape
        return json.dumps(stored, separators=(",", ":"))


class Chain:
    def __init__(self) -> None:
        self.is_behind = False
        """Whether the last entry has no position."""
        self._last: Fields | None = None
        self._due = 0
        self._events: list[Json] = []

    def restart(self) -> None:
        """The next one is whole, since it may be read without those before it."""
        self._last = None

    def after(self, entry: Entry | None, referee: Referee, decisions: Sequence[int]) -> str:
        """The text to store beside this entry, which may be empty. With None, it never is."""
        position = referee.position
        is_realtime = referee.rules.is_realtime
        if position.events and entry is not None and not isinstance(entry, Undone):
            # A world's effects are many, and only those with words are of use later.
            kept = [each for each in position.events if each.text or not is_realtime]
            self._events += [
                [e.name, e.data, e.text, e.to if e.to is None else [*e.to]] for e in kept
            ]
        if is_realtime:
            is_usual = entry is not None and position.outcome is None and position.step > 0
            if is_usual and position.now < self._due:
                self.is_behind = True
                return ""
            self.is_behind, self._due = False, position.now + _REALTIME_GAP
        # An undo removes the entries before it from the line of play, but for these.
        last = None if isinstance(entry, (Arrived, Departed)) else self._last
        stored = capture(referee, decisions)
        if self._events:
            stored[snapshots.EVENTS], self._events = self._events, []
        self._last = None if isinstance(entry, Undone) else stored
        patch = [stored] if last is None else diff(last, stored)
        return "{}" if patch is UNCHANGED else as_text(patch)


def last_stored(patches: Sequence[str], count: int) -> int:
    """How many of the first `count` entries lead up to the last position among them."""
    while count > 0 and not patches[count - 1]:
        count -= 1
    return max(0, count)


def stored_after(
    patches: Sequence[str], count: int, known: int = 0, then: Fields | None = None
) -> Fields:
    """The position beside the last of `count` entries. After `known` of them, it was `then`."""
    first = count
    while first > 0 and first != known and not patches[first - 1].startswith("["):
        first -= 1
    stored = then if then and first == known else followed({}, patches[max(0, first - 1)])
    for number in range(first, count):
        if patch := patches[number]:
            stored = followed(stored, patch)
    return stored


def each_stored(patches: Sequence[str]) -> Iterator[Fields | None]:
    stored: Fields = {}
    for patch in patches:
        yield (stored := followed(stored, patch)) if patch else None


def followed(stored: Fields, patch: str) -> Fields:
    after: Fields = apply_patch(stored, json.loads(patch))
    return after
