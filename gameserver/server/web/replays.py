"""`/api/files` and the routes below `/api/matches/ID`, which child processes work out."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.keys import new_secret
from gameserver.framework.values import replace
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays import files
from gameserver.server.replays.service import FILE_PREFIX, problem
from gameserver.server.web.replay_process import ReplayProcess
from gameserver.server.web.spool import Spool, SpoolFull

_UPLOAD_PREFIX = "upload-"
_UPLOAD_TIME, _FILE_TIME, _REPLY_TIME = 300, 24 * 3600, 60
_LARGE = 1024 * 1024

log = Logger(namespace="gameserver")


class Piece(BaseModel):
    upload: str | None = None
    more: bool = False


class Replays:
    """Stored matches, small files and large files have a process each, so none delays another."""

    def __init__(self, listener: Listener) -> None:
        self._core = core = listener.core
        self._spool = Spool(core.data / "spool" / listener.plan.name, core.time.reactor)
        self._for_stored = ReplayProcess(core, self._spool.folder)
        self._for_small = ReplayProcess(core, self._spool.folder)
        self._for_large = ReplayProcess(core, self._spool.folder)
        self._writing = FairQueue(1)

    def warm_up(self) -> None:
        self._for_stored.warm_up()

    async def show(self, request: Request, match: str, part: str) -> Response:
        is_file = match.startswith(FILE_PREFIX)
        if is_file and not self._spool.touch(match):
            return problem(404, "Open the file again.")
        process = self._for_file(match) if is_file else self._for_stored
        ask = partial(self._ask, process, request.source, "show", match, part, request.query)
        return await _in_turn(process.queue, request, ask)

    async def list_matches(self, request: Request, page: dict[str, Any]) -> Response:
        ask = partial(self._ask, self._for_stored, request.source, "list_matches", page)
        return await _in_turn(self._for_stored.queue, request, ask)

    async def receive(self, request: Request) -> Response:
        """A file may come in pieces, since a request's body is small."""
        piece = Piece.model_validate(request.query)
        upload = piece.upload or new_secret()
        added = await _in_turn(self._writing, request, partial(self._add, request, piece, upload))
        if piece.more or added.status != 202:
            return added
        process = self._for_file(_UPLOAD_PREFIX + upload)
        return await _in_turn(process.queue, request, partial(self._open, process, request, upload))

    def _for_file(self, name: str) -> ReplayProcess:
        return self._for_large if self._spool.size(name) > _LARGE else self._for_small

    async def _add(self, request: Request, piece: Piece, upload: str) -> Response:
        name = _UPLOAD_PREFIX + upload
        if piece.upload and not self._spool.touch(name):
            return _DROPPED
        size = await deferToThread(_append, self._spool.folder / name, request.body)
        if size > files.MAX_BYTES:
            self._spool.drop(name)
            return problem(413, files.TOO_LARGE)
        self._spool.keep(name, request.source, _UPLOAD_TIME)
        return Response.json({"upload": upload}, 202)

    async def _open(self, process: ReplayProcess, request: Request, upload: str) -> Response:
        spool, name, match = self._spool, _UPLOAD_PREFIX + upload, FILE_PREFIX + new_secret()
        # One that has grown while it waited would hold up the small files.
        if not spool.touch(name) or self._for_file(name) is not process:
            return _DROPPED
        (spool.folder / name).rename(spool.folder / match)
        spool.drop(name)
        spool.keep(match, request.source, _FILE_TIME)
        response = await self._ask(process, request.source, "check", match)
        if response.status != 201:
            spool.drop(match)
        return response

    async def _ask(self, process: ReplayProcess, source: str, *question: Any) -> Response:
        answer = await process.ask(*question)
        if answer.damage is not None:
            self._core.database.note_damage(answer.damage)
        if answer.file is None:
            return answer.response
        self._spool.keep(answer.file, source, _REPLY_TIME)
        return replace(answer.response, stream=self._spool.stream(answer.file))


_DROPPED = problem(404, "The upload was dropped. Open the file again.")


async def _in_turn(
    queue: FairQueue, request: Request, work: Callable[[], Awaitable[Response]]
) -> Response:
    try:
        response: Response = await queue.run(request.source, work)
    except SpoolFull:
        return problem(503, "Too many large files are being sent. Try again shortly.")
    except OSError as error:
        log.warn("A file could not be kept in the data folder: {why}", why=error.strerror)
        return problem(503, "The server cannot keep a file just now.")
    return response


def _append(path: Path, data: bytes) -> int:
    with path.open("ab") as file:
        file.write(data)
        return file.tell()
