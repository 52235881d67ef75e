"""A listener for one bot in one match. It takes one connection, which is how the bot is known."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from twisted.internet.interfaces import IAddress, IListeningPort

from gameserver.codecs.pbrain.adapter import PbrainAdapter
from gameserver.codecs.xmlbot.adapter import XmlBotAdapter
from gameserver.codecs.xmlbot.messages import Hello
from gameserver.codecs.xmlbot.plugin import PROTOCOL as XMLBOT
from gameserver.codecs.xmlbot.settings import XmlBotSettings
from gameserver.framework.keys import new_secret
from gameserver.framework.players import Player, Traits
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.commands import Welcome
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.listener import Listener, ListenerPlan
from gameserver.framework.wire.network import Factory, Network
from gameserver.tools.contests.terms import HOST, Bot, Terms


class BotListener(Listener):
    """It tells `on_fault` of the connection's faults, and `on_close` of its end."""

    connection: Connection | None = None
    _port: IListeningPort | None = None

    def __init__(
        self,
        network: Network,
        terms: Terms,
        bot: Bot,
        account: int,
        room: int,
        on_fault: Callable[[str], None],
        on_close: Callable[[Reason, str | None], None],
    ) -> None:
        is_engine = bot.protocol == "pbrain"
        traits = Traits() if is_engine else XMLBOT.traits
        # An id for each match, since an account's own would let it play only one at a time.
        player = replace(
            Player.create(bot.name, bot.protocol, traits, account=account), id=f"bot-{new_secret()}"
        )
        adapter = partial(PbrainAdapter if is_engine else _KnownBot, player=player, room=room)
        protocol = replace(XMLBOT, name=bot.protocol, adapter=adapter, traits=traits)
        game = terms.rules.name
        super().__init__(
            ListenerPlan(bot.name, protocol, "", game, XmlBotSettings(), {game: terms.options})
        )
        self.core, self._network = network.core, network
        self.on_fault, self.on_close = on_fault, on_close

    def listen(self) -> int:
        reactor: Any = self.core.time.reactor
        self._port = port = reactor.listenTCP(0, _Factory(self), interface=HOST)
        return int(port.getHost().port)

    def stop_listening(self) -> None:
        port, self._port = self._port, None
        if port is not None:
            port.stopListening()

    def connect(self, addr: IAddress | None) -> Connection | None:
        if self.connection is not None:
            return None
        self.connection = self._network.connect(self, addr, _WatchedConnection)
        if self.connection is not None:
            self.stop_listening()
        return self.connection


class _Factory(Factory):
    listener: BotListener

    def buildProtocol(self, addr: IAddress | None) -> Connection | None:
        return self.listener.connect(addr)


class _WatchedConnection(Connection):
    listener: BotListener

    def note(self, text: str) -> None:
        self.listener.on_fault(text[:1000])

    def close(self, cause: Reason, fault: str | None = None) -> None:
        if not self.is_closing:
            self.listener.on_close(cause, fault)  # first, so that the fault goes on the record
            super().close(cause, fault)


class _KnownBot(XmlBotAdapter):
    """The protocol as ever, but that the hello has no say in who the bot is or where it sits."""

    def __init__(self, connection: Connection, player: Player, room: int) -> None:
        super().__init__(connection)
        self._player = player
        self._room = room

    async def greet(self, hello: Hello) -> None:
        if hello.role == "player":
            known = Hello(hello.id, hello.role, self._player.name, hello.game, str(self._room))
            await super().greet(known)
        else:
            self.strike("This port is for a player.")

    def identify(self, name: str, then: Callable[[Welcome], object], *_: Any, **__: Any) -> None:
        self.secret = ""  # there is no resuming on a port that takes one connection
        self.submit(commands.Connect(self._player, frozenset(self.listener.plan.options)), then)

    def strike(self, reason: str) -> None:
        self.connection.note(f"Refused: {reason}")
        super().strike(reason)
