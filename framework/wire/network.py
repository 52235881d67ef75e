"""The server's listeners and their open connections, and the limits on how many there may be."""

import math
import sys
from collections import Counter
from ipaddress import ip_address

from twisted.internet.interfaces import IAddress, IProtocolNegotiationFactory
from twisted.internet.protocol import ServerFactory
from twisted.logger import Logger
from zope.interface import implementer

from gameserver.framework.core import Core
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.intake import Intake
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.scheduler import Scheduler

_QUIET_TIME = 10

log = Logger(namespace="gameserver")


class Network:
    def __init__(
        self, core: Core, most_sockets: int = sys.maxsize, intake: Intake | None = None
    ) -> None:
        self.core = core
        self.intake = intake
        self.scheduler = Scheduler(core.time, core.node)
        self.listeners: list[Listener] = []
        self.connections: set[Connection] = set()
        self._most = min(core.limits.connections, most_sockets)
        self._by_address: Counter[str] = Counter()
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
        connection = kind(listener, address, self.scheduler, self.intake, self._forget)
        host, limit = connection.host, self.core.limits.connections_per_address
        if len(self.connections) >= self._most:
            self._turn_away(connection, f"the server has {self._most} connections")
        elif self._by_address[host] >= limit and not _is_local(host):
            self._turn_away(connection, f"that address has {limit} connections")
        else:
            self.connections.add(connection)
            self._by_address[host] += 1
            listener.connections += 1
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
        self._by_address[connection.host] -= 1
        if not self._by_address[connection.host]:
            del self._by_address[connection.host]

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


def _is_local(host: str) -> bool:
    if not host:  # a Unix socket
        return True
    address = ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
