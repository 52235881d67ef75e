"""Results for a rule's calls, where no real call may be made."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, SupportsIndex

from pydantic_core import from_json, to_json

from gameserver.framework.rules.entries import Called
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.requests import Call
from gameserver.framework.values import Json

StandIns = Mapping[Any, object]
"""By a function or its name: the result, an exception for a failure, or a function to run."""


def waiting_call(position: Position) -> Call | None:
    return None if position.wait is None else position.wait.call


def name_of(call: Call) -> str:
    return getattr(call.function, "__name__", "a function")


def supplied(stand_ins: StandIns, position: Position) -> Called | None:
    """None unless a rule waits for a call that has a stand-in."""
    if (call := waiting_call(position)) is None:
        return None
    for key in call.function, name_of(call):
        if key in stand_ins:
            return as_entry(_result_of(stand_ins[key], call, position.calls))
    return None


def as_entry(result: object) -> Called:
    if isinstance(result, BaseException):
        return Called(0, None, f"it raised {type(result).__name__}")
    return Called(0, through_json(result))


def through_json(value: object) -> Json:
    return from_json(to_json(value, fallback=_plain))


def _result_of(given: object, call: Call, number: int) -> object:
    try:
        return replace(call, function=given).make(f"test-{number}") if callable(given) else given
    except Exception as error:
        return error


def _plain(value: Any) -> object:
    """A number or an array of a library such as NumPy, as Python's own."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, SupportsIndex):
        return operator.index(value)
    raise TypeError(f"an argument of type {type(value).__name__} cannot be sent as JSON")
