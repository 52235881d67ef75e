"""Letters between two nodes, in order and once each, over Redis's publish and subscribe.

Redis may lose what is in flight, or everything. So letters are numbered, and the sender keeps each
until the receiver's heartbeat has acknowledged it.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from twisted.internet.interfaces import IReactorTime
from twisted.logger import Logger

from gameserver.cluster.redis import Redis

PARCEL = "P"

log = Logger(namespace="gameserver")


@dataclass
class _Route:
    unacknowledged: list[str] = field(default_factory=list)
    first: int = 0  # the number of unacknowledged[0]
    sent: int = 0
    sent_by_last_beat: int = 0
    received: int = 0


class Post:
    """A letter is a line of fields with tabs between, neither of which JSON can contain."""

    def __init__(
        self,
        node: int,
        redis: Redis,
        reactor: IReactorTime,
        may_tell: Callable[[], bool],
        read: Callable[[int, list[str]], None],
    ) -> None:
        self._node = node
        self._redis = redis
        self._reactor = reactor
        self._may_tell = may_tell
        self._read = read
        self._routes: defaultdict[int, _Route] = defaultdict(_Route)
        self._is_due = False

    def send(self, node: int, *fields: object) -> None:
        self._routes[node].unacknowledged.append("\t".join(map(str, fields)))
        if not self._is_due:
            self._is_due = True
            self._reactor.callLater(0, self.flush)

    def flush(self) -> None:
        """One parcel for each node, which arrives whole or not at all."""
        self._is_due = False
        for node, route in self._routes.items():
            if (fresh := route.unacknowledged[route.sent - route.first :]) and self._may_tell():
                parcel = "\n".join([f"{PARCEL}\t{self._node}\t{route.sent}", *fresh])
                route.sent += len(fresh)
                self._redis.tell("PUBLISH", self._redis.name("node", node), parcel)

    def unpack(self, node: int, text: str) -> None:
        first, *letters = text.split("\n")
        route = self._routes[node]
        if (repeated := route.received - int(first)) >= 0:
            for letter in letters[repeated:]:
                route.received += 1
                try:
                    self._read(node, letter.split("\t"))
                except Exception:
                    log.failure("A letter from node {node} could not be read", node=node)

    def receipts(self) -> dict[int, int]:
        return {node: route.received for node, route in self._routes.items()}

    def acknowledge(self, node: int, received: int) -> None:
        """Forget what the node has. Send again what it lacked at its last heartbeat too."""
        if route := self._routes.get(node):
            is_stuck = received == route.first < route.sent_by_last_beat
            del route.unacknowledged[: received - route.first]
            route.first, route.sent = received, max(route.sent, received)
            route.sent_by_last_beat = route.sent
            if is_stuck:
                route.sent, route.sent_by_last_beat = received, 0
            self.flush()

    def forget(self, node: int) -> None:
        self._routes.pop(node, None)
