"""A listener: one protocol on one endpoint, with its settings and the games that it offers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from twisted.internet.interfaces import IAddress, IProtocolNegotiationFactory
from twisted.internet.protocol import ServerFactory
from zope.interface import implementer

from gameserver.framework.rooms.venue import Policy, RoomSettings, Venue
from gameserver.framework.rules.game import Options
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.protocol import WireProtocol
from gameserver.framework.wire.switchboard import Switchboard

T = TypeVar("T")


@dataclass(frozen=True)
class ListenerPlan:
    """One `[[listen]]` table, checked."""

    name: str
    protocol: WireProtocol
    endpoint: str
    game: str | None
    settings: RoomSettings
    options: Mapping[str, Options]
    """For every game that the protocol can carry."""
    trace: bool = False


@implementer(IProtocolNegotiationFactory)
class Listener(ServerFactory[Connection]):
    noisy = False
    switchboard: Switchboard

    def __init__(self, plan: ListenerPlan) -> None:
        self.plan = plan
        self.games = frozenset(plan.options)
        self.url = ""
        self.connections = self.messages = self.refusals = 0
        self._shared: dict[Callable[..., Any], Any] = {}

    def plug_in(self, switchboard: Switchboard) -> None:
        self.switchboard = switchboard
        self.core = core = switchboard.core
        switchboard.listeners.append(self)
        for game, options in self.plan.options.items():
            for policy in Policy:
                name = self.venue(game, policy)
                venue = Venue(name, core.games[game], options, policy, self.plan.settings)
                core.lobby.venues[name] = venue

    def venue(self, game: str | None = None, policy: Policy | None = None) -> str:
        """The name by which `OpenRoom` and `QuickJoin` ask for a room on this listener's terms."""
        return f"{self.plan.name}/{game or self.plan.game}/{policy or self.plan.protocol.policy}"

    def shared(self, make: Callable[["Listener"], T]) -> T:
        """An object that all of this listener's adapters share, made on first use."""
        if make not in self._shared:
            self._shared[make] = make(self)
        shared: T = self._shared[make]
        return shared

    def buildProtocol(self, addr: IAddress | None) -> Connection | None:
        connection = Connection(self, addr)
        return connection if self.switchboard.admit(connection) else None

    def acceptableProtocols(self) -> list[bytes]:
        """Browsers offer these under TLS, and Twisted fails the handshake if none is taken."""
        return [b"http/1.1"]

    def logPrefix(self) -> str:
        return self.plan.name
