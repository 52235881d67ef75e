"""The lines that a match's events add to its move list."""

import json
from collections.abc import Iterable, Iterator

from gameserver.framework.patches import apply_patch
from gameserver.framework.rules import snapshots
from gameserver.framework.rules.entries import Emitted, Entry, Failed, Faulted, Revised
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.snapshots import EVENTS, Fields
from gameserver.framework.values import frozen

LINE_LENGTH = 400

_RUN_NO_RULE = Faulted, Failed, Revised


@frozen
class Line:
    text: str
    to: tuple[int, ...] | None = None
    """With None, it is for everyone."""


Narration = dict[int, tuple[Line, ...]]
"""By the number of the entry, from 0."""


def lines_of(events: Iterable[Emitted]) -> tuple[Line, ...]:
    return tuple(Line(each.text[:LINE_LENGTH], each.to) for each in events if each.text)


def narrated(entries: Iterable[Entry], referee: Referee, into: Narration) -> Iterator[Entry]:
    """Pass on entries that the referee takes one by one, and note the lines of each."""
    for number, entry in enumerate(entries):
        if not isinstance(entry, _RUN_NO_RULE) and (lines := lines_of(referee.position.events)):
            into[number] = lines
        yield entry


class StoredLines:
    """Follows only the events in the patches that are stored beside a match's entries."""

    def __init__(self) -> None:
        self._stored: Fields = {}
        self._lines: tuple[Line, ...] = ()

    def after(self, entry: Entry, patch: str) -> tuple[Line, ...]:
        if f'"{EVENTS}"' in patch:
            try:
                self._follow(patch)
            except (AttributeError, LookupError, TypeError, ValueError):  # as a visitor's may
                self._stored, self._lines = {}, ()
        elif patch.startswith("["):
            self._stored, self._lines = {}, ()
        return self._lines if patch and not isinstance(entry, _RUN_NO_RULE) else ()

    def _follow(self, text: str) -> None:
        patch = json.loads(text)
        if isinstance(patch, list):
            self._stored = {EVENTS: patch[0].get(EVENTS, ())}
        elif EVENTS in patch:
            self._stored = apply_patch(self._stored, {EVENTS: patch[EVENTS]})
        events = snapshots.events_in(self._stored)
        self._lines = lines_of(each for each in events if isinstance(each.text, str))
