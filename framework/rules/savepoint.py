"""Takes back in place whatever a rule has done, which is far quicker than to try it on a copy.

It notes what each list, dict and object of the state holds, one level deep, and puts that back.
The state may hold a module's constants, which other threads read. So what has not changed is never
emptied, even for a moment.
"""

from collections import defaultdict, deque
from operator import is_
from typing import Any, Final

from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.exact import CONTAINERS, shape_of
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.sets import SortedSet

_UNSET: Final = object()
_CONTAINERS: Final = set(CONTAINERS)
_FIELDS_SET: Final = "__pydantic_fields_set__"


class Savepoint:
    """Of a position in which no rule waits."""

    def __init__(self, position: Position) -> None:
        self._marks = position.with_game(position.game)
        self._lists: list[tuple[list[Any], list[Any]]] = []
        self._dicts: list[tuple[dict[Any, Any], list[Any], list[Any]]] = []
        self._classes: list[tuple[Any, Any]] = []
        self._attributes: list[tuple[Any, Any, Any]] = []
        self._others: list[tuple[Any, Any]] = []
        self._checkpoint = None if self._note_all(position.game) else Checkpoint(position)

    def to_try(self) -> Position:
        """A position to try a rule on. `roll_back` puts back its state, and not its marks."""
        return self._marks if self._checkpoint is None else self._checkpoint.restore()

    def roll_back(self) -> None:
        if self._checkpoint is not None:
            return
        for values, items in self._lists:
            values[:] = items
        for mapping, keys, held_values in self._dicts:
            _restore_dict(mapping, keys, held_values)
        for owner, kind in self._classes:
            if type(owner) is not kind:
                _put_back(owner, "__class__", kind)
        for owner, name, value in self._attributes:
            if getattr(owner, name, _UNSET) is not value:
                _put_back(owner, name, value)
        for container, held in self._others:
            if not _still_holds(container, held):
                _refill(container, held)

    def _note_all(self, game: Any) -> bool:
        """False if part of the state is out of reach, so that only a copy keeps it safe."""
        seen, ahead = {id(game.options)}, [game]
        while ahead:
            value = ahead.pop()
            if (key := id(value)) not in seen:
                seen.add(key)
                if (parts := self._note(value)) is None:
                    return False
                for part in parts:
                    if part is not None and not _is_scalar(part):
                        ahead.append(part)
        return True

    def _note(self, value: Any) -> list[Any] | None:
        """Gives what it holds, or None if that is out of reach."""
        kind: Any = type(value)
        if kind is list:
            items: list[Any] = value
            self._lists.append((items, held_items := items.copy()))
            return held_items
        if kind is dict:
            pairs: dict[Any, Any] = value
            keys, values = list(pairs), list(pairs.values())
            self._dicts.append((pairs, keys, values))
            return keys + values
        if kind in _CONTAINERS:
            held: Any = set(value) if kind is SortedSet else value.copy()
            self._others.append((value, held))
            if kind is defaultdict:
                self._attributes.append((value, "default_factory", value.default_factory))
            return [*held, *held.values()] if isinstance(value, dict) else [*held]
        if isinstance(value, (tuple, frozenset)):
            return [*value, *self._note_attributes(value)] if kind.__dictoffset__ else [*value]
        shape = shape_of(kind)
        if not shape.is_object:  # such as an enum or a date, which never changes
            return []
        # A plain set is among these. Its order depends on its past, which cannot be put back.
        if shape.is_in_c or shape.pickles_itself:
            return None
        return self._note_attributes(value)

    def _note_attributes(self, value: Any) -> list[Any]:
        self._classes.append((value, type(value)))
        parts = []
        for name in shape_of(type(value)).holders:
            part: Any = getattr(value, name, _UNSET)
            self._attributes.append((value, name, part))
            if name == _FIELDS_SET:
                self._others.append((part, part.copy()))
            elif part is not _UNSET:
                parts.append(part)
        return parts


def _is_scalar(value: Any) -> bool:
    kind: Any = type(value)
    return kind is int or kind is str or kind is bool or kind is float


def _put_back(owner: Any, name: str, value: Any) -> None:
    """Past the class's own `__setattr__`, which may check or refuse."""
    base: Any = object
    if value is _UNSET:
        base.__delattr__(owner, name)
    else:
        base.__setattr__(owner, name, value)


def _restore_dict(mapping: dict[Any, Any], keys: list[Any], values: list[Any]) -> None:
    if len(mapping) == len(keys):
        for index, (key, value) in enumerate(mapping.items()):
            if key is not keys[index]:
                break
            if value is not values[index]:
                mapping[key] = values[index]
        else:
            return
    mapping.clear()
    mapping.update(zip(keys, values, strict=True))


def _are_same(these: Any, those: Any) -> bool:
    return len(these) == len(those) and all(map(is_, these, those))


def _still_holds(container: Any, held: Any) -> bool:
    """The very same objects, since equal ones may differ."""
    kind: Any = type(container)
    if kind is set:  # the names of a model's fields
        return bool(container == held)
    if kind is SortedSet:
        return {*map(id, set(container))} == {*map(id, held)}
    has_same_values = not issubclass(kind, dict) or _are_same(container.values(), held.values())
    return has_same_values and _are_same(container, held)


def _refill(container: Any, held: Any) -> None:
    container.clear()
    if isinstance(container, set):
        container.update(held)
    elif isinstance(container, (deque, bytearray)):
        container.extend(held)
    else:
        for key, value in held.items():
            container[key] = value
