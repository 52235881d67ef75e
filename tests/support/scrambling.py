"""A game whose actions change every kind of value in its state, at random."""

from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from enum import Enum
from random import Random
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from gameserver import Game, Grid, IllegalMove, action


class Suit(Enum):
    HEARTS = "h"


class Checked(BaseModel):
    """An assignment replaces its `__dict__`."""

    model_config = ConfigDict(validate_assignment=True, extra="allow")

    held: Any = None
    _hidden: Any = None


@dataclass(slots=True)
class Slotted:
    held: Any = None


@dataclass
class Loose:
    held: Any = None


@dataclass(frozen=True)
class Frozen:
    held: Any = None


class Foreign:
    __slots__ = ("__mangled", "held")

    def __init__(self, held):
        self.held = self.__mangled = held

    def bump(self):
        self.__mangled = [self.__mangled]


_SCALARS = None, 0, 1, True, 1.0, 2**70, "", "list", float("inf"), Suit.HEARTS


def _value(random, known, has_foreign):
    inner = random.choice(_SCALARS)
    makers = [
        *[lambda: inner] * 6,
        *[lambda: [inner, None, inner]] * 3,
        lambda: random.choice(known),
        lambda: ([inner], 2),
        lambda: {"b": inner, "a": []},
        lambda: OrderedDict(b=inner, a=[]),
        lambda: defaultdict(list, b=[inner]),
        lambda: Counter("abb"),
        lambda: deque([inner], maxlen=2),
        lambda: {1, 2},
        lambda: bytearray(b"ab"),
        lambda: Checked(held=[inner]),
        lambda: Slotted([inner]),
        lambda: Loose(inner),
        lambda: Frozen([inner]),
        lambda: Foreign(inner) if has_foreign else inner,
    ]
    return random.choice(makers)()


def _mutables(value, found):
    if any(value is each for each in found) or isinstance(value, str | Suit | int | float | None):
        return found
    if not isinstance(value, tuple | Frozen):
        found.append(value)
    if isinstance(value, dict):
        parts = value.values()
    else:
        parts = value if isinstance(value, list | tuple | deque) else [getattr(value, "held", None)]
    for part in parts:
        _mutables(part, found)
    return found


def _change(random, target, new):
    match target:
        case list() | deque() if target and random.random() < 0.7:
            target[random.randrange(len(target))] = new
        case list() | deque():
            target.pop() if target and random.random() < 0.4 else target.append(new)
        case Counter():
            target.update("bc")
        case dict():
            target.pop(key := random.choice("abc"), None)
            target[key] = new
        case set():
            target ^= {random.randrange(4)}
        case bytearray():
            target.append(1)
        case Foreign():
            target.bump()
        case Checked() | Loose():
            setattr(target, random.choice(["held", "held", "_hidden", "extra"]), new)
        case _:
            target.held = new


class Scrambling(Game):
    """An odd `way` is refused, after it has made its changes."""

    name = "scrambling"
    seats = ("first", "second")

    board: Grid = Grid.empty(3, 3)
    things: list[Any] = []
    has_foreign: bool = False
    _secret: Any = None

    @action
    def scramble(self, turn, way: Annotated[int, Field(ge=0, le=3)]):
        random = Random(turn.random.random() + way)
        self.board[random.randrange(3), way % 3] = random.choice([None, 0, 1])
        self._secret = random.choice([self._secret, None, [way]])
        for _ in range(random.randrange(4)):
            known = _mutables(self.things, [])
            _change(
                random, random.choice(known), _value(random, known[1:] or [0], self.has_foreign)
            )
        if way % 2:
            raise IllegalMove("That way is odd.")
        if random.random() < 0.2:
            turn.emit("scrambled", text="Scrambled")
        if random.random() < 0.2:
            turn.keep()
            turn.allow_undo()
