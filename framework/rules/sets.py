"""Gives the sets in a game's state an order that depends only on what they hold.

Python orders a set by its history and by hashes that differ between processes. A rule that pops
from one would then play differently after a refused move or a restart.
"""

from collections import abc, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import is_dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel

_SCALARS = frozenset({int, float, str, bool, bytes, type(None)})
_ANY_CONTENT = (Any, object, list, dict, tuple, deque)
_SETS = (set, frozenset, abc.Set, abc.MutableSet, abc.Collection, abc.Iterable)
_MAKE_SETS = (
    *("__or__", "__and__", "__sub__", "__xor__", "__ror__", "__rand__", "__rsub__", "__rxor__"),
    *("union", "intersection", "difference", "symmetric_difference", "copy"),
)


def _in_order(items: Iterable[Any]) -> list[Any]:
    listed = list(items)
    is_sortable = {type(item) for item in listed} in ({int}, {str})
    return sorted(listed, key=None if is_sortable else repr)


class SortedSet(set[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(_in_order(super().__iter__()))

    def pop(self) -> Any:
        for item in self:
            self.remove(item)
            return item
        raise KeyError("pop from an empty set")


class SortedFrozenSet(frozenset[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(_in_order(super().__iter__()))


def _keeping_order(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(self: Any, *others: Any) -> Any:
        result = method(self, *others)
        return result if result is NotImplemented else type(self)(result)

    return wrapper


for _kind in SortedSet, SortedFrozenSet:
    for _name in _MAKE_SETS:
        setattr(_kind, _name, _keeping_order(getattr(_kind, _name)))


@cache
def fields_with_sets(kind: type) -> tuple[str, ...]:
    """Those fields of a model or a dataclass whose types do not rule out a set."""
    return tuple(name for name, hint in _hints(kind).items() if _may_hold_set(hint, {kind}))


def may_hold_sets(model: BaseModel) -> bool:
    kind: Any = type(model)
    return bool(fields_with_sets(kind) or kind.__private_attributes__)


def sort_sets(value: Any, seen: dict[int, Any]) -> Any:
    """The value with its sets made sorted ones, in place wherever that is possible."""
    kind: Any = type(value)
    if kind in _SCALARS:
        return value
    if id(value) in seen:
        return seen[id(value)][1]
    seen[id(value)] = value, value  # the first keeps the id from being used again
    result = value
    if kind is set or kind is frozenset:
        result = SortedSet(value) if kind is set else SortedFrozenSet(value)
    elif isinstance(value, list | deque | dict):
        for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if (sorted_item := sort_sets(item, seen)) is not item:
                value[key] = sorted_item
    elif isinstance(value, tuple):
        items = [sort_sets(item, seen) for item in value]
        if any(new is not old for new, old in zip(items, value, strict=True)):
            result = tuple.__new__(kind, items)
    elif isinstance(value, BaseModel) or is_dataclass(kind):
        for name in fields_with_sets(kind):
            object.__setattr__(value, name, sort_sets(getattr(value, name), seen))
        sort_sets(getattr(value, "__pydantic_private__", None), seen)
    seen[id(value)] = value, result
    return result


def _hints(kind: type) -> dict[str, Any]:
    if issubclass(kind, BaseModel):
        return {n: each.annotation for n, each in kind.model_fields.items() if n != "options"}
    try:
        hints = get_type_hints(kind)
    except NameError:  # a type that is named by text, and defined inside a function
        hints = {}
    return {name: hints.get(name, Any) for name in getattr(kind, "__dataclass_fields__", hints)}


def _may_hold_set(hint: Any, visited: set[type]) -> bool:
    if any(hint is each for each in _ANY_CONTENT) or (get_origin(hint) or hint) in _SETS:
        return True
    if isinstance(hint, type) and not get_args(hint) and hint not in visited:
        visited.add(hint)
        if hasattr(hint, "__annotations__"):
            parts = [*_hints(hint).values(), *type.__subclasses__(hint)]
            is_private = bool(getattr(hint, "__private_attributes__", None))
            return is_private or any(_may_hold_set(each, visited) for each in parts)
    return any(_may_hold_set(each, visited) for each in get_args(hint))
