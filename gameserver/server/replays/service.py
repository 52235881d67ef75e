"""Answers the HTTP requests that need a match's rules run: replays, downloads and opened files.

It blocks, so the daemon runs it in a process of its own, and `gameserver replay --serve` in place.
"""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any

from cachetools import LRUCache, TTLCache
from pydantic import BaseModel, Field, ValidationError

from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, transaction
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.text import first_problem
from gameserver.framework.wire.http import Response
from gameserver.server.replays import files, xml_log
from gameserver.server.replays.checking import BadFile, RuleBook
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay

FILE_PREFIX = "file-"

_ENTRIES_KEPT = 600_000
_LEAST_WEIGHT = 3000
_FILE_BYTES_KEPT, _FILES_KEPT = 2 * files.MAX_BYTES, 200
_UPLOADS, _UPLOAD_TIME = 4, 300
_FRAME_TIME = 0.25


class Steps(BaseModel):
    since: int = Field(default=0, ge=0)


class Frames(BaseModel):
    start: int = Field(default=0, ge=0)
    count: int = Field(default=1, ge=1, le=100)
    seat: int | None = Field(default=None, ge=0)


class Piece(BaseModel):
    upload: str | None = None
    more: bool = False


def problem(status: int, message: str) -> Response:
    return Response.json({"error": message}, status)


class ReplayService:
    def __init__(self, find_rules: RuleBook, db: Connection | None = None) -> None:
        self._find_rules = find_rules
        self._db = db
        self._stored: LRUCache[str, Replay] = LRUCache(_ENTRIES_KEPT, _weight)
        self._opened: LRUCache[str, tuple[Replay, int]] = LRUCache(_FILE_BYTES_KEPT, itemgetter(1))
        self._uploads: TTLCache[str, bytearray] = TTLCache(_UPLOADS, _UPLOAD_TIME)

    def open(self, record: Record, size: int = 0) -> str:
        """Keep a match from a file of this size, and give the id that it goes by."""
        match = FILE_PREFIX + secrets.token_hex(8)
        replay = Replay(record, self._find_rules(record.game))
        self._opened[match] = replay, max(size, _FILE_BYTES_KEPT // _FILES_KEPT)
        return match

    def answer(self, question: str, *args: Any) -> Response:
        """Call `show` or `receive`, and turn bad input into its refusal."""
        try:
            response: Response = getattr(self, question)(*args)
        except ValidationError as error:
            return problem(400, first_problem(error))
        except BadFile as error:
            return problem(422, str(error))
        return response

    def show(self, match: str, part: str, query: Mapping[str, str]) -> Response:
        replay, room = self._find(match)
        if replay is None:
            is_file = match.startswith(FILE_PREFIX)
            return problem(404, "Open the file again." if is_file else "There is no such match.")
        if part == "replay":
            return _replay(replay, room, Steps.model_validate(query).since)
        if part == "frames":
            return _frames(replay, Frames.model_validate(query))
        if part in files.CONTENT_TYPES:
            saved = {
                "Content-Disposition": f'attachment; filename="{match}.{part}"',
                "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
            }
            body = files.write(replay, part)
            return Response(200, body, files.CONTENT_TYPES[part], saved)
        return problem(404, "There is no such page.")

    def _find(self, match: str) -> tuple[Replay | None, RoomTerms | None]:
        """The match as it now stands, and its room unless it is a file's."""
        if match in self._opened:
            return self._opened[match][0], None
        if self._db is None:
            return None, None
        replay = self._stored.get(match)
        known = replay.record.entries if replay else ()
        stored = transaction(self._db, sql.load_match, match, len(known))
        if stored is None:
            return None, None
        record = replace(Record.stored(stored), entries=known + stored.entries)
        if replay is None:
            replay = Replay(record, self._find_rules(record.game))
        else:
            replay.follow(record)
        self._stored[match] = replay
        return replay, stored.room

    def receive(self, query: Mapping[str, str], body: bytes) -> Response:
        """A file may come in pieces, since a request's body is small."""
        piece = Piece.model_validate(query)
        upload = piece.upload or secrets.token_hex(8)
        data = self._uploads.pop(upload, None) if piece.upload else bytearray()
        if data is None:
            return problem(404, "The upload was dropped. Open the file again.")
        data += body
        if len(data) > files.MAX_BYTES:
            return problem(413, files.TOO_LARGE)
        if piece.more:
            self._uploads[upload] = data
            return Response.json({"upload": upload}, 202)
        record = files.read(bytes(data), self._find_rules)
        return Response.json({"id": self.open(record, len(data))}, 201)


def _weight(replay: Replay) -> int:
    return min(_LEAST_WEIGHT + len(replay.record.entries), _ENTRIES_KEPT)


def _replay(replay: Replay, room: RoomTerms | None, since: int) -> Response:
    is_live = room is not None and replay.record.outcome is None
    has_log = xml_log.why_not(replay.record, replay.rules) is None
    extras = {
        "live": is_live,
        "room": room.id if room and is_live and room.key is None else None,
        "downloads": ["jsonl", *["xml"] * has_log],
    }
    return Response.json({**replay.describe(since), **extras})


def _frames(replay: Replay, wanted: Frames) -> Response:
    if wanted.seat is not None and replay.record.outcome is None:
        return problem(403, "A seat's own view is secret until the match ends.")
    if wanted.seat is not None and wanted.seat >= len(replay.record.players):
        return problem(404, "There is no such seat.")
    if wanted.start >= len(replay.timeline.steps):
        return problem(404, "There is no such step.")
    frames = list(replay.frames(wanted.start, wanted.count, wanted.seat, _FRAME_TIME))
    if not frames and (why := replay.problem(wanted.start)):
        return problem(422, why)
    return Response(200, b'{"frames":[%s]}' % b",".join(frames), "application/json")
