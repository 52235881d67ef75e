"""What a case expects of a message, and how a mismatch is put into words.

A pattern is a value to be equalled, or `like(...)`, or a `Such`. A dict matches any dict that has
at least its keys, and a list matches item by item.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from itertools import permutations
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_ABSENT = object()


class Mismatch(Exception):
    """The implementation under test did not do what the case expects."""

    rule: str | None = None
    """The O rule that says otherwise, if that is not the case's own."""
    message: object = None
    """The one that came in place of the expected one."""

    def __init__(self, expected: str, actual: str) -> None:
        super().__init__(f"expected {expected}, got {actual}")
        self.expected = expected
        self.actual = actual


class Unreadable(Mismatch):
    """It sent bytes that are no message of the protocol."""


@dataclass(frozen=True)
class Such:
    """Any value that passes a test."""

    description: str
    test: Callable[[Any], object]


@dataclass(frozen=True)
class Like(Generic[T]):
    kind: type[T]
    fields: Mapping[str, object]


ANYTHING = Such("anything", lambda _: True)
TEXT = Such("some text", lambda value: isinstance(value, str) and value.strip())


def like(kind: type[T], /, **fields: object) -> Like[T]:
    """A message of this class whose named fields match, whatever the others hold."""
    return Like(kind, fields)


def either(*patterns: object) -> Such:
    described = " or ".join(map(show, patterns))
    return Such(described, lambda value: any(matches(p, value) for p in patterns))


def other_than(*patterns: object) -> Such:
    any_of = either(*patterns)
    return Such(f"not {any_of.description}", lambda value: not any_of.test(value))


def in_any_order(*patterns: object) -> Such:
    return Such(
        f"{show(list(patterns))} in any order",
        lambda value: any(matches(order, value) for order in permutations(patterns)),
    )


def matches(pattern: object, value: object) -> bool:
    match pattern:
        case Such():
            return value is not _ABSENT and bool(pattern.test(value))
        case Like():
            return isinstance(value, pattern.kind) and all(
                matches(each, getattr(value, name)) for name, each in pattern.fields.items()
            )
        case dict():
            return isinstance(value, Mapping) and all(
                matches(each, value.get(key, _ABSENT)) for key, each in pattern.items()
            )
        case list() | tuple():
            return (
                isinstance(value, list | tuple)
                and len(value) == len(pattern)
                and all(map(matches, pattern, value))
            )
    return pattern == value and isinstance(pattern, bool) == isinstance(value, bool)


def check(what: str, value: object, pattern: object) -> None:
    if not matches(pattern, value):
        raise Mismatch(f"{what}: {show(pattern)}", show(value))


def show(value: object) -> str:
    """A message or a pattern, on one line."""
    match value:
        case Such():
            return f"<{value.description}>"
        case Like():
            named = [f"{name}={show(each)}" for name, each in value.fields.items()]
            return f"{value.kind.__name__}({', '.join([*named, '…'])})"
        case dict():
            return "{" + ", ".join(f"{show(k)}: {show(v)}" for k, v in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(show, value))}]"
        case str() | bool() | None:
            return json.dumps(value, ensure_ascii=False)
    if is_dataclass(value):
        pairs = ((each, getattr(value, each.name)) for each in fields(value))
        named = [f"{f.name}={show(v)}" for f, v in pairs if not (v is None and f.default is None)]
        return f"{type(value).__name__}({', '.join(named)})"
    return repr(value)
