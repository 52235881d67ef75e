"""A bot's process for one match, under its supervisor, and the file that holds its output."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.protocol import ProcessProtocol
from twisted.python.failure import Failure

from gameserver.framework.text import printable
from gameserver.framework.wire.connection import Connection
from gameserver.tools.contests import supervisor
from gameserver.tools.contests.terms import Terms

_STDIN, _STDOUT = 0, 1
_PIPES = {_STDIN: "w", _STDOUT: "r", 2: "r", supervisor.STOP: "w", supervisor.REPORT: "r"}


class BotProcess(ProcessProtocol):
    transport: Any
    connection: Connection | None = None
    """Set for a bot that plays on its standard input and output."""

    def __init__(self, terms: Terms, log: Path, on_overflow: Callable[[str], None]) -> None:
        self.ended: Deferred[None] = Deferred()
        """Fires once the bot and all that it started are gone."""
        self.report = ""
        """How it ended, if it did so by itself."""
        self._terms = terms
        self._log = log.open("wb", buffering=0)
        self._bytes_left = terms.file.output_bytes
        self._on_overflow = on_overflow

    def start(self, reactor: Any, words: list[str]) -> None:
        command = [sys.executable, "-P", supervisor.__file__, *words]
        terms = self._terms
        reactor.spawnProcess(
            self, command[0], command, terms.environment(), terms.folder, childFDs=_PIPES
        )

    def kill(self) -> None:
        self.transport.closeChildFD(supervisor.STOP)

    def note(self, text: str) -> None:
        """Add a line of the tournament's own to the bot's output."""
        self._keep(f"[tournament] {printable(text)}\n".encode())

    def close_log(self, text: str) -> None:
        with self._log:
            self._log.write(f"[tournament] {printable(text)}\n".encode())

    def connectionMade(self) -> None:
        if self.connection is None:
            self.transport.closeStdin()
        else:
            self.connection.makeConnection(_Pipes(self))

    def childDataReceived(self, childFD: int, data: bytes) -> None:
        if childFD == supervisor.REPORT:
            self.report += data.decode(errors="replace")
        elif self._keep(data) and childFD == _STDOUT and self.connection is not None:
            self.connection.dataReceived(data)

    def processExited(self, reason: Failure) -> None:
        if reason.value.signal:  # type: ignore[union-attr]
            self.transport.loseConnection()  # with no supervisor, the pipes might never close

    def processEnded(self, reason: Failure) -> None:
        if self.connection is not None:
            self.connection.connectionLost()
        self.ended.callback(None)

    def _keep(self, data: bytes) -> bool:
        """Write to the file, and say whether the bot is still within its limit."""
        if self._bytes_left >= 0 and not self._log.closed:
            self._log.write(data[: self._bytes_left])
            self._bytes_left -= len(data)
            if self._bytes_left < 0:
                self._log.write(b"\n")
                self._on_overflow(
                    f"It wrote over {self._terms.file.output_bytes:,} bytes of output."
                )
        return self._bytes_left >= 0


class _Pipes:
    """A bot's standard input and output, as the transport that a `Connection` expects.

    Nothing is ever paused: the limit on output bounds what can pile up, and a match what is sent.
    """

    def __init__(self, process: BotProcess) -> None:
        self.write = process.transport.write
        self.loseConnection = self.abortConnection = process.kill

    def _do_nothing(self, *_: object) -> None:
        pass

    # Its input stays open until it has gone, since engines spin on the end of it.
    loseWriteConnection = _do_nothing
    registerProducer = unregisterProducer = pauseProducing = resumeProducing = _do_nothing
