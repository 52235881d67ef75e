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
from functools import cache, lru_cache
from typing import Any, Final, cast, get_args

from pydantic import BaseModel

from gameserver.framework.rules.sets import SortedFrozenSet, SortedSet
from gameserver.framework.values import Json

MUTABLE: Final = ""
FROZEN: Final = "!"
ENUM: Final = "#"
NAMED_TUPLE: Final = "()"
SAME_AS: Final = "="
LONG_INT: Final = "int"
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

_DEEPEST: Final = 150
_LONGEST_INT: Final = 2**8192  # Python refuses to write much longer ones in decimal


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
            return value if -_LONGEST_INT < number < _LONGEST_INT else [LONG_INT, hex(number)]
        if value is None or kind is str or kind is bool or kind is float:
            return value
        if kind is set or kind is frozenset:  # only in a match from before sets were sorted
            kind = type(value := as_sorted(value))
        name = "list" if kind is list else kind.__qualname__
        if depth > _DEEPEST or self._classes.get(name) is not kind:
            raise Inexact(name)
        if is_changeable := kind is list or is_mutable(kind):
            if (known := self._numbers.get(id(value))) is not None:
                return [SAME_AS, known]
            self._numbers[id(value)] = len(self._kept)
            self._kept.append(value)
        if kind is list:
            return self._after([name], value, depth)
        if (found := parts_of(value, kind, name)) is not None:
            return self._after(found[0], found[1], depth)
        if kind.__new__ is not object.__new__:  # part of it is in C, out of reach
            raise Inexact(name)
        self.saw_foreign = self.saw_foreign or not _is_record(kind)
        written: dict[str, Json] = {MUTABLE if is_changeable else FROZEN: name}
        for attribute, part in attributes(value):
            written[attribute] = self._write(part, depth + 1)
        return written

    def _after(self, head: list[Json], parts: list[Any], depth: int) -> list[Json]:
        written = head + parts
        for index in range(len(head), len(written)):
            if (part := written[index]) is not None:  # as most cells of a board are
                written[index] = self._write(part, depth + 1)
        return written


def as_sorted(value: Any) -> Any:
    return SortedSet(value) if type(value) is set else SortedFrozenSet(value)


def parts_of(value: Any, kind: Any, name: str) -> tuple[list[Json], list[Any]] | None:
    """The head and the rest of its list, or None for an object."""
    if kind is dict or kind is Counter or kind is OrderedDict:
        return [name], _flat(value)
    if kind is tuple or kind is list or kind is SortedSet or kind is SortedFrozenSet:
        return [name], list(value)
    if isinstance(value, tuple):
        return [NAMED_TUPLE, name], list(value)
    if isinstance(value, Enum):
        return [ENUM, name], [value.value]
    if kind in FROM_TEXT:
        return [name], [str(value)]
    if kind is bytes or kind is bytearray:
        return [name], [value.hex()]
    if kind is deque:
        return [name, value.maxlen], list(value)
    if kind is defaultdict:
        factory = getattr(value.default_factory, "__name__", "")
        if FACTORIES.get(factory) is not value.default_factory:
            raise Inexact(name)
        return [name, factory], _flat(value)
    return None


def attributes(value: Any) -> list[tuple[str, Any]]:
    """In the order of their names. A model's private ones are among them."""
    found: dict[str, Any] = dict(getattr(value, "__dict__", ()))
    kind: Any = type(value)
    if _is_model(kind):
        found.update(value.__pydantic_private__ or ())
        if value.__pydantic_extra__ is not None:
            found[EXTRA] = value.__pydantic_extra__
    else:
        for name in _slots(kind):
            if hasattr(value, name):
                found[name] = getattr(value, name)
    return [(name, found[name]) for name in sorted(found)]


@lru_cache(maxsize=1024)
def _slots(kind: Any) -> set[str]:
    names = {name for base in kind.__mro__ for name in vars(base).get("__slots__", ())}
    return names - {"__dict__", "__weakref__"}


@lru_cache(maxsize=1024)
def _is_model(kind: Any) -> bool:
    return issubclass(kind, BaseModel)


@lru_cache(maxsize=1024)
def _is_record(kind: Any) -> bool:
    return _is_model(kind) or is_dataclass(kind)


def _flat(mapping: Any) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


@lru_cache(maxsize=1024)
def is_mutable(kind: Any) -> bool:
    """If so, it matters whether two places hold the same one."""
    if issubclass(kind, BaseModel):
        return not kind.model_config.get("frozen")
    if is_dataclass(kind):
        return not cast(Any, kind).__dataclass_params__.frozen
    return not issubclass(kind, (tuple, frozenset, bytes, Enum, *FROM_TEXT))
