"""The latest events of a match, for those who come later."""

from collections import Counter
from collections.abc import Iterable
from typing import Final

from gameserver.framework.rules.entries import Emitted, Entry
from gameserver.framework.values import replace

KEPT: Final = 50
"""For each seat by itself, or an event that it lost would tell of hidden ones."""


class EventLog:
    def __init__(self) -> None:
        self._kept: list[tuple[Entry | None, Emitted]] = []
        self._limit = 2 * KEPT
        self.withdrawn: tuple[Emitted, ...] = ()
        """By the last undo."""

    def add(self, entry: Entry | None, events: Iterable[Emitted]) -> None:
        self._kept += [(entry, each) for each in (dated(events, entry) if entry else events)]
        if len(self._kept) > self._limit:
            self._prune()

    def keep_only(self, line: Iterable[Entry]) -> None:
        """After an undo."""
        standing = {id(None), *map(id, line)}
        self.withdrawn = tuple([event for entry, event in self._kept if id(entry) not in standing])
        self._kept = [it for it in self._kept if id(it[0]) in standing]

    def everything(self) -> tuple[Emitted, ...]:
        return tuple([event for _, event in self._kept])

    def shown_to(self, seat: int | None) -> tuple[Emitted, ...]:
        return visible_events(self.everything(), seat)[-KEPT:]

    def _prune(self) -> None:
        public, kept = 0, []
        private: Counter[int] = Counter()
        for entry, event in reversed(self._kept):
            if public == KEPT:
                break
            if event.to is None or any(private[seat] < KEPT for seat in event.to):
                kept.append((entry, event))
                public += event.to is None
                private.update(event.to or ())
        self._kept, self._limit = kept[::-1], 2 * max(KEPT, len(kept))


def dated(events: Iterable[Emitted], entry: Entry) -> tuple[Emitted, ...]:
    return tuple([replace(each, at=entry.at) for each in events])


def visible_events(events: Iterable[Emitted], seat: int | None) -> tuple[Emitted, ...]:
    """Without their audiences, which are not the recipient's to know."""
    return tuple(
        [
            each if each.to is None else replace(each, to=None)
            for each in events
            if each.to is None or seat in each.to
        ]
    )
