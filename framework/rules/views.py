"""Turns what a game shows a seat into JSON values, as pydantic would, but more quickly."""

from dataclasses import fields, is_dataclass
from typing import Any, Final

from mypy_extensions import mypyc_attr
from pydantic import BaseModel, TypeAdapter
from pydantic.errors import PydanticUserError
from pydantic_core import to_jsonable_python

from gameserver.framework.patches import NUMERALS
from gameserver.framework.rules import queries
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.portable import is_finite, is_safe, portable
from gameserver.framework.values import Json

# A class whose schema has any of these is left to pydantic.
_CUSTOM_KEYS: Final = {
    "serialization",
    "serialization_alias",
    "serialization_exclude_if",
    "computed_fields",
    "root_model",
}
_CUSTOM_CONFIG: Final = {"ser_json_bytes", "ser_json_timedelta", "ser_json_temporal"}
_MAX_DEPTH: Final = 200
"""Compiled code does not count its recursion, so a list that holds itself would crash it."""
_FIELDS: Final[dict[type, tuple[str, ...] | None]] = {}


@mypyc_attr(acyclic=True)
class _Dump:
    """An object as JSON. It holds the object too, so that its id cannot be used again."""

    def __init__(self, value: object, names: tuple[str, ...], json: dict[str, Json]) -> None:
        self.value = value
        self.names = names
        self.step = -1  # the last at which it was known to be right
        self.json = json
        self.parts = tuple(json.values())

    def is_right(self) -> bool:
        """Only a scalar is its own dump, so this never holds for an object with a list in it."""
        for index, name in enumerate(self.names):
            if getattr(self.value, name) is not self.parts[index]:
                return False
        return True


class Views:
    """The views of a position. What several of them share is dumped only once.

    It can `move_on` to a later position. An object or a list that has not changed then keeps the
    very same dump, which a patch passes over at a glance.
    """

    def __init__(self, has_secrets: bool) -> None:
        self._has_secrets = has_secrets
        self._step = 0
        # Of this position: the dumps of the state and its fields, and its count of objects.
        self._whole: Json = None
        self._fields: dict[str, Json] = {}
        self._used = 0
        # Of earlier ones too. These are compared with the state before they are used again.
        self._objects: dict[int, _Dump] = {}
        self._last_copies: dict[int | None, dict[str, Json]] = {}

    def move_on(self) -> None:
        if len(self._objects) > 2 * self._used:
            self._objects = {key: it for key, it in self._objects.items() if it.step == self._step}
        self._step += 1
        self._used, self._whole = 0, None
        if self._has_secrets:
            self._fields.clear()

    def of(self, game: Game, seat: int | None) -> Json:
        seen = game.view(seat) if self._has_secrets else game
        if seen is game and self._whole is not None:
            return self._whole
        if (names := _fields_of(type(seen))) is None:
            view = self._dump(seen, 0)
        elif seen is game:
            view = self._dump_fields(seen, names, 1)
        else:
            view = self._dump_copy(game, seat, seen, names)
        if seen is game:
            self._whole = view
        return view

    def _dump_copy(
        self, game: Game, seat: int | None, seen: object, names: tuple[str, ...]
    ) -> Json:
        """One seat's copy of the state, in which most fields are still the state's own."""
        state, earlier = game.__dict__, self._last_copies.get(seat)
        view: dict[str, Json] = {}
        for name in names:
            value = getattr(seen, name)
            is_shared = value is state.get(name)
            if not is_shared or (dumped := self._fields.get(name)) is None:
                dumped = self._dump(value, 1, None if earlier is None else earlier.get(name))
                if is_shared:
                    self._fields[name] = dumped
            view[name] = dumped
        self._last_copies[seat] = view
        return view

    def _dump(self, value: Any, depth: int, earlier: Json = None) -> Json:
        kind = type(value)
        if kind is int:
            return value if is_safe(value) else portable(value)
        if kind is float:
            return value if is_finite(value) else None
        if kind is str or kind is bool or value is None:
            return value
        if depth > _MAX_DEPTH:
            raise ValueError(f"the view holds itself, or is nested over {_MAX_DEPTH} deep")
        if kind is list:
            return self._dump_items(value, depth + 1, earlier)
        if kind is tuple:
            return self._dump_items(list(value), depth + 1, earlier)
        if kind is dict:
            return self._dump_dict(value, depth + 1)
        if kind is Grid:
            cells = value.cells.copy() if _are_safe(value.cells) else portable(value.cells)
            return {"width": value.width, "height": value.height, "cells": cells}
        return self._dump_object(value, depth)

    def _dump_items(self, items: list[Any], depth: int, earlier: Json) -> Json:
        paired: list[Any] | None = None
        if isinstance(earlier, list) and len(earlier) == len(items):
            paired = earlier
        dumped = items.copy() if paired is None else paired
        for index, item in enumerate(items):
            before = dumped[index]
            if type(item) is not str and not (type(item) is int and is_safe(item)):
                item = self._dump(item, depth, None if paired is None else before)
            if item is not before:
                dumped = dumped.copy() if dumped is paired else dumped
                dumped[index] = item
        return dumped

    def _dump_dict(self, value: dict[Any, Any], depth: int) -> Json:
        dumped: dict[str, Json] = {}
        for key, item in value.items():
            dumped[key if type(key) is str else _key(key)] = self._dump(item, depth)
        return dumped

    def _dump_object(self, value: object, depth: int) -> Json:
        known = self._objects.get(id(value))
        if known is None:
            if (names := _fields_of(type(value))) is None:
                return portable(queries.dump_shown(value))
            known = _Dump(value, names, self._dump_fields(value, names, depth + 1))
            self._objects[id(value)] = known
        elif known.step != self._step and not known.is_right():
            known.json = self._dump_fields(value, known.names, depth + 1)
            known.parts = tuple(known.json.values())
        if known.step != self._step:
            known.step = self._step
            self._used += 1
        return known.json

    def _dump_fields(self, value: object, names: tuple[str, ...], depth: int) -> dict[str, Json]:
        return {name: self._dump(getattr(value, name), depth) for name in names}


def _are_safe(cells: list[Any]) -> bool:
    return all(cell is None or (type(cell) is int and is_safe(cell)) for cell in cells)


def _key(key: Any) -> str:
    if type(key) is int:
        number: int = key
        return NUMERALS[number] if 0 <= number < len(NUMERALS) else str(number)
    (text,) = to_jsonable_python({key: None})
    return str(text)


def _fields_of(kind: type) -> tuple[str, ...] | None:
    names = _FIELDS.get(kind)
    if names is None and kind not in _FIELDS:
        names = _FIELDS[kind] = _plain_fields(kind)
    return names


def _plain_fields(kind: Any) -> tuple[str, ...] | None:
    """The fields that are shown, if showing them is all that pydantic would do with the class."""
    if issubclass(kind, BaseModel):
        declared, schema = kind.model_fields, kind.__pydantic_core_schema__
        names = [name for name, field in declared.items() if not field.exclude]
    elif is_dataclass(kind):
        try:
            schema = TypeAdapter(kind).core_schema
        except PydanticUserError:
            return None
        if _has(schema, {"serialization_exclude"}):
            return None
        names = [field.name for field in fields(kind)]
    else:
        return None
    if _has(schema, _CUSTOM_KEYS | _CUSTOM_CONFIG):
        return None
    return tuple(name for name in names if name != "options" or not issubclass(kind, Game))


def _has(schema: Any, keys: set[str]) -> bool:
    if isinstance(schema, list | tuple):
        return any(_has(each, keys) for each in schema)
    if not isinstance(schema, dict):
        return False
    shows_other_keys = (
        schema.get("type") == "typed-dict" or schema.get("extra_fields_behavior") == "allow"
    )
    return shows_other_keys or any(
        (name in keys and bool(each)) or (name != "default" and _has(each, keys))
        for name, each in schema.items()
    )
