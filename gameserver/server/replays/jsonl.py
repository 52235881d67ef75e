"""Our own format, for any game: a header line, a line for each entry, and an end line."""

import io
from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from gameserver.framework.rules.entries import ENTRY, Opening, Undone
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.text import first_problem
from gameserver.framework.values import Json, JsonObject
from gameserver.server.replays.checking import BadFile, RuleBook, check
from gameserver.server.replays.record import Contestant, Record

T = TypeVar("T")

FORMAT = "gameserver-match"
VERSION = 1


class Header(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    id: str = ""
    game: str = Field(max_length=64)
    rules_version: int = 1
    refereed: bool = True
    players: tuple[Contestant, ...] = Field(min_length=1, max_length=10_000)
    started_at: float | None = Field(default=None, ge=0, lt=1e11)
    options: JsonObject = {}
    opening: Opening | None = None


class End(BaseModel):
    """Its presence shows that the file is whole."""

    kind: Literal["end"] = "end"
    outcome: Outcome | None


_SHARED = [name for name in Header.model_fields if name not in ("format", "version")]


def write(record: Record) -> bytes:
    record = record.public()
    header = Header(**{name: getattr(record, name) for name in _SHARED})
    lines = [
        header.model_dump_json().encode(),
        *map(ENTRY.dump_json, record.entries),
        End(outcome=record.outcome).model_dump_json().encode(),
    ]
    return b"\n".join(lines) + b"\n"


def read(text: str, find_rules: RuleBook) -> Record:
    objects = _objects(text)
    line, first = next(objects)
    if first.get("format") != FORMAT:
        raise BadFile(f'Line {line} is no match\'s header: it lacks "format": "{FORMAT}".')
    if (version := first.get("version")) != VERSION:
        raise BadFile(
            f"Line {line}: the format is version {version!r:.20}, and this reads only {VERSION}."
        )
    header = _parse(line, Header.model_validate, first)
    numbered = []
    for line, value in objects:
        if value.get("kind") == "end":
            end = _parse(line, End.model_validate, value)
            break
        if isinstance(entry := _parse(line, ENTRY.validate_python, value), Undone):
            raise BadFile(f"Line {line}: a file has no undos. Delete the moves instead.")
        numbered.append((line, entry))
    else:
        raise BadFile(f'The file is cut short after line {line}: it has no "end" line.')
    for line, _ in objects:
        raise BadFile(f'Line {line} follows the "end" line. A file holds one match.')
    shared = {name: getattr(header, name) for name in _SHARED}
    record = Record(**shared, entries=(), outcome=end.outcome)
    return check(record, numbered, find_rules(header.game))


def _objects(text: str) -> Iterator[tuple[int, JsonObject]]:
    # Not `splitlines`, which also splits at characters that a JSON string may hold.
    for line, source in enumerate(io.StringIO(text, newline=None), 1):
        if source.strip():
            try:
                value = from_json(source.strip(), allow_inf_nan=False)
            except ValueError as error:
                cause = str(error).replace("line 1 ", "")
                raise BadFile(f"Line {line} is cut short, or is not JSON: {cause}.") from None
            if not isinstance(value, dict):
                raise BadFile(f"Line {line} is not a JSON object.")
            yield line, value


def _parse(line: int, validate: Callable[[Json], T], value: JsonObject) -> T:
    try:
        return validate(value)
    except ValidationError as error:
        raise BadFile(f"Line {line}: {first_problem(error)[:300]}.") from None
