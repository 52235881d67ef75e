"""A loopback port for one `xmlbot` bot in one match. It takes one connection."""

from collections.abc import Callable
from typing import Any

from twisted.internet.interfaces import IAddress

from gameserver.codecs.xmlbot.adapter import XmlBotAdapter
from gameserver.codecs.xmlbot.messages import Hello
from gameserver.framework.engine import Assignment
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.commands import Welcome
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.network import Factory
from gameserver.server.engines.listener import BotListener
from gameserver.tools.contests.terms import HOST


class BotPort(Factory):
    listener: BotListener

    def __init__(self, listener: BotListener, assignment: Assignment) -> None:
        super().__init__(listener)
        self._assignment = assignment
        reactor: Any = listener.core.time.reactor
        self._port = reactor.listenTCP(0, self, interface=HOST)
        self.number = int(self._port.getHost().port)

    def close(self) -> None:
        port, self._port = self._port, None
        if port is not None:
            port.stopListening()

    def buildProtocol(self, addr: IAddress | None) -> Connection | None:
        if (connection := self.listener.connect(addr)) is not None:
            connection.first_adapter = lambda each: _KnownBot(each, self._assignment)
            self.close()
        return connection


class _KnownBot(XmlBotAdapter):
    """The protocol as ever, but that the hello has no say in who the bot is or where it sits."""

    def __init__(self, connection: Connection, assignment: Assignment) -> None:
        super().__init__(connection)
        self._player = assignment.player
        self._room = assignment.room

    async def greet(self, hello: Hello) -> None:
        if hello.role == "player":
            known = Hello(hello.id, hello.role, self._player.name, hello.game, str(self._room))
            await super().greet(known)
        else:
            self.strike("This port is for a player.")

    def identify(self, name: str, then: Callable[[Welcome], object], *_: Any, **__: Any) -> None:
        self.secret = ""  # there is no resuming on a port that takes one connection
        self.submit(commands.Connect(self._player, self.listener.games), then)

    def strike(self, reason: str) -> None:
        self.connection.note(f"Refused: {reason}")
        super().strike(reason)
