"""The server's listeners and their open connections, and the limits on how many there may be."""

import math
import sys

from twisted.internet.interfaces import IAddress, IProtocolNegotiationFactory
from twisted.internet.protocol import ServerFactory
from twisted.logger import Logger
from zope.interface import implementer

from gameserver.framework.core import Core
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.proxy_header import ProxyHeader
from gameserver.framework.wire.scheduler import Scheduler
from gameserver.framework.wire.sources import Sources

_QUIET_TIME = 10
_PING_TIME = 20
"""A ping follows one to two such spans of silence. Proxies commonly wait for 60 s."""
_PING_BATCH = 100

log = Logger(namespace="gameserver")


class Network:
    def __init__(self, core: Core, most_sockets: int = sys.maxsize) -> None:
        self.core = core
        self.scheduler = Scheduler(core.time, core.node)
        self.listeners: list[Listener] = []
        self.connections: set[Connection] = set()
        self._most = min(core.limits.connections, most_sockets)
        self._sources = Sources(core.limits, core.time)
        self._is_pinging = False
        self._quiet_until = -math.inf

    def add(self, factory: "Factory") -> None:
        """Put a listener into service."""
        factory.network = self
        self.listeners.append(factory.listener)
        factory.listener.start(self.core, self.listeners)

    def connect(
        self, listener: Listener, address: IAddress | None, kind: type[Connection] = Connection
    ) -> Connection | None:
        """A new connection, or None if there is no room for it."""
        connection = kind(listener, address, self.scheduler, self._sources, self._forget)
        limit = self.core.limits.connections_per_address
        if len(self.connections) >= self._most:
            self._turn_away(connection, f"the server has {self._most} connections")
        elif not connection.charge_to(connection.host):
            self._turn_away(connection, f"that address has {limit} connections")
        else:
            self.connections.add(connection)
            listener.connections += 1
            self._ping_later()
            return connection
        return None

    def stop_reading(self) -> None:
        for connection in self.connections:
            connection.hold()

    def close_all(self) -> None:
        for connection in list(self.connections):
            connection.close(Reason.DISCONNECTED)

    def cut_off_players(self) -> None:
        for connection in [each for each in self.connections if each.adapter.player]:
            connection.close(Reason.INTERRUPTED)

    def _forget(self, connection: Connection) -> None:
        self.connections.remove(connection)
        connection.listener.connections -= 1

    def _ping_later(self) -> None:
        if self.connections and not self._is_pinging:
            self._is_pinging = True
            self.core.time.reactor.callLater(_PING_TIME, lambda: self._ping(list(self.connections)))

    def _ping(self, remaining: list[Connection]) -> None:
        """One timer serves all connections, and takes them in batches so that no move waits."""
        for _ in range(min(_PING_BATCH, len(remaining))):
            remaining.pop().ping_if_silent()
        if remaining:
            self.core.time.reactor.callLater(0, self._ping, remaining)
        else:
            self._is_pinging = False
            self._ping_later()

    def _turn_away(self, connection: Connection, why: str) -> None:
        now = self.core.time.now()
        if now >= self._quiet_until:
            self._quiet_until = now + _QUIET_TIME
            log.warn("Turning {peer} away: {why}", peer=connection.peer, why=why)


@implementer(IProtocolNegotiationFactory)
class Factory(ServerFactory[Connection]):
    """A listener as Twisted sees it. Its port is opened before there is a `Network` to join."""

    noisy = False
    network: Network

    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        listener.factory = self

    def buildProtocol(self, addr: IAddress | None) -> Connection | None:
        return self.network.connect(self.listener, addr)

    def acceptableProtocols(self) -> list[bytes]:
        """Browsers offer these under TLS, and Twisted fails the handshake if none is taken."""
        return [b"http/1.1"]

    def logPrefix(self) -> str:
        return self.listener.plan.name


class ProxiedFactory(ServerFactory[Connection]):
    """The same listener, on a port where each connection begins with a PROXY header."""

    noisy = False

    def __init__(self, plain: Factory) -> None:
        self._plain = plain

    def buildProtocol(self, addr: IAddress | None) -> Connection | None:
        if (connection := self._plain.buildProtocol(addr)) is not None:
            connection.first_adapter = ProxyHeader
        return connection

    def logPrefix(self) -> str:
        return self._plain.logPrefix()
