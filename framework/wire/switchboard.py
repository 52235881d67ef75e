"""What all connections share: their count, and one turn of the reactor in which to flush."""

import math
import sys
from collections import Counter
from collections.abc import Callable
from ipaddress import ip_address
from typing import TYPE_CHECKING

from twisted.logger import Logger

from gameserver.framework.core import Core
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.gathering import Gatherer
from gameserver.framework.wire.intake import Intake

if TYPE_CHECKING:
    from gameserver.framework.wire.connection import Connection
    from gameserver.framework.wire.listener import Listener

_QUIET_TIME = 10

log = Logger(namespace="gameserver")


class Switchboard:
    def __init__(
        self,
        core: Core,
        most_sockets: int = sys.maxsize,
        intake: Intake | None = None,
        gatherer: "Gatherer[Connection] | None" = None,
    ) -> None:
        self.core = core
        self.intake = intake
        self.listeners: list[Listener] = []
        self.connections: set[Connection] = set()
        self._most = min(core.limits.connections, most_sockets)
        self.may_tell: Callable[[], bool] | None = None
        """While this says no, nothing is sent to players: their rooms may be another node's."""
        self._withheld: list[Connection] = []
        self._gatherer = gatherer
        self._by_address: Counter[str] = Counter()
        self._quiet_until = -math.inf
        self._to_pump: list[Connection] = []
        self._to_flush: list[Connection] = []
        self._is_due = False

    def admit(self, connection: "Connection") -> bool:
        host, limit = connection.host, self.core.limits.connections_per_address
        if len(self.connections) >= self._most:
            self._turn_away(connection, f"the server has {self._most} connections")
        elif self._by_address[host] >= limit and not _is_local(host):
            self._turn_away(connection, f"that address has {limit} connections")
        else:
            self.connections.add(connection)
            self._by_address[host] += 1
            connection.listener.connections += 1
            return True
        return False

    def dismiss(self, connection: "Connection") -> None:
        self.connections.remove(connection)
        connection.listener.connections -= 1
        self._by_address[connection.host] -= 1
        if not self._by_address[connection.host]:
            del self._by_address[connection.host]

    def stop_reading(self) -> None:
        for connection in self.connections:
            connection.hold()

    def close_all(self) -> None:
        for connection in list(self.connections):
            connection.close(Reason.DISCONNECTED)

    def cut_off_sessions(self) -> None:
        for connection in [each for each in self.connections if each.adapter.is_on_the_bus]:
            connection.close(Reason.INTERRUPTED)

    def is_withheld(self, connection: "Connection") -> bool:
        return bool(self.may_tell and connection.adapter.player and not self.may_tell())

    def flush_withheld(self) -> None:
        withheld, self._withheld = self._withheld, []
        for connection in withheld:
            self.flush_soon(connection)
            connection.release()

    def pump_soon(self, connection: "Connection") -> None:
        self._to_pump.append(connection)
        self._schedule()

    def flush_soon(self, connection: "Connection") -> None:
        self._to_flush.append(connection)
        if not self._is_due:
            self._schedule()

    def _schedule(self) -> None:
        if not self._is_due:
            self._is_due = True
            self.core.time.reactor.callLater(0, self._take_turn)

    def _take_turn(self) -> None:
        waking, self._to_pump = self._to_pump, []
        for connection in waking:
            connection.pump()
        flushing, self._to_flush = self._to_flush, []
        self._is_due = False
        gatherer = self._gatherer
        if gatherer is not None:
            flushing = gatherer.exchange(flushing, self.core.journal.waits)
        if self._to_pump or (gatherer is not None and gatherer.held):
            self._schedule()
        if self.may_tell is not None and not self.may_tell():
            for connection in flushing:
                if connection.adapter.player:
                    connection.hold()  # or its answers would pile up
                    self._withheld.append(connection)
            flushing = [each for each in flushing if not each.adapter.player]
        for connection in flushing:
            connection.flush()
        if gatherer is not None:
            gatherer.pause()

    def _turn_away(self, connection: "Connection", why: str) -> None:
        now = self.core.time.now()
        if now >= self._quiet_until:
            self._quiet_until = now + _QUIET_TIME
            log.warn("Turning {peer} away: {why}", peer=connection.peer, why=why)


def _is_local(host: str) -> bool:
    if not host:  # a Unix socket
        return True
    address = ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
