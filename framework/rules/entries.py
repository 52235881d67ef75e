"""A match's history: an opening, then entries. These shapes are the journal's format."""

from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from pydantic import Field, TypeAdapter

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import Json, JsonObject, frozen

EDITION = 2
"""Of the referee's own rules. A stored match is replayed by the edition that it was played by.

In edition 1, sets kept Python's order, waiting and transient actions shared their chance with
other steps, and a player who had dropped out could still win on points.
"""


@frozen
class Timer:
    name: str
    due: int
    is_public: bool


@frozen
class Emitted:
    """An event of the game's own. Without `to`, it is for everyone."""

    name: str
    data: Json = None
    text: str = ""
    to: tuple[int, ...] | None = None
    at: int = 0
    """The time of its entry, once a room has told of it."""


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
    edition: int = 1
    time_control: TimeControl | None = None
    timers: tuple[Timer, ...] = ()
    is_turn_secret: bool = False
    seat_times: tuple[TimeControl, ...] = ()
    """In place of `time_control`, if the seats have different times."""
    book_steps: int = 0
    """The first so many actions were played for the players, and earn no increment."""
    events: tuple[Emitted, ...] = ()
    is_waiting: bool = False
    """Whether `setup` has only come as far as its first await."""
    is_private: bool = False
    """Whether `setup` has made use of an identity, which nobody may be shown."""
    secret_record: bool = False
    identities: tuple[str | None, ...] = ()
    """By seat. They are never stored here, but are looked up when the match is resumed."""


# In every entry, `at` is milliseconds since the match began, less any that the server lost.
# An undo takes that time back too. `ms` is how long the clock has run in the turn.
# A `hidden` entry is one of which only its own seat may know, until the match is over.


@frozen
class Acted:
    """A seat's actions, taken together. If they are `secret`, others get the entry without them."""

    at: int
    seat: int
    actions: tuple[Action, ...]
    ms: int = 0
    ends_turn: bool = True
    transient: bool = False
    secret: bool = False
    kind: Literal["acted"] = "acted"
    hidden: bool = False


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
    ms: int = 0
    """Set if its clock ran out."""


@frozen
class Ticked:
    at: int
    kind: Literal["ticked"] = "ticked"


@frozen
class TimeUp:
    at: int
    kind: Literal["time_up"] = "time_up"


@frozen
class TimedOut:
    """A seat's clock ran out, in a game with `on_timeout`."""

    at: int
    seat: int
    ms: int = 0
    hidden: bool = False
    kind: Literal["timed_out"] = "timed_out"


@frozen
class TimerFired:
    at: int
    name: str
    ms: int = 0
    hidden: bool = False
    kind: Literal["timer"] = "timer"


@frozen
class Undone:
    """The last `count` actions that stood, transient ones aside, were taken back for `seat`."""

    at: int
    seat: int
    count: int
    kind: Literal["undone"] = "undone"
    alone: bool = False
    """Whether the rules allowed it without anyone's consent. The clock then runs on."""
    hidden: bool = False


@frozen
class Called:
    """What came of the call that a rule was waiting for. Nobody is ever shown this entry."""

    at: int
    result: Json = None
    error: str | None = None
    kind: Literal["called"] = "called"


RuleStep = Acted | Arrived | Departed | Ticked | TimeUp | TimedOut | TimerFired | Called


@frozen
class Failed:
    """The rules failed at `step`, which was not taken, or with None at showing the position.

    `rules` is their fingerprint. If it is `secret`, nobody sees the step until the match is over.
    """

    at: int
    step: Annotated[RuleStep, Field(discriminator="kind")] | None
    rules: str = ""
    secret: bool = False
    kind: Literal["failed"] = "failed"


@frozen
class Revised:
    """The match went on by other rules, from its stored position. `was` is the version before."""

    at: int
    version: int
    was: int
    kind: Literal["revised"] = "revised"


Entry = RuleStep | Faulted | Undone | Failed | Revised

ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])
OPENING = TypeAdapter(Opening)

_ENCODER = msgspec.json.Encoder()


def dump_entry(entry: Entry) -> str:
    """What `ENTRY` would write, in a fifth of the time."""
    return _ENCODER.encode(entry).decode()


def standing(entries: Iterable[Entry]) -> list[Entry]:
    """The line of play that stands, once every undo has been carried out."""
    line: list[Entry] = []
    for entry in entries:
        if isinstance(entry, Undone):
            take_back(line, entry.count)
        else:
            line.append(entry)
    return line


def take_back(line: list[Entry], count: int) -> int:
    """Remove the last actions, and what time did since. Gives how many entries were before them."""
    kept: list[Entry] = []
    while count and line:
        entry = line.pop()
        if isinstance(entry, Acted):
            count -= not entry.transient
        elif isinstance(entry, Faulted | Arrived | Departed | Failed | Revised):
            kept.append(entry)
    untouched = len(line)
    line += reversed(kept)
    return untouched
