"""What store format 3 kept of a running match's position: a snapshot's state, and a digest."""

import hashlib
import json
from contextlib import suppress
from enum import EnumType
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from gameserver.framework.rules import exact, guard, queries
from gameserver.framework.rules.exact import ENUM, FROZEN, MUTABLE, NAMED_TUPLE, SAME_AS
from gameserver.framework.rules.exact_reader import Misfit
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.sets import may_hold_sets
from gameserver.framework.rules.snapshots import Fields
from gameserver.framework.values import Json

_PRIVATE = "__pydantic_private__"


def read_state(classes: dict[str, type], state: Json) -> Fields:
    """In today's form. Then every value was a list that began with its class's name."""
    numbers: list[int | None] = []  # of each mutable value then, its number now

    def count(is_kept: bool) -> None:
        numbers.append(len(numbers) - numbers.count(None) if is_kept else None)

    def members(old: Json) -> Fields:
        """Of a dict that is no longer a value of its own."""
        if old is None:
            return {}
        count(is_kept=False)
        return pairs(old[1:])

    def pairs(parts: list[Json]) -> Fields:
        found: Fields = {}
        for name, part in zip(parts[::2], parts[1::2], strict=True):
            found |= members(part) if name == _PRIVATE else {name: convert(part)}
        return found

    def convert(old: Json) -> Json:
        if not isinstance(old, list):
            return old
        name, *parts = old
        if name == SAME_AS:
            return [name, numbers[parts[0]]]
        if (kind := classes.get(name)) is None:
            raise Misfit(f"the class {name} is gone")
        if is_mutable := exact.shape_of(kind).is_mutable:
            count(is_kept=True)
        if isinstance(kind, EnumType) or (issubclass(kind, tuple) and kind is not tuple):
            return [ENUM if isinstance(kind, EnumType) else NAMED_TUPLE, name, *map(convert, parts)]
        if kind in exact.STANDARD:
            return [name, *map(convert, parts)]
        return {MUTABLE if is_mutable else FROZEN: name} | pairs(parts)

    _, fields, private = state
    return members(fields) | members(private)


def digest(position: Position) -> str:
    marks = position.playing, position.on_turn, position.banks, position.timers
    return hashlib.sha256(_text_of(position.game) + to_json(marks)).hexdigest()[:16]


def _text_of(game: Game) -> bytes:
    """The same in every process. Pydantic is quickest, but has no order for a set."""
    if not may_hold_sets(game):
        with suppress(PydanticSerializationError):
            serializer = game.__pydantic_serializer__
            return serializer.to_json(game, warnings=False, polymorphic_serialization=True)
    try:
        state = _OldWriter(exact.classes_of(type(game))).write(queries.contents(game))
    except exact.Inexact:
        state = guard.run(queries.dump, game)
    return json.dumps(state, default=str).encode()


class _OldWriter:
    def __init__(self, classes: dict[str, type]) -> None:
        self._classes = classes
        self._numbers: dict[int, int] = {}

    def write(self, value: Any) -> Json:
        if value is None or type(value) in (int, float, str, bool):
            return value
        if is_plain_set := type(value) in (set, frozenset):
            value = exact.as_sorted(value)
        name = (shape := exact.shape_of(type(value))).name
        if self._classes.get(name) is not shape.kind:
            raise exact.Inexact(name)
        if shape.is_mutable and not is_plain_set:
            if id(value) in self._numbers:
                return [SAME_AS, self._numbers[id(value)]]
            self._numbers[id(value)] = len(self._numbers)
        if not shape.is_object:
            head, parts = exact.parts_of(value, name)
            return [*head[head[0] in (ENUM, NAMED_TUPLE) :], *map(self.write, parts)]
        if shape.is_in_c:
            raise exact.Inexact(name)
        own = dict(exact.attributes(value))
        if hasattr(value, _PRIVATE):
            own = vars(value) | {each: getattr(value, each) for each in (_PRIVATE, exact.EXTRA)}
        return [name, *(self.write(part) for each in sorted(own) for part in (each, own[each]))]
