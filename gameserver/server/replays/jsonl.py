"""Our own format, for any game: a header line, a line for each entry, and an end line."""

import json
import sys
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal, TextIO, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from gameserver.framework.match import positions
from gameserver.framework.patches import UNCHANGED, diff
from gameserver.framework.rules.entries import ENTRY, Entry, Failed, Opening, Undone
from gameserver.framework.rules.fitting import plain_state
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.rules.snapshots import EXACT, LOST, SHOWN, Fields
from gameserver.framework.values import Json, JsonObject
from gameserver.server.replays.checking import BadFile, RuleBook, check
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.record import Contestant, Record, Withheld
from gameserver.server.replays.replay import own_rules
from gameserver.server.replays.visitors import LONGEST_PARSE, without_paths

T = TypeVar("T")

FORMAT = "gameserver-match"
VERSION = 3
"""Earlier ones are read as they stand. A file that needs nothing of version 3 is written as 2."""

_PIECE = 64 * 1024
_ONLY_STORED = EXACT, LOST, "rules", "decisions"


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
    withheld: Withheld | None = None


class End(BaseModel):
    """Its presence shows that the file is whole."""

    kind: Literal["end"] = "end"
    outcome: Outcome | None


_SHARED = [name for name in Header.model_fields if name not in ("format", "version")]


def write(record: Record) -> bytes:
    return b"".join(pieces(record))


def pieces(record: Record) -> Iterator[bytes]:
    record = record.public()
    entries, is_revised = Packed.of(record.entries), record.is_revised
    waits_at_first = record.opening is not None and record.opening.is_waiting
    is_new = is_revised or waits_at_first or record.withheld or entries.count_kind("failed")
    version = VERSION if is_new else 2
    header = Header(version=version, **{name: getattr(record, name) for name in _SHARED})
    yield header.model_dump_json(exclude=None if record.withheld else {"withheld"}).encode() + b"\n"
    if is_revised and entries.has_positions:
        yield from _with_positions(entries)
    else:
        text = entries.lines.text
        yield from (bytes(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))
    yield End(outcome=record.outcome).model_dump_json().encode() + b"\n"


def _with_positions(entries: Packed) -> Iterator[bytes]:
    """As plain JSON, since reading a file must not make objects of the game's classes."""
    last: Fields | None = None
    for line, stored in zip(entries.lines, positions.each_stored(entries.positions), strict=True):
        if stored is None:
            yield f"{line}\n".encode()
            continue
        plain = {key: value for key, value in stored.items() if key not in _ONLY_STORED}
        plain[SHOWN] = json.loads(json.dumps(plain_state(stored)), parse_constant=_null)
        patch, last = diff(last, plain), plain
        text = positions.as_text({} if patch is UNCHANGED else patch)
        yield f'{line[:-1]},"position":{text}}}\n'.encode()


def _null(_: str) -> None:
    return None


def read(text: TextIO, find_rules: RuleBook, is_visitors: bool) -> Record:
    objects = _objects(text, LONGEST_PARSE if is_visitors else sys.maxsize - 1)
    line, first = next(objects)
    if first.get("format") != FORMAT:
        raise BadFile(f'Line {line} is no match\'s header: it lacks "format": "{FORMAT}".')
    if (version := first.get("version")) not in (1, 2, VERSION):
        raise BadFile(
            f"Line {line}: the format is version {version!r:.20}, and this reads up to {VERSION}."
        )
    header = _parse(line, Header.model_validate, first)
    lines, ends = array("Q"), list[End]()

    def entries() -> Iterator[tuple[Entry, str]]:
        for line, value in objects:
            if ends:
                raise BadFile(f'Line {line} follows the "end" line. A file holds one match.')
            if value.get("kind") == "end":
                ends.append(_parse(line, End.model_validate, value))
            else:
                lines.append(line)
                yield _entry(line, value, len(header.players)), _position(line, value)

    packed = Packed.with_positions(entries())
    if not ends:
        last = lines[-1] if lines else line
        raise BadFile(f'The file is cut short after line {last}: it has no "end" line.')
    shared = {name: getattr(header, name) for name in _SHARED}
    record = Record(**shared, entries=packed, outcome=ends[0].outcome)
    rules = find_rules(header.game)
    if is_visitors and rules is not None:
        opening, rules = record.opening, own_rules(record, rules)
        opening = opening and replace(opening, options=without_paths(rules, opening.options))
        record = replace(record, options=without_paths(rules, record.options), opening=opening)
    return check(record, lines, rules)


def _entry(line: int, value: JsonObject, seats: int) -> Entry:
    entry = _parse(line, ENTRY.validate_python, value)
    if isinstance(entry, Undone):
        raise BadFile(f"Line {line}: a file has no undos. Delete the moves instead.")
    step = entry.step if isinstance(entry, Failed) else entry
    if (seat := getattr(step, "seat", None)) is not None and seat not in range(seats):
        raise BadFile(f"Line {line}: no player has seat {seat}.")
    if min(entry.at, getattr(entry, "ms", 0)) < 0:
        raise BadFile(f"Line {line}: a time cannot be below 0.")
    return entry


def _position(line: int, value: JsonObject) -> str:
    match value.get("position"):
        case None:
            return ""
        case [dict() as fields] | (dict() as fields) if EXACT not in fields:
            return positions.as_text(value["position"])
    raise BadFile(f'Line {line}: the field "position" has a value that it cannot have.')


def _objects(text: TextIO, longest: int) -> Iterator[tuple[int, JsonObject]]:
    for line, source in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
        if len(source) > longest:
            raise BadFile(
                f"Line {line} is longer than the {longest // 2**20} MiB that are taken here."
            )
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
        problem = error.errors()[0]
        field = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "kind")
        is_missing = problem["type"] in ("missing", "union_tag_not_found")
        fault = "is missing" if is_missing else "has a value that it cannot have"
        raise BadFile(f'Line {line}: the field "{field[:64]}" {fault}.') from None
