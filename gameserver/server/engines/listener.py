"""A listener for one bot's one connection, which is how the bot is known."""

from collections.abc import Callable
from typing import Any

from twisted.internet.interfaces import IAddress

from gameserver.framework.engine import Assignment, EngineAdapter
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.listener import Listener, ListenerPlan
from gameserver.framework.wire.network import Network
from gameserver.server.engines.process import BotProcess


class BotListener(Listener):
    """It tells `on_note` of the connection's faults, and `on_close` of its end.

    `on_close` gives the cause that the room is told.
    """

    connection: Connection | None = None
    overrun: float | None = None
    """Seconds from the close to the next thing that the bot sent."""

    def __init__(
        self,
        network: Network,
        plan: ListenerPlan,
        on_note: Callable[[str], None],
        on_close: Callable[[Reason, str | None], Reason],
    ) -> None:
        super().__init__(plan)
        self.core, self._network = network.core, network
        self.on_note, self.on_close = on_note, on_close

    def connect(self, address: IAddress | None) -> Connection | None:
        if self.connection is not None:
            return None
        self.connection = self._network.connect(self, address, _WatchedConnection)
        return self.connection

    def connect_pipes(self, process: BotProcess, assignment: Assignment) -> None:
        """Have an engine play on its standard input and output. Start the process after this."""

        def assigned(connection: Connection) -> Any:
            adapter: EngineAdapter = self.plan.protocol.adapter(connection)
            adapter.assignment, adapter.has_started = assignment, process.input_read
            return adapter

        process.connection = self.connect(None)
        if process.connection is not None:
            process.connection.first_adapter = assigned


class _WatchedConnection(Connection):
    listener: BotListener
    _closed_at = 0.0

    def note(self, text: str) -> None:
        self.listener.on_note(text[:1000])

    def close(self, cause: Reason, fault: str | None = None) -> None:
        if not self.is_closing:
            self._closed_at = self.listener.core.time.now()
            # The listener first, so that the fault goes on the record.
            super().close(self.listener.on_close(cause, fault), fault)

    def _let_go(self) -> None:
        """The adapter stays, to be asked how the bot ended."""
        adapter = self.adapter
        super()._let_go()
        self.adapter = adapter

    def dataReceived(self, data: bytes) -> None:
        if self.is_closing and data and self.listener.overrun is None:
            self.listener.overrun = self.listener.core.time.now() - self._closed_at
        super().dataReceived(data)
