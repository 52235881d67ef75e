"""A port for one `xmlbot` bot in one match. It takes one connection."""

import os
import socket
from collections.abc import Callable
from typing import Any, cast

from twisted.internet import protocol
from twisted.internet.interfaces import IAddress, IFileDescriptorReceiver
from zope.interface import implementer

from gameserver.codecs.xmlbot.adapter import XmlBotAdapter
from gameserver.codecs.xmlbot.messages import Hello
from gameserver.framework.engine import Assignment
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.commands import Welcome
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.network import Factory
from gameserver.server.engines.listener import BotListener


class BotPort(Factory):
    """The bot's supervisor opens it in the bot's own network, and sends it over `channel`."""

    listener: BotListener

    def __init__(self, listener: BotListener, assignment: Assignment) -> None:
        super().__init__(listener)
        self._assignment = assignment
        self._reactor = cast(Any, listener.core.time.reactor)
        self._port: Any = None
        self._is_closed = False
        ours, self.channel = socket.socketpair()
        with ours:
            ours.setblocking(False)
            factory = protocol.Factory.forProtocol(lambda: _PortReceiver(self._adopt))
            self._reactor.adoptStreamConnection(ours.fileno(), socket.AF_UNIX, factory)

    def close(self) -> None:
        port, self._port, self._is_closed = self._port, None, True
        if port is not None:
            port.stopListening()

    def buildProtocol(self, addr: IAddress | None) -> Connection | None:
        if (connection := self.listener.connect(addr)) is not None:
            connection.first_adapter = lambda each: _KnownBot(each, self._assignment)
            self.close()
        return connection

    def _adopt(self, descriptor: int) -> None:
        if not self._is_closed:
            os.set_blocking(descriptor, False)
            self._port = self._reactor.adoptStreamPort(descriptor, socket.AF_INET, self)
        os.close(descriptor)


@implementer(IFileDescriptorReceiver)
class _PortReceiver(protocol.Protocol):
    def __init__(self, on_port: Callable[[int], None]) -> None:
        self._on_port = on_port

    def fileDescriptorReceived(self, descriptor: int) -> None:
        self._on_port(descriptor)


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
