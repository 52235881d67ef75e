"""The one filter for the secrets in a match's history."""

from collections.abc import Iterable

from gameserver.framework.rules.entries import (
    Acted,
    Called,
    Entry,
    Failed,
    Faulted,
    TimedOut,
    TimerFired,
    Undone,
    standing,
)
from gameserver.framework.values import replace


def visible(entry: Entry, seat: int | None) -> Entry | None:
    """What a seat, or with None the public, may know of an entry while the match runs."""
    match entry:
        case Acted(secret=True) if entry.seat != seat:
            return None if entry.hidden else replace(entry, actions=())
        case Faulted(secret=True) | TimedOut(hidden=True) if entry.seat != seat:
            return None
        case Undone(hidden=True) if entry.seat != seat:
            return None
        case TimerFired(hidden=True) | Called():
            return None
        case Failed(secret=True):
            return replace(entry, step=None)
    return entry


def visible_line(entries: Iterable[Entry], seat: int | None) -> tuple[Entry, ...]:
    return tuple(filter(None, (visible(entry, seat) for entry in standing(entries))))
