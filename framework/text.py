"""Keeps other people's text harmless in the store, the log and the terminal."""

import re
import sys
from io import TextIOWrapper

from pydantic import ValidationError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_NOT_ASCII = re.compile(
    r"""
    (?P<harmless>
        (?<=[^\0-\x7f]) [\u200c\u200d] (?=[^\0-\x7f])  # joiners, in an emoji or a Persian word
      | \U0001f3f4 [\U000e0030-\U000e007a]{1,6} \U000e007f  # the flag of a region
      | [\U0001f300-\U0001faff]  # emoji, which may be newer than this Python
      | [\xa0\u3000]  # spaces
    ) | [^ -~]
    """,
    re.VERBOSE,
)


def storable(text: str, limit: int) -> str:
    """Cut to `limit` characters, and replace what UTF-8 or a database cannot hold."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text[:limit])


def printable(text: str) -> str:
    """Escape whatever could start a new line or steer a terminal."""
    return text if text.isprintable() else _NOT_ASCII.sub(_escaped, text)


def _escaped(found: re.Match[str]) -> str:
    return found[0] if found["harmless"] or found[0].isprintable() else ascii(found[0])[1:-1]


def escape_what_stdout_lacks() -> None:
    """A name that the terminal's encoding cannot hold is then printed as escapes."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def first_problem(error: ValidationError) -> str:
    """Say in one line what pydantic objects to, as `field: cause`."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{field[:80]}: {cause}" if field else cause
