"""A match's history: an opening, then entries. These shapes are the journal's format."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
from pydantic import Field, TypeAdapter

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.values import JsonObject, frozen


@frozen
class Opening:
    """The position after `setup`, from which the entries replay."""

    options: JsonObject
    state: JsonObject
    seed: str
    seat_count: int
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    used_chance: bool
    lasting: tuple[tuple[int, Action], ...] | None = None
    """Set if JSON cannot bring `state` back exactly. Then `setup` is run again, after these."""


# In every entry, `at` is milliseconds since the match began, less any that the server lost.


@frozen
class Acted:
    """A seat's actions, taken together. `ms` is how long its clock has run in this turn."""

    at: int
    seat: int
    actions: tuple[Action, ...]
    ms: int = 0
    ends_turn: bool = True
    transient: bool = False
    secret: bool = False
    kind: Literal["acted"] = "acted"


@frozen
class Faulted:
    """A refused move or a bad message. For a move, `action` is the one at `step` (from 0)."""

    at: int
    seat: int
    reason: str
    step: int | None = None
    action: Action | None = None
    secret: bool = False
    kind: Literal["faulted"] = "faulted"


@frozen
class Arrived:
    at: int
    seat: int
    kind: Literal["arrived"] = "arrived"


@frozen
class Departed:
    at: int
    seat: int
    cause: Reason
    kind: Literal["departed"] = "departed"


@frozen
class Ticked:
    at: int
    kind: Literal["ticked"] = "ticked"


@frozen
class TimeUp:
    at: int
    kind: Literal["time_up"] = "time_up"


@frozen
class Undone:
    """The last `count` actions that stood, transient ones aside, were taken back for `seat`."""

    at: int
    seat: int
    count: int
    kind: Literal["undone"] = "undone"


Entry = Acted | Faulted | Arrived | Departed | Ticked | TimeUp | Undone

ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])
OPENING = TypeAdapter(Opening)

_ENCODER = msgspec.json.Encoder()


def dump_entry(entry: Entry) -> str:
    """What `ENTRY` would write, in a fifth of the time."""
    return _ENCODER.encode(entry).decode()


def standing(entries: Iterable[Entry]) -> list[Entry]:
    """The line of play that stands, once every undo has been carried out."""
    line: dict[int, Entry] = {}
    acted: list[int] = []
    for number, entry in enumerate(entries):
        if isinstance(entry, Undone):
            count = entry.count
            while count and acted:
                count -= not getattr(line.pop(acted.pop()), "transient", False)
        else:
            line[number] = entry
            if isinstance(entry, Acted):
                acted.append(number)
    return list(line.values())


def visible(entry: Entry, seat: int | None) -> Entry | None:
    """What a seat, or with None the public, may know of an entry while the match runs."""
    match entry:
        case Acted(secret=True) if entry.seat != seat:
            return replace(entry, actions=tuple(Action(each.name, {}) for each in entry.actions))
        case Faulted(secret=True) if entry.seat != seat:
            return None
    return entry


def visible_line(entries: Iterable[Entry], seat: int | None) -> tuple[Entry, ...]:
    return tuple(filter(None, (visible(entry, seat) for entry in standing(entries))))
