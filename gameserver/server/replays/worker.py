"""The replay service's process. It reads its settings, then requests until its input ends.

Responses leave on a descriptor of their own, which a rule's `print` cannot spoil. All of these are
pickles, since both ends are ours.
"""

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

from gameserver.framework.plugins import Plugins, declare, games_in_file
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import Watchdog
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Store
from gameserver.framework.values import frozen
from gameserver.framework.wire.http import Response
from gameserver.server.replays.checking import RuleBook
from gameserver.server.replays.service import ReplayService, problem

RESPONSES = 3
LENGTH = struct.Struct("!Q")


@frozen
class WorkerSettings:
    store: Store
    rule_time: float
    files: dict[str, str]
    """The rule module of each game that is not installed."""


def rule_book(files: dict[str, str]) -> RuleBook:
    """A rule module that has broken since the daemon read it costs only its own game's frames."""
    installed = Plugins.load().games

    @cache
    def from_file(game: str) -> Rules | None:
        try:
            declared = map(declare, games_in_file(Path(files[game])))
            return next((rules for rules in declared if rules.name == game), None)
        except ConfigError as error:
            print(error, file=sys.stderr)
            return None

    return lambda game: from_file(game) if game in files else installed.get(game)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon
    settings: WorkerSettings = pickle.load(sys.stdin.buffer)
    service = ReplayService(rule_book(settings.files), settings.store.connect())
    watchdog = Watchdog(settings.rule_time)
    watchdog.start()
    with suppress(EOFError, BrokenPipeError), os.fdopen(RESPONSES, "wb") as responses:
        while True:
            answer = pickle.dumps(_answer(service, pickle.load(sys.stdin.buffer)))
            responses.write(LENGTH.pack(len(answer)) + answer)
            responses.flush()
    watchdog.stop()


def _answer(service: ReplayService, question: tuple[Any, ...]) -> Response:
    try:
        return service.answer(*question)
    except Exception:
        traceback.print_exc()
        return problem(500, "The replay failed. The server's log has the cause.")
