"""Checks a table of settings against its model, and words what is wrong with it."""

import difflib
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gameserver.framework.settings import ConfigError
from gameserver.framework.text import first_problem

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


def validate(model: type[M], values: Mapping[str, Any], folder: Path, where: str) -> M:
    """Make a model of one table, or raise a `ConfigError` that names the key."""
    check_keys(values, model.model_fields, where)
    try:
        return model.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        problem = _wrong_brackets(error) or first_problem(error)
        problem = problem.replace("Extra inputs are not permitted", "unknown key")
        problem = re.sub(r"^(listen|webhook)\.(\d+)(\.|: )", _name_table, problem)
        raise ConfigError(f"{where}: {problem}") from None


def _name_table(found: re.Match[str]) -> str:
    return f"[[{found[1]}]] {int(found[2]) + 1}: "


def _wrong_brackets(error: ValidationError) -> str | None:
    """TOML writes one table as `[name]`, and each table of a list as `[[name]]`."""
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    match problem["type"], problem["input"]:
        case "list_type", dict():
            return f"write [[{key}]], with two pairs of brackets, in place of [{key}]"
        case "dict_type" | "model_type", [dict(), *_]:
            return f"write [{key}], with one pair of brackets, in place of [[{key}]]"
    return None


def pick(known: Mapping[str, T], name: str, kind: str, where: str) -> T:
    if name not in known:
        raise ConfigError(
            f"{where}: unknown {kind} {name!r}. There are: {', '.join(sorted(known))}"
        )
    return known[name]


def check_keys(keys: Collection[str], known: Collection[str], where: str) -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), list(known), n=1)
            listing = f"There are: {', '.join(known) or 'none'}"
            hint = f"Did you mean {close[0]!r}?" if close else listing
            raise ConfigError(f"{where}: unknown key {key!r}. {hint}")
