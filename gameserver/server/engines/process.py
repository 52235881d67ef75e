"""A bot's process, under its supervisor."""

import array
import fcntl
import json
import os
import sys
import termios
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.protocol import ProcessProtocol
from twisted.internet.task import deferLater
from twisted.python.failure import Failure

from gameserver.framework.wire.connection import Connection
from gameserver.server.engines import supervisor
from gameserver.server.engines.programs import search_path
from gameserver.server.engines.sandbox import Sandbox
from gameserver.server.engines.supervisor import Orders

STDIN, STDOUT, STDERR = 0, 1, 2

_PIPES: dict[int, object] = {
    **dict.fromkeys([STDIN, supervisor.STOP], "w"),
    **dict.fromkeys([STDOUT, STDERR, supervisor.REPORT, supervisor.EXCESS], "r"),
}
_POLL = 0.01


class BotProcess(ProcessProtocol):
    """`on_output` is given each piece that it prints with its stream, and says if that counts."""

    transport: Any
    connection: Connection | None = None
    """Set for a bot that plays on its standard input and output."""
    port: int | None = None
    """Set for a bot that connects: the descriptor of a Unix socket, on which its port is sent."""

    def __init__(self, reactor: Any, on_output: Callable[[int, bytes], bool]) -> None:
        self.ended: Deferred[None] = Deferred()
        """Fires once the bot and all that it started are gone."""
        self.report = ""
        """How it ended, if it did so by itself or by passing a limit."""
        self.on_excess: Callable[[str], object] = lambda _: None
        """Is told which limit it has passed, just before it is killed for that."""
        self._is_sandboxed = False
        self._reactor = reactor
        self._on_output = on_output

    def start(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        niceness: int = 0,
        sandbox: Sandbox | None = None,
    ) -> None:
        has_port = self.port is not None
        orders = Orders(command=[*words], niceness=niceness, has_port=has_port, limits=None)
        if sandbox is None:
            command = [sys.executable, "-P", supervisor.__file__, json.dumps(orders)]
            inherited = {k: v for k, v in os.environ.items() if not k.startswith("GAMESERVER_")}
        else:
            command, inherited = sandbox.command(orders, folder), sandbox.environment()
        self._is_sandboxed = sandbox is not None
        # Unbuffered, so that an answer needs no flush, and what a bot printed survives a kill.
        whole = {**inherited, "PATH": search_path(), "PYTHONUNBUFFERED": "1", **environment}
        pipes = _PIPES | ({supervisor.PORT: self.port} if has_port else {})
        self._reactor.spawnProcess(self, command[0], command, whole, folder, childFDs=pipes)

    def kill(self) -> None:
        self.transport.closeChildFD(supervisor.STOP)

    async def input_read(self) -> None:
        """Wait until it has read all that it was sent, which shows that it has started."""
        unread = array.array("i", [1])
        assert self.connection is not None
        self.connection.flush()
        while unread[0]:
            await deferLater(self._reactor, _POLL)
            pipe = self.transport.pipes.get(STDIN)
            if pipe is not None and pipe.connected and pipe not in self._reactor.getWriters():
                fcntl.ioctl(pipe.fileno(), termios.FIONREAD, unread)

    def connectionMade(self) -> None:
        if self.connection is None:
            self.transport.closeStdin()
        else:
            self.connection.makeConnection(_Pipes(self))

    def childDataReceived(self, childFD: int, data: bytes) -> None:
        if childFD == supervisor.REPORT:
            self.report += data.decode(errors="replace")
        elif childFD == supervisor.EXCESS:
            self.report = data.decode()
            self.on_excess(self.report)
            self.kill()
        elif self._on_output(childFD, data) and childFD == STDOUT and self.connection is not None:
            self.connection.dataReceived(data)

    def processExited(self, reason: Failure) -> None:
        # In a sandbox, that was only bubblewrap's waiting process, which Ctrl-C ends too.
        if reason.value.signal and not self._is_sandboxed:  # type: ignore[union-attr]
            self.transport.loseConnection()  # with no supervisor, the pipes might never close

    def processEnded(self, reason: Failure) -> None:
        if self.connection is not None:
            self.connection.connectionLost()
        self.ended.callback(None)


class _Pipes:
    """A bot's standard input and output, as the transport that a `Connection` expects.

    Nothing is ever paused: the limit on output bounds what can pile up, and a match what is sent.
    """

    def __init__(self, process: BotProcess) -> None:
        self.write = process.transport.write
        self.loseConnection = self.abortConnection = process.kill
        self._process = process

    def loseWriteConnection(self) -> None:
        """After a farewell its input stays open, since engines spin on the end of it."""
        connection = self._process.connection
        if connection is not None and not connection.adapter.farewell():
            self._process.transport.closeStdin()

    def _do_nothing(self, *_: object) -> None:
        pass

    registerProducer = unregisterProducer = pauseProducing = resumeProducing = _do_nothing
