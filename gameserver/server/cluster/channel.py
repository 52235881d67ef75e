"""Messages between two nodes, in order and once each, over Redis's publish and subscribe.

Redis may lose what is in flight, or everything. So messages go in numbered batches, and the sender
keeps each until the receiver's heartbeat has acknowledged it. A long message spans many batches,
since Redis drops a subscriber that is sent too much at once.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from twisted.internet.interfaces import IReactorTime
from twisted.logger import Logger

from gameserver.server.cluster.redis import Redis

BATCH = "P"

# Bytes in flight to one node. Redis drops a subscriber that falls too far behind, so after a loss
# the window starts small again.
_LEAST_WINDOW = 64 * 1024
_MOST_WINDOW = 8 * 1024 * 1024
_BATCH_BYTES = 32 * 1024
_MOST_KEPT = 64 * 1024 * 1024

log = Logger(namespace="gameserver")


@dataclass
class _Route:
    messages: list[str] = field(default_factory=list)  # those not yet in a batch
    batches: list[str] = field(default_factory=list)  # those not yet acknowledged
    kept: int = 0
    first: int = 0  # the number of batches[0]
    sent: int = 0
    sent_by_last_beat: int = 0
    in_flight: int = 0
    window: int = _MOST_WINDOW
    received: int = 0
    begun: list[str] = field(default_factory=list)  # the pieces so far of a message that comes

    def seal(self) -> None:
        if self.messages:
            text, self.messages = "".join(self.messages), []
            self.batches += (
                text[at : at + _BATCH_BYTES] for at in range(0, len(text), _BATCH_BYTES)
            )
            self.kept += len(text)


class Channel:
    """A message is a line of fields with tabs between, neither of which JSON can contain."""

    def __init__(
        self,
        node: int,
        redis: Redis,
        reactor: IReactorTime,
        may_tell: Callable[[], bool],
    ) -> None:
        self._node = node
        self._redis = redis
        self._reactor = reactor
        self._may_tell = may_tell
        self._routes: defaultdict[int, _Route] = defaultdict(_Route)
        self._is_due = False

    def send(self, node: int, *fields: object) -> None:
        self._routes[node].messages.append("\t".join(map(str, fields)) + "\n")
        if not self._is_due:
            self._is_due = True
            self._reactor.callLater(0, self.flush)

    def flush(self) -> None:
        self._is_due = False
        for node, route in self._routes.items():
            route.seal()
            channel = self._redis.name("node", node)
            while route.sent - route.first < len(route.batches) and route.in_flight < route.window:
                if not self._may_tell():
                    return
                batch = route.batches[route.sent - route.first]
                self._redis.tell(
                    "PUBLISH", channel, f"{BATCH}\t{self._node}\t{route.sent}\n{batch}"
                )
                route.sent += 1
                route.in_flight += len(batch)

    def unpack(self, node: int, text: str, read: Callable[[int, list[str]], None]) -> None:
        number, *messages, rest = text.split("\n")
        route = self._routes[node]
        if int(number) == route.received:
            route.received += 1
            if messages:
                messages[0], route.begun = "".join(route.begun) + messages[0], []
            route.begun.append(rest)
            for message in messages:
                with log.failuresHandled("A message from node {node} could not be read", node=node):
                    read(node, message.split("\t"))

    def receipts(self) -> dict[int, int]:
        return {node: route.received for node, route in self._routes.items()}

    def acknowledge(self, node: int, received: int) -> None:
        """Forget what the node has. Send again what it lacked at its last heartbeat too."""
        if (route := self._routes.get(node)) is None:
            return
        if received > route.first:
            route.kept -= sum(map(len, route.batches[: received - route.first]))
            del route.batches[: received - route.first]
            route.first, route.sent = received, max(route.sent, received)
            route.window = min(2 * route.window, _MOST_WINDOW)
        elif route.sent_by_last_beat > received:
            route.sent, route.window = received, _LEAST_WINDOW
        route.sent_by_last_beat = route.sent
        route.in_flight = sum(map(len, route.batches[: route.sent - route.first]))
        self.flush()

    def overflowing(self) -> list[int]:
        return [node for node, route in self._routes.items() if route.kept > _MOST_KEPT]

    def keep_only(self, nodes: frozenset[int]) -> None:
        for node in self._routes.keys() - nodes:
            del self._routes[node]
