"""The replay service's process. It reads its settings, then requests until its input ends.

Responses leave on a descriptor of their own, which a rule's `print` cannot spoil. All of these are
pickles, since both ends are ours.
"""

import hashlib
import os
import pickle
import signal
import struct
import sys
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from gameserver.framework.loading import by_name, games_in_file
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import Watchdog
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Damaged, Store, translated
from gameserver.framework.values import frozen, replace
from gameserver.framework.wire.http import Response
from gameserver.server.replays.checking import RuleBook
from gameserver.server.replays.service import Pieces, ReplayService, problem

RESPONSES = 3
LENGTH = struct.Struct("!Q")

_LONGEST_BODY = 128 * 1024


@frozen
class WorkerSettings:
    store: Store
    spool: Path
    """Where visitors' files lie, and long replies go."""
    rule_time: float
    files: dict[str, list[str]]
    """For each game, the rule modules of its versions that are not installed."""


@frozen
class Answer:
    response: Response
    file: str | None = None
    """The name of the body in the spool, if it is too long for the response."""
    damage: str | None = None


def rule_book(files: dict[str, list[str]]) -> RuleBook:
    """A rule module that has broken since the daemon read it costs only its own game's frames."""
    installed = Plugins.load().games

    @cache
    def from_file(game: str) -> Rules | None:
        try:
            own = [it.game for it in installed[game].versions] if game in installed else []
            read = [it for file in files[game] for it in games_in_file(Path(file))]
            return by_name([*own, *read]).get(game)
        except ConfigError as error:
            print(error, file=sys.stderr)
            return None

    return lambda game: from_file(game) if files.get(game) else installed.get(game)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon
    settings: WorkerSettings = pickle.load(sys.stdin.buffer)
    db = settings.store.connect(read_only=True)
    service = ReplayService(rule_book(settings.files), db, settings.spool)
    watchdog = Watchdog(settings.rule_time)
    watchdog.start()
    with suppress(EOFError, BrokenPipeError), os.fdopen(RESPONSES, "wb") as responses:
        while True:
            answer = pickle.dumps(_answer(service, settings, pickle.load(sys.stdin.buffer)))
            responses.write(LENGTH.pack(len(answer)) + answer)
            responses.flush()
    watchdog.stop()


def _answer(service: ReplayService, settings: WorkerSettings, question: tuple[Any, ...]) -> Answer:
    failed = problem(500, "The replay failed. The server's log has the cause.")
    try:
        return _packed(service.answer(*question), settings.spool)
    except Exception as caught:
        if isinstance(error := translated(settings.store, caught), Damaged):
            return Answer(failed, damage=str(error))
        traceback.print_exc()
        return Answer(failed)


def _packed(response: Response, spool: Path) -> Answer:
    """A long body goes into a file, which all who ask for the same then share."""
    body, stream = response.body, response.stream
    if not isinstance(stream, Pieces):
        stream = Pieces(hashlib.sha256(body).hexdigest(), iter([body]))
    path, head = spool / f"reply-{stream.key}", replace(response, body=b"", stream=None)
    if path.exists():
        return Answer(head, path.name)
    start = bytearray()
    for piece in stream:
        start += piece
        if len(start) > _LONGEST_BODY:
            break
    else:
        return Answer(replace(head, body=bytes(start)))
    draft = spool / f"draft-{os.getpid()}"
    try:
        with draft.open("wb") as file:
            file.write(start)
            file.writelines(stream)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
    return Answer(head, path.name)
