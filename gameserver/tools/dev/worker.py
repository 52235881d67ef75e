"""Runs the author's code in a process of its own, so that each save starts from nothing."""

import multiprocessing
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from gameserver.framework.limits import Limits
from gameserver.framework.rules import guard
from gameserver.framework.rules.guard import RuleError, Watchdog
from gameserver.framework.settings import ConfigError
from gameserver.tools.dev.position import Replayer

LOADING_TIME = 10
"""Of CPU, which leaves room for the import of a large library."""
PATIENCE = 30

# The framework is imported once, in the process that the workers are forked from.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__])


class Broken(Exception):
    """The rules cannot be loaded, or give no position. The message says where, if it can."""


class Unstartable(Broken):
    """The rules are sound, but do not allow a match with these players or options."""


class Worker:
    def __init__(self, file: Path) -> None:
        self._pipe, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_serve, args=(theirs, file), daemon=True)
        self._process.start()
        theirs.close()

    def call(self, method: str, *args: object) -> Any:
        """A method of its `Replayer`."""
        try:
            self._pipe.send((method, args))
            if not self._pipe.poll(PATIENCE):
                self.close()
                raise Broken(f"The rules gave no answer in {PATIENCE} s. Do they wait for input?")
            result = self._pipe.recv()
        except (EOFError, OSError):
            raise Broken("The rules have ended their process. Save the file again.") from None
        if isinstance(result, Broken):
            raise result
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(pipe: Connection, file: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.dont_write_bytecode = True  # whose cache cannot tell two saves in one second apart
    replayer = Replayer(file)
    with suppress(EOFError, BrokenPipeError):
        while True:
            method, args = pipe.recv()
            pipe.send(_answer(replayer, method, args))
            sys.stdout.flush()


def _answer(replayer: Replayer, method: str, args: tuple[Any, ...]) -> object:
    is_loading = method == "load"
    is_slow = is_loading or method == "make_call"
    (watchdog := Watchdog(LOADING_TIME if is_slow else Limits().rule_time)).start()
    try:
        return guard.run(replayer.load) if is_loading else getattr(replayer, method)(*args)
    except ConfigError as error:
        return Unstartable(str(error))
    except RuleError as error:
        return Broken(str(error.__cause__ if isinstance(error.__cause__, ConfigError) else error))
    finally:
        watchdog.stop()
