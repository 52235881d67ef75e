"""Writes a game's state as JSON that keeps every type, every order and every shared list.

Pydantic's JSON is for people and clients, and loses these. This one is for stored positions, and
for telling whether two states are the same. It can be understood without the game's classes:

    ["list", 1, 2]             a standard type's name, then its parts
    {"": "Card", "rank": 7}    an object by its attributes, with "!" in place of "" if it is frozen
    ["#", "Suit", "spades"]    an enum's value
    ["()", "Point", 1, 2]      a named tuple
    ["=", 3]                   the very same as the mutable value that was begun fourth
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import is_dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache
from types import MemberDescriptorType
from typing import Any, Final, get_args

from pydantic import BaseModel

from gameserver.framework.rules.portable import is_finite, is_safe
from gameserver.framework.rules.sets import SortedFrozenSet, SortedSet
from gameserver.framework.values import Json

MUTABLE: Final = ""
FROZEN: Final = "!"
ENUM: Final = "#"
NAMED_TUPLE: Final = "()"
SAME_AS: Final = "="
LONG_INT: Final = "int"
ODD_FLOAT: Final = "float"
EXTRA: Final = "__pydantic_extra__"

FROM_TEXT: Final[dict[type, Any]] = {
    Decimal: Decimal,
    Fraction: Fraction,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
}
CONTAINERS: Final[list[type]] = [
    *(list, deque, SortedSet, bytearray, dict, Counter, OrderedDict, defaultdict)
]
"""The standard types that are mutable."""
STANDARD: Final[list[type]] = [*CONTAINERS, tuple, SortedFrozenSet, bytes, *FROM_TEXT]
FACTORIES: Final = {each.__name__: each for each in (int, float, str, bool, list, dict, set)}

_UNSET: Final = object()
_DEEPEST: Final = 150
_LONGEST_INT: Final = 2**8192  # Python refuses to write much longer ones in decimal
_MOST_SHAPES: Final = 1024
_SHAPES: Final[dict[object, "Shape"]] = {}


class Inexact(Exception):
    """The state holds something that cannot be written this way."""


@cache
def classes_of(game: type[BaseModel]) -> dict[str, type]:
    """The classes that its state may hold, by name."""
    found: set[type] = set()
    _collect([*game.__mro__], found)
    modules = {each.__module__ for each in found} - {"builtins", "typing", "pydantic.main"}
    for module in modules & sys.modules.keys():
        members = vars(sys.modules[module]).values()
        found |= {each for each in members if isinstance(each, type) and each.__module__ == module}
    own = (each for each in found if each.__module__ in modules)
    named = sorted(own, key=lambda each: (each.__qualname__, each.__module__))
    return {each.__qualname__: each for each in (*named, *STANDARD)}


def _collect(hints: list[Any], found: set[type]) -> None:
    for hint in hints:
        if isinstance(hint, type) and not get_args(hint) and hint not in found:
            found.add(hint)
            fields = getattr(hint, "__pydantic_fields__", {}).values()
            declared = getattr(hint, "__annotations__", {}).values()
            _collect([*(each.annotation for each in fields), *declared], found)
        _collect([*get_args(hint)], found)


class Writer:
    def __init__(self, classes: dict[str, type]) -> None:
        self.saw_foreign = False
        """Set by an object whose attributes are not what pydantic would show of it."""
        self._classes = classes
        self._numbers: dict[int, int] = {}
        self._kept: list[Any] = []  # so that no other value gets the id of one

    def write(self, value: Any) -> Json:
        """Raises `Inexact`, after which other values can still be written."""
        count = len(self._kept)
        try:
            return self._write(value, 0)
        except Inexact:
            while len(self._kept) > count:
                del self._numbers[id(self._kept.pop())]
            raise

    def _write(self, value: Any, depth: int) -> Json:
        kind: Any = type(value)
        if kind is int:
            number: int = value
            is_short = is_safe(number) or abs(number) < _LONGEST_INT
            return value if is_short else [LONG_INT, hex(number)]
        if value is None or kind is str or kind is bool:
            return value
        if kind is float:
            return value if is_finite(value) else [ODD_FLOAT, str(value)]
        if depth > _DEEPEST:
            raise Inexact("it is nested too deeply")
        if kind is list:
            return self._same_as(value) or self._after(["list"], value, depth)
        if kind is tuple:
            return self._after(["tuple"], list(value), depth)
        if kind is set or kind is frozenset:  # only in a match from before sets were sorted
            return self._write_other(as_sorted(value), depth)
        return self._write_other(value, depth)

    def _write_other(self, value: Any, depth: int) -> Json:
        shape = shape_of(type(value))
        if self._classes.get(shape.name) is not shape.kind:
            raise Inexact(shape.name)
        if shape.is_mutable and (same := self._same_as(value)):
            return same
        if not shape.is_object:
            head, parts = parts_of(value, shape.name)
            return self._after(head, parts, depth)
        if shape.is_in_c:
            raise Inexact(shape.name)
        self.saw_foreign = self.saw_foreign or shape.is_foreign
        written: dict[str, Json] = {MUTABLE if shape.is_mutable else FROZEN: shape.name}
        for name, part in _attributes(value, shape):
            written[name] = self._write(part, depth + 1)
        return written

    def _same_as(self, value: object) -> list[Json] | None:
        """None the first time that it is met."""
        if (known := self._numbers.get(id(value))) is not None:
            return [SAME_AS, known]
        self._numbers[id(value)] = len(self._kept)
        self._kept.append(value)
        return None

    def _after(self, head: list[Json], parts: list[Any], depth: int) -> list[Json]:
        written = head + parts
        for index in range(len(head), len(written)):
            if (part := written[index]) is not None:  # as most cells of a board are
                written[index] = self._write(part, depth + 1)
        return written


class Shape:
    """How the values of one class are written."""

    def __init__(self, kind: Any) -> None:
        self.kind: object = kind
        self.name: str = kind.__qualname__
        bases: tuple[Any, ...] = kind.__mro__
        self.is_model = BaseModel in bases
        self.is_object = kind not in STANDARD and tuple not in bases and Enum not in bases
        self.is_foreign = not (self.is_model or is_dataclass(kind))
        self.is_in_c = bool(kind.__new__ != object.__new__)
        """Part of it is then out of reach."""
        self.pickles_itself = bool(kind.__reduce__ != object.__reduce__)
        """Then its attributes may not be all of it. An iterator has none."""
        self.is_mutable = _is_mutable(kind)
        """If so, it matters whether two places hold the same one."""
        members = [each for base in bases for each in base.__dict__.items()]
        slots = {name for name, member in members if type(member) is MemberDescriptorType}
        self.slots: list[str] = sorted(slots)
        self.has_dict = bool(kind.__dictoffset__)
        self.holders = [*self.slots, "__dict__"] if self.has_dict else self.slots
        """The attributes in which all of an object is held."""


def shape_of(kind: Any) -> Shape:
    if (shape := _SHAPES.get(kind)) is None:
        if len(_SHAPES) == _MOST_SHAPES:  # `gameserver dev` makes new classes for ever
            _SHAPES.clear()
        shape = _SHAPES[kind] = Shape(kind)
    return shape


def as_sorted(value: Any) -> Any:
    return SortedFrozenSet(value) if isinstance(value, frozenset) else SortedSet(value)


def parts_of(value: Any, name: str) -> tuple[list[Json], list[Any]]:
    """The head and the rest of the list for a value that is no object."""
    if name in ("dict", "Counter", "OrderedDict"):
        return [name], _flat(value)
    if name in ("list", "tuple", "SortedSet", "SortedFrozenSet"):
        return [name], list(value)
    if name in ("bytes", "bytearray"):
        return [name], [value.hex()]
    if name == "deque":
        return [name, value.maxlen], list(value)
    if name == "defaultdict":
        factory = getattr(value.default_factory, "__name__", "")
        if FACTORIES.get(factory) != value.default_factory:
            raise Inexact(name)
        return [name, factory], _flat(value)
    if isinstance(value, Enum):
        return [ENUM, name], [value.value]
    if isinstance(value, tuple):
        return [NAMED_TUPLE, name], list(value)
    return [name], [str(value)]


def attributes(value: Any) -> list[tuple[str, Any]]:
    """In the order of their names. A model's private ones are among them."""
    return _attributes(value, shape_of(type(value)))


def _attributes(value: Any, shape: Shape) -> list[tuple[str, Any]]:
    if not shape.has_dict:
        slots = [(name, getattr(value, name, _UNSET)) for name in shape.slots]
        return [each for each in slots if each[1] is not _UNSET]
    found: dict[str, Any] = value.__dict__
    if shape.is_model:
        if private := value.__pydantic_private__:
            found = {**found, **private}
        if (extra := value.__pydantic_extra__) is not None:
            found = {**found, EXTRA: extra}
    elif shape.slots:
        found = {**found, **{it: getattr(value, it) for it in shape.slots if hasattr(value, it)}}
    return [(name, found[name]) for name in sorted(found)]


def _flat(mapping: Any) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


def _is_mutable(kind: Any) -> bool:
    if hasattr(kind, "model_config"):
        return not kind.model_config.get("frozen")
    if hasattr(kind, "__dataclass_params__"):
        return not kind.__dataclass_params__.frozen
    return not issubclass(kind, (tuple, frozenset, bytes, Enum, *FROM_TEXT))
