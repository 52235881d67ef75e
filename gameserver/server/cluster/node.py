"""This node's place in the cluster, and the answers that the core needs about it."""

import math
from collections.abc import Iterable, Sequence

from gameserver.framework.node import Node
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import Record, StoredRoom
from gameserver.framework.storage.sql import ownership, rooms
from gameserver.framework.timing import GameTime
from gameserver.server.cluster.channel import Channel
from gameserver.server.cluster.lease import Lease
from gameserver.server.cluster.node_state import NodeState
from gameserver.server.cluster.peers import RECHECK_TIME, SILENCE, Peers
from gameserver.server.cluster.redis import Redis

HOME = 0
"""Stands for this node, whatever its number is now."""


class ClusterNode(Node):
    def __init__(self, time: GameTime, redis: Redis) -> None:
        super().__init__(time)
        self.redis = redis
        self.peers = Peers()
        self.homes: dict[int, int] = {}
        """For each session here whose socket is on another node, that node."""
        self._reactor = time.reactor

    def begin(self, lease: Lease) -> None:
        """Start, or start again, under a new number."""
        self.lease, self.fence = lease, lease.fence
        self.channel = Channel(self.fence, self.redis, self._reactor, lease.is_valid)
        self.state = NodeState(self.fence, self.redis, self._reactor, lease.is_valid)
        self.redis.listen(self.redis.name("all"), self.redis.name("node", self.fence))

    def append(self, db: Connection, records: Sequence[Record]) -> None:
        ownership.append(db, records, self.fence)

    def shared_time(self) -> float:
        return self.lease.shared_time()

    def take_up(
        self, db: Connection, room: int, now: float
    ) -> StoredRoom | rooms.Unreadable | None:
        ownership.hold_lease(db, self.fence)
        return rooms.take_up(db, room, self.fence, now)

    def new_room_number(self) -> int | None:
        return self.lease.room_number()

    def may_tell(self) -> bool:
        return self.lease.is_valid()

    def is_leader(self) -> bool:
        return self.fence == min(self.peers.live, default=None) and self.lease.is_valid()

    def extra_time(
        self, connections: Iterable[int | None], allowed: float, overdue: float
    ) -> float:
        connections = list(connections)
        nodes = {self.homes[each] for each in connections if each in self.homes}
        if None in connections:  # it may be trying to come back through any node
            nodes, overdue = nodes | self.peers.live, math.inf
        if nodes and self.redis.fault:
            return RECHECK_TIME
        return self.peers.extra_time(nodes, allowed, overdue)

    def is_stalled(self) -> bool:
        return self.lease.fault is not None or not self.lease.is_valid()

    def fault(self) -> tuple[str, str] | None:
        if self.is_stalled():
            return "cannot store", self.lease.fault or "the lease has run out"
        if self.redis.fault or self.peers.is_silent(self.fence, 2 * SILENCE):
            return "cannot reach redis", self.redis.fault or "it does not answer"
        return None
