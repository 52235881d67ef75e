"""Fills each `${NAME}` in the configuration from the environment."""

import os
import re
from typing import Any

from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable

_REFERENCE = re.compile(r"(?P<escaped>\$\$\{)|\$\{(?:(?P<name>[A-Za-z_]\w*)\})?", re.ASCII)


def expand(value: Any, where: str) -> Any:
    """The value, with every text in it filled. What a variable holds is taken as it is."""
    match value:
        case str():
            return _REFERENCE.sub(lambda found: _look_up(found, where), value)
        case list():
            return [expand(each, f"{where} {number}") for number, each in enumerate(value, 1)]
        case dict():
            return {key: expand(each, f"{where}: {printable(key)}") for key, each in value.items()}
    return value


def _look_up(found: re.Match[str], where: str) -> str:
    if found["escaped"]:
        return "${"
    if (name := found["name"]) is None:  # the text may be a secret, so it is not quoted
        raise ConfigError(f"{where}: write a variable as ${{NAME}}, or $${{ for a plain ${{")
    if name not in os.environ:
        raise ConfigError(f"{where}: the environment variable {name} is not set")
    return os.environ[name]
