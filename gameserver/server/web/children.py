"""The daemon's child processes, which do the work that must never hold up the reactor."""

import os
import sys
from contextlib import suppress
from typing import Any, cast

from twisted.internet.defer import Deferred
from twisted.internet.error import ProcessExitedAlready
from twisted.internet.protocol import ProcessProtocol
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.core import Core
from gameserver.framework.text import printable
from gameserver.server.spawning import NICENESS

log = Logger(namespace="gameserver")


class Child(ProcessProtocol):
    """This Python, run with some arguments. It ends with the daemon, and its errors are logged."""

    transport: Any
    PIPES = {0: "w", 1: "r", 2: "r"}

    def __init__(self, core: Core, name: str, arguments: list[str]) -> None:
        self.ended: Deferred[None] = Deferred()
        self._name = name
        self._reactor = cast(Any, core.time.reactor)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GAMESERVER_")}
        command = [sys.executable, "-P", *arguments]
        self._reactor.spawnProcess(self, sys.executable, command, inherited, childFDs=self.PIPES)
        with suppress(OSError):  # it may have ended already
            os.setpriority(os.PRIO_PROCESS, self.transport.pid, os.nice(0) + NICENESS)
        self._trigger = self._reactor.addSystemEventTrigger("during", "shutdown", self.kill)

    def kill(self) -> None:
        with suppress(ProcessExitedAlready):
            self.transport.signalProcess("KILL")

    def errReceived(self, data: bytes) -> None:
        for line in data.decode(errors="replace").splitlines():
            log.warn("{name}: {line}", name=self._name, line=printable(line[:1000]))

    def processEnded(self, reason: Failure) -> None:
        with suppress(ValueError):  # the trigger has fired
            self._reactor.removeSystemEventTrigger(self._trigger)
        self.ended.callback(None)
