"""Automatic pairing across nodes: one node at a time collects the players of each pool.

It holds the pool's key in Redis for as long as one of its rooms waits, and the others send it their
players. Since the key goes to whoever asks next, rooms spread over the nodes as players do.
"""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from twisted.internet.defer import Deferred, succeed

from gameserver.framework.counts import Counts
from gameserver.framework.keys import digest
from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.refusals import Refuse
from gameserver.framework.rooms import ending
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import QuickJoin
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.server.cluster.messages import Regrouped
from gameserver.server.cluster.node import ClusterNode
from gameserver.server.cluster.redis import RedisAway

_HELD_MS = 3000
_CLAIM = f"""
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return holder end
redis.call('SET', KEYS[1], ARGV[1], 'PX', {_HELD_MS})
return ARGV[1]
"""
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


def venue_of(lobby: Lobby, command: QuickJoin) -> Venue | None:
    """None if the lobby is going to refuse the command."""
    with suppress(Refuse):
        return lobby.venues.chosen(command)
    return None


def _pool(venue: Venue) -> str:
    return f"{venue.rules.name}:{digest(venue.options.model_dump_json() + venue.variant)[:16]}"


def _regroup(room: Room) -> None:
    room.broadcaster.tell_players(room.info, Regrouped())
    ending.close(room, Reason.INTERRUPTED)


class Pairing:
    def __init__(self, lobby: Lobby, node: ClusterNode) -> None:
        self._redis = node.redis
        self._lobby = lobby
        self._node = node
        self._held: dict[str, Venue] = {}
        self._asking: defaultdict[str, list[Deferred[int]]] = defaultdict(list)
        self._entering: Counts[str] = Counts()

    def is_collecting(self, venue: Venue) -> bool:
        return bool(self._lobby.registry.pools.rooms_with_space(venue))

    def collector(self, venue: Venue) -> Deferred[int]:
        """The node to ask, given on the bus. If it is this one, ask before waiting for anything."""
        if self.is_collecting(venue):
            return succeed(self._node.fence)
        pool, answer = _pool(venue), Deferred[int]()
        self._asking[pool].append(answer)
        if len(self._asking[pool]) == 1:
            Deferred.fromCoroutine(self._ask(venue))
        return answer

    def holding_until(self, venue: Venue, reply: Reply) -> Reply:
        """A slow match's room opens only after a read of the store. Keep its pool meanwhile."""
        if not venue.is_slow:
            return reply
        self._entering.add(pool := _pool(venue))

        def answered(answer: object) -> None:
            self._entering.remove(pool)
            self.review()
            reply(answer)

        return answered

    def review(self, renew: bool = False) -> None:
        """Let go of the pools in which nobody waits here, and hold on to the others."""
        for pool, venue in list(self._held.items()):
            if self.is_collecting(venue):
                if renew:
                    Deferred.fromCoroutine(self._renew(pool, venue))
            elif not (self._asking[pool] or self._entering[pool]):
                del self._held[pool]
                key = self._redis.name("pool", pool)
                self._redis.tell("EVAL", _RELEASE, 1, key, self._node.fence)

    async def _claim(self, pool: str) -> int:
        """The node that holds the pool now."""
        key = self._redis.name("pool", pool)
        try:
            return int(await self._redis.ask("EVAL", _CLAIM, 1, key, self._node.fence))
        except RedisAway:
            return self._node.fence  # this node's own players can still meet

    async def _renew(self, pool: str, venue: Venue) -> None:
        """While Redis was away, another node may have begun to collect too. One gives way."""
        if await self._claim(pool) != self._node.fence:
            for room in self._lobby.registry.pools.rooms_with_space(venue):
                room.transact(partial(_regroup, room))

    async def _ask(self, venue: Venue) -> None:
        node = await self._claim(_pool(venue))
        self._lobby.services.bus.run([(self._answer, (venue, node))])

    def _answer(self, venue: Venue, node: int) -> None:
        if node == self._node.fence:
            self._held[_pool(venue)] = venue
        for answer in self._asking.pop(_pool(venue)):
            answer.callback(node)
