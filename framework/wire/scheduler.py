"""One turn of the reactor, shared by all connections, in which they read on and then flush."""

from mypy_extensions import mypyc_attr

from gameserver.framework.node import Node
from gameserver.framework.timing import GameTime


@mypyc_attr(allow_interpreted_subclasses=True)
class Scheduled:
    """What the scheduler, and the other parts that a connection is built on, need of it."""

    def pump(self) -> None:
        raise NotImplementedError

    def flush(self) -> None:
        raise NotImplementedError

    def postpone_flush(self) -> None:
        """Called in place of `flush` while this node may not tell its players anything."""
        raise NotImplementedError

    def wrote(self) -> None:
        """Its output has taken bytes, or has passed some on."""
        raise NotImplementedError

    def cut_off(self, why: str) -> None:
        """Close at once, and drop whatever waits."""
        raise NotImplementedError


class Scheduler:
    def __init__(self, time: GameTime, node: Node) -> None:
        self._reactor = time.reactor
        self._node = node
        self._to_pump: list[Scheduled] = []
        self._to_flush: list[Scheduled] = []
        self._is_due = False

    def pump_soon(self, connection: Scheduled) -> None:
        self._to_pump.append(connection)
        self._schedule()

    def flush_soon(self, connection: Scheduled) -> None:
        self._to_flush.append(connection)
        self._schedule()

    def _schedule(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._reactor.callLater(0, self._take_turn)

    def _take_turn(self) -> None:
        waking, self._to_pump = self._to_pump, []
        for connection in waking:
            connection.pump()
        flushing, self._to_flush = self._to_flush, []
        self._is_due = False
        if self._to_pump:
            self._schedule()
        may_tell = self._node.may_tell()
        for connection in flushing:
            if may_tell:
                connection.flush()
            else:
                connection.postpone_flush()
