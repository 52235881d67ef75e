"""Reads what `exact` wrote, into classes that may have been edited since.

It calls no constructor, and makes only the classes of the modules that the game's types come from.
"""

import dataclasses
import json
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from enum import EnumType
from functools import partial
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticUndefined

from gameserver.framework.rules import exact
from gameserver.framework.rules.exact import ENUM, FROZEN, MUTABLE, NAMED_TUPLE, SAME_AS
from gameserver.framework.rules.sets import SortedFrozenSet, SortedSet
from gameserver.framework.values import Json, JsonObject

_CONTAINERS = {each.__qualname__ for each in exact.CONTAINERS}
_NUMBERS: dict[str, Callable[[str], float]] = {
    exact.LONG_INT: partial(int, base=16),
    exact.ODD_FLOAT: float,
}
_MAPPINGS = "dict", "Counter", "OrderedDict", "defaultdict"


class Misfit(Exception):
    """What was stored does not fit today's classes. The message quotes no value."""


def check_renaming(owner: str, gone: Collection[str], new: Collection[str]) -> None:
    if gone and new:
        what = f"{owner} has lost the field {min(gone)} and gained {min(new)}"
        raise Misfit(f"{what}, so one may have been renamed")


class Reader:
    def __init__(self, classes: dict[str, type], state: JsonObject) -> None:
        """`state` has the values that one writer wrote, in its order."""
        self.dropped: set[str] = set()
        """Attributes that their classes no longer have."""
        self._classes = classes
        self._mutables = [each for value in state.values() for each in _mutables_in(value)]
        self._made: dict[int, Any] = {}

    def read(self, written: Json) -> Any:
        """Raises `Misfit`, after which other values can still be read."""
        made = self._made.copy()
        try:
            return self._read(written)
        except Misfit:
            self._made = made
            raise

    def plain(self, written: Json) -> Json:
        """As pydantic would have shown it, without the private attributes."""
        if isinstance(written, dict):
            public = {k: v for k, v in _attributes(written).items() if not k.startswith("_")}
            extra = self.plain(written.get(exact.EXTRA)) or {}
            return {name: self.plain(value) for name, value in public.items()} | extra
        if not isinstance(written, list):
            return written
        name, *parts = written
        if name == SAME_AS:
            return self.plain(self._mutables[parts[0]])
        if name == ENUM:
            return self.plain(parts[1])
        if name in _NUMBERS:
            return _NUMBERS[name](parts[0])
        if name in ("bytes", "bytearray"):
            return bytes.fromhex(parts[0]).decode(errors="surrogateescape")
        if self._classes.get(name) in exact.FROM_TEXT:
            return parts[0]
        items = [
            self.plain(each) for each in parts[name in (NAMED_TUPLE, "deque", "defaultdict") :]
        ]
        if name in _MAPPINGS:
            return dict(zip(map(_as_key, items[::2]), items[1::2], strict=True))
        return items

    def _read(self, written: Json) -> Any:
        if not isinstance(written, list | dict):
            return written
        if id(written) in self._made:
            return self._made[id(written)]
        if isinstance(written, dict):
            return self._object(written)
        name, *parts = written
        if name == SAME_AS:
            return self._read(self._mutables[parts[0]])
        if name in _NUMBERS:
            return _NUMBERS[name](parts[0])
        if name == ENUM:
            return _member(self._class(parts[0]), self._read(parts[1]))
        if name == NAMED_TUPLE:
            return _named_tuple(self._class(parts[0]), [*map(self._read, parts[1:])])
        kind = self._class(name)
        if kind in exact.FROM_TEXT:
            return exact.FROM_TEXT[kind](parts[0])
        if kind is bytes:
            return bytes.fromhex(parts[0])
        if kind is tuple or kind is SortedFrozenSet:
            return kind(map(self._read, parts))
        value = self._made[id(written)] = _empty(kind, parts)
        _fill(value, [*map(self._read, parts)])
        return value

    def _class(self, name: str) -> Any:
        if name not in self._classes:
            raise Misfit(f"the class {name} is gone")
        return self._classes[name]

    def _object(self, written: JsonObject) -> Any:
        name = written[MUTABLE if MUTABLE in written else FROZEN]
        if (kind := self._class(name)).__new__ is not object.__new__:
            raise Misfit(f"{name} is another kind of class now")
        value = self._made[id(written)] = object.__new__(kind)
        stored, fields = _attributes(written), _fields(kind)
        gone = [it for it in stored if fields and it not in fields and not is_loose(kind, it)]
        check_renaming(name, gone, [it for it in fields if it not in stored and it[0] != "_"])
        self.dropped.update(f"{name}.{each}" for each in gone)
        parts = {}
        for each in dict.fromkeys([*fields, *stored]):
            if each in stored and each not in gone:
                parts[each] = self._read(stored[each])
            elif each in fields and (default := fields[each]()) is not PydanticUndefined:
                parts[each] = default
        set_attributes(value, parts)
        return value


def is_loose(kind: type, name: str) -> bool:
    """Whether an object may have this attribute though it is no field, as a cache may."""
    if not issubclass(kind, BaseModel):
        return "__slots__" not in vars(kind)
    return name.startswith("_") or hasattr(getattr(kind, name, None), "attrname")


def set_attributes(value: Any, parts: dict[str, Any]) -> None:
    """The reverse of `exact.attributes`."""
    if isinstance(value, BaseModel):
        kind = type(value)
        private = {name: parts.pop(name) for name in kind.__private_attributes__ if name in parts}
        parts["__pydantic_private__"] = private if kind.__private_attributes__ else None
        parts["__pydantic_fields_set__"] = set(kind.model_fields)
        parts.setdefault(exact.EXTRA, None)
    for name, part in parts.items():
        object.__setattr__(value, name, part)


def _fields(kind: Any) -> dict[str, Callable[[], Any]]:
    """Each with what gives its default."""

    def default_of(name: str, field: Any) -> Callable[[], Any]:
        def default() -> Any:
            if isinstance(field, dataclasses.Field):
                if field.default_factory is not dataclasses.MISSING:
                    return field.default_factory()
                if field.default is not dataclasses.MISSING or not field.init:
                    return field.default if field.init else PydanticUndefined
            elif name.startswith("_"):
                return field.default_factory() if field.default_factory else field.get_default()
            elif not field.is_required():
                return field.get_default(call_default_factory=True, validated_data={})
            raise Misfit(f"the new field {kind.__qualname__}.{name} has no default")

        return default

    found: dict[str, Any] = {}
    if issubclass(kind, BaseModel):
        found = {**kind.model_fields, **kind.__private_attributes__}
    elif dataclasses.is_dataclass(kind):
        found = {each.name: each for each in dataclasses.fields(kind)}
    return {name: default_of(name, field) for name, field in found.items()}


def _attributes(written: JsonObject) -> JsonObject:
    return {name: part for name, part in written.items() if name not in (MUTABLE, FROZEN)}


def _mutables_in(written: Json) -> Iterator[Json]:
    if isinstance(written, dict | list):
        is_object = isinstance(written, dict)
        if MUTABLE in written if is_object else written[0] in _CONTAINERS:
            yield written
        for part in written.values() if isinstance(written, dict) else written:
            yield from _mutables_in(part)


def _as_key(key: Json) -> str:
    if isinstance(key, list):
        return ",".join(map(_as_key, key))
    return key if isinstance(key, str) else json.dumps(key)


def _member(kind: Any, value: Any) -> Any:
    with suppress(ValueError):
        if isinstance(kind, EnumType):
            return kind(value)
    raise Misfit(f"{kind.__qualname__} has lost a value that is in use")


def _named_tuple(kind: Any, parts: list[Any]) -> Any:
    if not issubclass(kind, tuple):
        raise Misfit(f"{kind.__qualname__} is another kind of class now")
    names, defaults = getattr(kind, "_fields", parts), getattr(kind, "_field_defaults", {})
    new = names[len(parts) :]
    if len(parts) > len(names) or any(name not in defaults for name in new):
        raise Misfit(f"{kind.__qualname__} has other fields now")
    return tuple.__new__(kind, [*parts, *(defaults[name] for name in new)])


def _empty(kind: Any, parts: list[Json]) -> Any:
    """It takes from `parts` those that it needs."""
    if kind is bytearray:
        return bytearray.fromhex(parts.pop())
    if kind is deque:
        return deque(maxlen=parts.pop(0))
    if kind is defaultdict:
        return defaultdict(exact.FACTORIES.get(parts.pop(0)))
    return kind()


def _fill(value: Any, parts: list[Any]) -> None:
    if isinstance(value, dict):
        for key, part in zip(parts[::2], parts[1::2], strict=True):
            value[key] = part
    elif type(value) is SortedSet:
        value.update(parts)
    else:
        value.extend(parts)
