"""What a stranger's file is held to, beyond the rules."""

from pathlib import PurePath
from typing import Any, NoReturn, get_args

from pydantic import BaseModel

from gameserver.framework.rules import guard
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.values import JsonObject
from gameserver.server.replays.checking import BadFile

LONGEST_PARSE = 2 * 1024 * 1024
"""A line of JSON, or a whole XML log. While it is parsed it takes up to 30 times its size."""


class _NoFolder(dict[str, Any]):
    """A context of validation in which `config_path` stops before it has made a path."""

    was_asked = False

    def __missing__(self, key: str) -> NoReturn:
        self.was_asked = True
        raise ValueError("no path")


def without_paths(rules: Rules, options: JsonObject) -> JsonObject:
    """An option of a path's type takes its default. Any that is read as a path is refused."""
    model = type(rules.default_options)
    paths = {
        key
        for name, field in model.model_fields.items()
        if _holds_path(field.annotation, set())
        for key in (name, field.alias)
    }
    kept = {name: value for name, value in options.items() if name not in paths}
    context = _NoFolder(is_visitor=True)
    try:
        guard.run(lambda: model.model_validate(kept, context=context))
    except RuleError:
        if context.was_asked:
            raise BadFile("The options of a file that is opened here cannot name a path.") from None
    return kept


def _holds_path(kind: Any, seen: set[type]) -> bool:
    parts = get_args(kind)
    if isinstance(kind, type) and kind not in seen:
        seen.add(kind)
        if issubclass(kind, PurePath):
            return True
        if issubclass(kind, BaseModel):
            parts = tuple(field.annotation for field in kind.model_fields.values())
    return any(_holds_path(part, seen) for part in parts)
