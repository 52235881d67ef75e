"""Keeps other people's text harmless in the store, the log and the terminal."""

import re

from pydantic import ValidationError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str, limit: int) -> str:
    """Cut to `limit` characters, and replace what UTF-8 or a database cannot hold."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text[:limit])


def printable(text: str) -> str:
    """Escape whatever could start a new line or steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def first_problem(error: ValidationError) -> str:
    """Say in one line what pydantic objects to, as `field: cause`."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{field[:80]}: {cause}" if field else cause
