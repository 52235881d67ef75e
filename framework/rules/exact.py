"""Writes a game's state as JSON that keeps every type, every order and every shared list.

Pydantic's JSON is for people and clients, and loses these. This one is for snapshots, and for
telling whether two states are the same. Reading it calls no constructor, and makes only the classes
of the modules that the game's own types come from.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import is_dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum, EnumType
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, cast, get_args

from pydantic import BaseModel

from gameserver.framework.rules.sets import SortedFrozenSet, SortedSet
from gameserver.framework.values import Json

_SCALARS = frozenset({int, float, str, bool, type(None)})
_FROM_TEXT: dict[type, Any] = {
    Decimal: Decimal,
    Fraction: Fraction,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
}
_STANDARD: list[type] = [
    *(list, tuple, deque, SortedSet, SortedFrozenSet, dict, Counter, OrderedDict, defaultdict),
    *(bytes, bytearray, *_FROM_TEXT),
]
_FACTORIES = {each.__name__: each for each in (int, float, str, bool, list, dict, set)}
_SAME_AS = "="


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
    return {each.__qualname__: each for each in (*named, *_STANDARD)}


def _collect(hints: list[Any], found: set[type]) -> None:
    for hint in hints:
        if isinstance(hint, type) and not get_args(hint) and hint not in found:
            found.add(hint)
            fields = getattr(hint, "__pydantic_fields__", {}).values()
            declared = getattr(hint, "__annotations__", {}).values()
            _collect([*(each.annotation for each in fields), *declared], found)
        _collect([*get_args(hint)], found)


class Writer:
    """Every value but a scalar becomes a list: its class's name, then its parts."""

    def __init__(self, classes: dict[str, type]) -> None:
        self._classes = classes
        self._numbers: dict[int, int] = {}

    def write(self, value: Any) -> Json:
        kind: Any = type(value)
        if kind in _SCALARS:
            return value
        if kind is set or kind is frozenset:  # only in a match from before sets were sorted
            kind = SortedSet if kind is set else SortedFrozenSet
            value = kind(value)
        elif self._classes.get(kind.__qualname__) is not kind:
            raise Inexact(kind.__qualname__)
        elif _is_mutable(kind):
            if id(value) in self._numbers:
                return [_SAME_AS, self._numbers[id(value)]]
            self._numbers[id(value)] = len(self._numbers)
        parts = _parts(value, kind)
        return [kind.__qualname__, *[p if type(p) in _SCALARS else self.write(p) for p in parts]]


def _parts(value: Any, kind: Any) -> Any:
    if isinstance(value, Enum):
        return [value.value]
    if kind in _FROM_TEXT:
        return [str(value)]
    if kind is bytes or kind is bytearray:
        return [value.hex()]
    if kind is deque:
        return [value.maxlen, *value]
    if kind in (list, SortedSet, SortedFrozenSet) or isinstance(value, tuple):
        return value
    if kind is defaultdict:
        factory = getattr(value.default_factory, "__name__", "")
        if _FACTORIES.get(factory) is not value.default_factory:
            raise Inexact("defaultdict")
        return [factory, *_flat(value)]
    if kind in (dict, Counter, OrderedDict):
        return _flat(value)
    if kind.__new__ is not object.__new__:  # part of it is in C, out of reach
        raise Inexact(kind.__qualname__)
    parts: list[Any] = []
    for name in _attributes(kind, *getattr(value, "__dict__", ())):
        if hasattr(value, name):
            parts += name, getattr(value, name)
    return parts


@lru_cache(maxsize=1024)
def _attributes(kind: type, *in_dict: str) -> list[str]:
    slots = (name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))
    return sorted({*in_dict, *slots} - {"__dict__", "__weakref__", "__pydantic_fields_set__"})


def _flat(mapping: dict[Any, Any]) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


@cache
def _is_mutable(kind: Any) -> bool:
    """If so, it matters whether two places hold the same one."""
    if issubclass(kind, BaseModel):
        return not kind.model_config.get("frozen")
    if is_dataclass(kind):
        return not cast(Any, kind).__dataclass_params__.frozen
    return not issubclass(kind, (tuple, frozenset, bytes, Enum, *_FROM_TEXT))


class Reader:
    def __init__(self, classes: dict[str, type]) -> None:
        self._classes = classes
        self._mutables: list[Any] = []

    def read(self, written: Json) -> Any:
        if not isinstance(written, list):
            return written
        name, *parts = written
        if name == _SAME_AS:
            return self._mutables[parts[0]]
        kind: Any = self._classes.get(name)
        if kind is None:
            raise Inexact(name)
        if isinstance(kind, EnumType):
            return kind(self.read(parts[0]))
        if kind in _FROM_TEXT:
            return _FROM_TEXT[kind](parts[0])
        if kind is bytes:
            return bytes.fromhex(parts[0])
        if tuple in kind.__mro__:
            return tuple.__new__(kind, map(self.read, parts))
        if kind is SortedFrozenSet:
            return kind(map(self.read, parts))
        value = _empty(kind, parts)
        if _is_mutable(kind):
            self._mutables.append(value)
        _fill(value, [self.read(part) for part in parts])
        return value


def _empty(kind: Any, parts: list[Json]) -> Any:
    """It takes from `parts` those that it needs."""
    if kind is bytearray:
        return bytearray.fromhex(parts.pop())
    if kind is deque:
        return deque(maxlen=parts.pop(0))
    if kind is defaultdict:
        return defaultdict(_FACTORIES.get(parts.pop(0)))
    return kind() if kind in _STANDARD else object.__new__(kind)


def _fill(value: Any, parts: list[Any]) -> None:
    if type(value) in (list, deque, bytearray):
        value.extend(parts)
    elif type(value) is SortedSet:
        value.update(parts)
    else:
        put = value.__setitem__ if isinstance(value, dict) else object.__setattr__.__get__(value)
        for name, part in zip(parts[::2], parts[1::2], strict=True):
            put(name, part)
        if isinstance(value, BaseModel):
            object.__setattr__(value, "__pydantic_fields_set__", set(type(value).model_fields))
