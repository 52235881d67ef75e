"""Turns what a game shows a seat into JSON values, as pydantic would, but more quickly."""

from dataclasses import fields, is_dataclass
from typing import Any, Final

from pydantic import BaseModel, TypeAdapter
from pydantic.errors import PydanticUserError
from pydantic_core import to_jsonable_python

from gameserver.framework.rules import queries
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.grid import Grid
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
_NUMERALS: Final = [str(number) for number in range(1024)]
"""As keys, these are quicker to make and to compare than new strings."""
_FIELDS: Final[dict[type, tuple[str, ...] | None]] = {}


class Views:
    """The views of one position. An object that several of them share is dumped only once.

    If an object is as it was in the `earlier` position, it keeps the very same dump, which a patch
    then passes over at a glance.
    """

    def __init__(self, earlier: "Views | None" = None) -> None:
        # By id. Each holds the object too, so that its id cannot be used again.
        self._dumps: dict[int, tuple[object, dict[str, Json]]] = {}
        self._earlier = earlier._dumps if earlier else {}

    def of(self, game: Game, seat: int | None) -> Json:
        return self._dump(game.view(seat), 0)

    def _dump(self, value: Any, depth: int) -> Json:
        kind = type(value)
        if kind is int or kind is str or kind is float or kind is bool or value is None:
            return value
        if depth > _MAX_DEPTH:
            raise ValueError(f"the view holds itself, or is nested over {_MAX_DEPTH} deep")
        if kind is list or kind is tuple:
            dumped = list(value)
            for index, item in enumerate(dumped):
                if type(item) is not int and type(item) is not str:
                    dumped[index] = self._dump(item, depth + 1)
            return dumped
        if kind is dict:
            return self._dump_dict(value, depth + 1)
        if kind is Grid:
            return {"width": value.width, "height": value.height, "cells": value.cells.copy()}
        if kind not in _FIELDS:
            _FIELDS[kind] = _plain_fields(kind)
        if (names := _FIELDS[kind]) is not None:
            return self._dump_object(value, names, depth + 1)
        if isinstance(value, Game):
            return queries.dump(value)
        return to_jsonable_python(value, polymorphic_serialization=True)

    def _dump_dict(self, value: dict[Any, Any], depth: int) -> Json:
        dumped: dict[str, Json] = {}
        for key, item in value.items():
            dumped[key if type(key) is str else _key(key)] = self._dump(item, depth)
        return dumped

    def _dump_object(self, value: object, names: tuple[str, ...], depth: int) -> Json:
        key = id(value)
        if (known := self._dumps.get(key)) is not None:
            return known[1]
        earlier = self._earlier.get(key)
        if earlier is None or not _is_unchanged(value, names, earlier[1]):
            earlier = value, {name: self._dump(getattr(value, name), depth) for name in names}
        self._dumps[key] = earlier
        return earlier[1]


def _is_unchanged(value: object, names: tuple[str, ...], dumped: dict[str, Json]) -> bool:
    """Only a scalar is its own dump, so this never holds for an object with a list in it."""
    for name in names:  # noqa: SIM110, since compiled code would make a list for `all`
        if getattr(value, name) is not dumped[name]:
            return False
    return True


def _key(key: Any) -> str:
    if type(key) is int:
        number: int = key
        return _NUMERALS[number] if 0 <= number < len(_NUMERALS) else str(number)
    (text,) = to_jsonable_python({key: None})
    return str(text)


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
