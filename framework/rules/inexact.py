"""Finds the state that `exact` cannot write, such as a physics engine's world.

Part of such an object is in C. Even its pickle may leave that out, so a copy may play differently.
"""

from functools import cache
from typing import Any

from gameserver.framework.rules import queries
from gameserver.framework.rules.game import Game

_OPEN_TYPES = "any", "function-plain", "is-instance"


def is_inexact(game: Game) -> bool:
    return _may_hold_objects(type(game)) and queries.exact_state(game) is None


def fields(game: Game) -> tuple[str, ...]:
    """The fields and private attributes that make it so."""
    public, private = queries.contents(game)
    parts = (public | (private or {})).items()
    probes = {name: queries.with_contents(game, {name: value}, None) for name, value in parts}
    return tuple(name for name, probe in probes.items() if queries.exact_state(probe) is None)


def report_copy(game: Game) -> None:
    """Play goes on with a copy of this state."""
    _log_once(type(game), fields(game))


@cache
def _log_once(kind: type[Game], names: tuple[str, ...]) -> None:
    from twisted.logger import Logger  # only now, since `gameserver.testing` does without Twisted

    Logger(namespace="gameserver").warn(
        "{game}: an action changed the state and then did not succeed, so play goes on with a copy"
        " of {fields}. A copy may behave differently. Refuse an action before you change anything",
        game=kind.name,
        fields=", ".join(names),
    )


@cache
def _may_hold_objects(kind: type[Game]) -> bool:
    """Most games rule them out by their types, and so their states are never searched."""
    return _is_open(kind.__pydantic_core_schema__)


def _is_open(schema: Any) -> bool:
    if isinstance(schema, list | tuple):
        return any(map(_is_open, schema))
    if not isinstance(schema, dict):
        return False
    kind = schema.get("type")
    has_private_attributes = kind == "model" and bool(schema.get("post_init"))
    parts = [schema["schema"]] if kind == "default" else list(schema.values())
    return has_private_attributes or kind in _OPEN_TYPES or _is_open(parts)
