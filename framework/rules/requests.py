"""What a rule can await: its players' answers, or the result of a call."""

import asyncio
import inspect
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final, get_origin

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.specs import MAX_CANDIDATES, values_of
from gameserver.framework.text import first_problem
from gameserver.framework.values import Json, JsonObject, frozen

ANSWER: Final = "answer"
"""The action by which every question is answered."""
NO_DEFAULT: Final[Any] = object()
MAX_TEXT: Final = 1000


class CallFailed(Exception):
    """A `table.call` has no result: its function kept failing, or took too long."""


@frozen
class Question:
    """As the seat that is asked gets it."""

    text: str
    choices: tuple[Json, ...] | None
    """None if the answer is any value that fits `schema`."""
    schema: JsonObject | None = None


class Asking:
    """One seat's question, with the rule's own values behind it."""

    def __init__(self, text: str, choices: Any, default: Any) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a question's text is one string, not a {type(text).__name__}")
        if len(text) > MAX_TEXT:
            raise ValueError(f"a question's text has {MAX_TEXT:,} characters at most")
        self._values: dict[bytes, Any] = {}
        self._checker: TypeAdapter[Any] | None = None
        if isinstance(choices, type) or get_origin(choices) is not None:
            self._checker, schema = _checker_of(choices)
            self.question = Question(text, None, schema)
        else:
            for value in _in_order(choices):
                self._values.setdefault(to_json(value), value)
            if not 0 < len(self._values) <= MAX_CANDIDATES:
                raise ValueError(f"a question needs from 1 to {MAX_CANDIDATES:,} choices")
            self.question = Question(text, tuple(map(from_json, self._values)))
        self._default = default

    def answers(self) -> list[Action] | None:
        """None if they are too many to list."""
        values = self.question.choices or values_of(self.question.schema or {})
        return [Action(ANSWER, {"value": each}) for each in values] or None

    def default(self) -> Any:
        """Raises `IllegalMove` if it has none."""
        if self._default is not NO_DEFAULT:
            return self._default
        for answer in self.answers() or ():
            with suppress(IllegalMove):
                return self.accept(answer.args["value"])
        raise IllegalMove("The question has no default.")

    def accept(self, given: Json) -> Any:
        """The value that the rule gets for this answer. Raises `IllegalMove`."""
        if self._checker is not None:
            try:
                return self._checker.validate_json(to_json(given), strict=True)
            except ValidationError as error:
                raise IllegalMove(f"{first_problem(error)}.") from None
        for choice, value in zip(self.question.choices or (), self._values.values(), strict=True):
            if _is_same(choice, given):
                return value
        raise IllegalMove("That is not one of the choices. Send one exactly as it is listed.")


class Request:
    def __await__(self) -> Generator["Request", Any, Any]:
        return (yield self)


@dataclass(eq=False)
class Questions(Request):
    asked: dict[int, Asking]
    is_public: bool
    is_single: bool
    """Whether the rule gets one answer, and not a dict by seat."""


@dataclass(eq=False)
class Call(Request):
    function: Callable[..., Any]
    args: tuple[Any, ...]

    def make(self, call_id: str, seconds: float | None = None) -> object:
        """Each try gets its own copy of the arguments, and `call_id` if it has such a parameter."""
        named = {}
        with suppress(ValueError):  # some that are written in C have no signature
            if "call_id" in inspect.signature(self.function).parameters:
                named["call_id"] = call_id
        result = self.function(*deepcopy(self.args), **named)
        if not inspect.iscoroutine(result):
            return result
        try:
            return asyncio.run(asyncio.wait_for(result, seconds))
        except asyncio.CancelledError as error:  # it is no `Exception`, so no guard would catch it
            raise RuntimeError("it was cancelled") from error


def _in_order(choices: Any) -> Iterable[Any]:
    if isinstance(choices, str | bytes) or not isinstance(choices, Iterable):
        raise TypeError("a question's choices are a list of values, or a type")
    return sorted(choices, key=to_json) if type(choices) in (set, frozenset) else choices


def _is_same(a: Json, b: Json) -> bool:
    """As JSON, in which 2.0 is 2, and true is not 1."""
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_is_same(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


def _checker_of(kind: Any) -> tuple[TypeAdapter[Any], JsonObject]:
    try:
        hash(kind)
    except TypeError:
        return _make_checker.__wrapped__(kind)
    return _make_checker(kind)


@lru_cache(maxsize=256)
def _make_checker(kind: Any) -> tuple[TypeAdapter[Any], JsonObject]:
    checker: TypeAdapter[Any] = TypeAdapter(kind)
    return checker, checker.json_schema()
