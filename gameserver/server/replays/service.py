"""Answers the HTTP requests that need a match's rules run: replays, downloads and opened files.

It blocks, so the daemon runs it in a process of its own, and `gameserver replay --serve` in place.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, transaction
from gameserver.framework.storage.records import MatchSummary, StoredMatch
from gameserver.framework.text import first_problem
from gameserver.framework.wire.http import Response
from gameserver.server.replays import files, jsonl, summary, xml_log
from gameserver.server.replays.checking import BadFile, RuleBook
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.record import Record, load_record
from gameserver.server.replays.replay import Replay, why_no_replay

FILE_PREFIX = "file-"

_BYTES_KEPT = 96 * 1024 * 1024
_LEAST_WEIGHT = 256 * 1024
_BYTES_PER_LINE = 300
_FRAME_TIME = 0.25


class Steps(BaseModel):
    since: int = Field(default=0, ge=0)


class Frames(BaseModel):
    start: int = Field(default=0, ge=0)
    count: int = Field(default=1, ge=1, le=100)
    seat: int | None = Field(default=None, ge=0)


@dataclass(frozen=True)
class Pieces(Iterable[bytes]):
    """A long body, which need not be made if one of the same `key` is at hand."""

    key: str
    pieces: Iterator[bytes]

    def __iter__(self) -> Iterator[bytes]:
        return self.pieces


def problem(status: int, message: str) -> Response:
    return Response.json({"error": message}, status)


def listing(matches: list[MatchSummary]) -> Response:
    return Response.json({"matches": [summary.describe(each) for each in matches]})


class ReplayService:
    """It keeps the replays that were used last. Any other is read again from where it lies."""

    def __init__(
        self, find_rules: RuleBook, db: Connection | None = None, folder: Path | None = None
    ) -> None:
        self._find_rules = find_rules
        self._db = db
        self._folder = folder
        self._kept: LRUCache[str, tuple[Replay, int]] = LRUCache(_BYTES_KEPT, itemgetter(1))

    def open(self, record: Record, match: str = FILE_PREFIX) -> str:
        """Keep a match that is not in the store, and give the id that it goes by."""
        self._keep(match, Replay(record, self._find_rules(record.game)))
        return match

    def answer(self, question: str, *args: Any) -> Response:
        """Call one of the methods below, and turn bad input into its refusal."""
        try:
            response: Response = getattr(self, question)(*args)
        except ValidationError as error:
            return problem(400, first_problem(error))
        except BadFile as error:
            return problem(422, str(error))
        except FileNotFoundError:
            return problem(404, "Open the file again.")
        return response

    def check(self, match: str) -> Response:
        """Read a visitor's file, which lies in the folder under that id."""
        self._find(match)
        return Response.json({"id": match}, 201)

    def list_matches(self, page: dict[str, Any]) -> Response:
        return listing(transaction(self._db, sql.list_matches, **page) if self._db else [])

    def show(self, match: str, part: str, query: Mapping[str, str]) -> Response:
        replay, stored = self._find(match)
        if replay is None:
            return problem(404, "There is no such match.")
        record, suspended = replay.record, stored.summary.suspended if stored else None
        state = match, part, len(record.entries), record.outcome, record.players, suspended
        key = hashlib.sha256(repr(state).encode()).hexdigest()
        if part == "" and stored is not None:
            pieces = Pieces(key, summary.with_actions(stored.summary, record))
            return Response(200, content_type="application/json", stream=pieces)
        if part == "replay":
            return _replay(replay, stored, Steps.model_validate(query))
        if part == "frames":
            return _frames(replay, Frames.model_validate(query))
        if part not in files.CONTENT_TYPES:
            return problem(404, "There is no such page.")
        saved = {
            "Content-Disposition": f'attachment; filename="{match}.{part}"',
            "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
        }
        made = jsonl.pieces(record) if part == "jsonl" else iter([files.write(replay, part)])
        return Response(200, b"", files.CONTENT_TYPES[part], saved, Pieces(key, made))

    def _find(self, match: str) -> tuple[Replay | None, StoredMatch | None]:
        """The match as it now stands, and what the store has on it unless it is a file's."""
        replay, _ = self._kept.get(match, (None, 0))
        if match.startswith(FILE_PREFIX):
            return replay or self._read_file(match), None
        known = Packed.of(replay.record.entries) if replay else None
        found = self._db and transaction(self._db, load_record, match, known)
        if not found:
            return None, None
        stored, record = found
        if replay is None:
            replay = Replay(record, self._find_rules(record.game))
        else:
            replay.follow(record)
        return self._keep(match, replay), stored

    def _read_file(self, match: str) -> Replay | None:
        if self._folder is None:
            return None
        path = self._folder / match
        while self._kept and self._kept.currsize + 2 * path.stat().st_size > _BYTES_KEPT:
            self._kept.popitem()
        with path.open("rb") as file:
            record = files.read_file(file, self._find_rules, is_visitors=True)
        return self._keep(match, Replay(record, self._find_rules(record.game)))

    def _keep(self, match: str, replay: Replay) -> Replay:
        record = replay.record
        parsed = len(to_json([record.opening, record.options, record.players, record.outcome]))
        weight = _LEAST_WEIGHT + 2 * replay.timeline.entries.size + 100 * parsed
        weight += _BYTES_PER_LINE * replay.timeline.line_count
        self._kept[match] = replay, min(weight, _BYTES_KEPT)
        return replay


def _replay(replay: Replay, stored: StoredMatch | None, wanted: Steps) -> Response:
    room = stored.room if stored else None
    is_live = room is not None and replay.record.outcome is None
    has_log = xml_log.why_not(replay.record, replay.rules) is None
    extras = {
        "live": is_live,
        "suspended": stored.summary.suspended if stored else None,
        "is_file": room is None,
        "unchecked": why_no_replay(replay.record, replay.rules) if room is None else None,
        "room": room.id if room and is_live and room.key is None else None,
        "downloads": ["jsonl", *["xml"] * has_log],
    }
    return Response.json({**replay.describe(wanted.since), **extras})


def _frames(replay: Replay, wanted: Frames) -> Response:
    if wanted.seat is not None and not replay.record.is_open:
        return problem(403, "A seat's own view of this match is secret.")
    if wanted.seat is not None and wanted.seat >= len(replay.record.players):
        return problem(404, "There is no such seat.")
    if wanted.start >= len(replay.timeline):
        return problem(404, "There is no such step.")
    frames = list(replay.frames(wanted.start, wanted.count, wanted.seat, _FRAME_TIME))
    if not frames and (why := replay.problem(wanted.start)):
        return problem(422, why)
    return Response(200, b'{"frames":[%s]}' % b",".join(frames), "application/json")
