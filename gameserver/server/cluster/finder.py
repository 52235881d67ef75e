"""Finds the node that has a room, a seat or a pool, and waits while that is between owners."""

from collections.abc import Callable, Iterator
from typing import Concatenate, ParamSpec, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from gameserver.framework.core import Core
from gameserver.framework.lobby.pairing import Offer, Seeker, is_open, pair
from gameserver.framework.lobby.rooms import LOAD_ERRORS
from gameserver.framework.players import Player
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.storage.database import Connection, StorageError
from gameserver.framework.storage.sql import rooms
from gameserver.framework.storage.sql.ownership import RENEWAL_TIME
from gameserver.server.cluster.node import HOME, ClusterNode
from gameserver.server.cluster.pairing import Pairing
from gameserver.server.cluster.remote_directory import RemoteDirectory, urgency

P = ParamSpec("P")
T = TypeVar("T")

_PAUSE = 0.1
_NEWS_PAUSES = 10
_CROWD = 200
"""When more than these wait, each looks less often, or looking would hold up what they wait for."""


class Finder:
    """Whatever it waits for, it wakes its caller on the bus."""

    def __init__(
        self, core: Core, node: ClusterNode, directory: RemoteDirectory, pairing: Pairing
    ) -> None:
        self._node = node
        self._core = core
        self._directory = directory
        self._pairing = pairing
        self._reactor = core.time.reactor
        self._waiting = 0

    def owner(self, room: int) -> int | None:
        if room in self._core.lobby.rooms:
            return HOME
        return self._directory.rooms[room].node if room in self._directory.rooms else None

    async def find_room(self, room: int) -> int:
        """A room's number can come faster than its node's state, so a stranger is waited for."""
        if self.owner(room) is None and await self._await_owner(room):
            return self.owner(room) or HOME
        for _ in range(_NEWS_PAUSES):
            if self.owner(room) is not None:
                break
            await self.pause()
        return self.owner(room) or HOME

    async def find_seat(self, player: Player, by_key: bool) -> tuple[int, Player]:
        """Where a player's seat is kept. One whose room is between owners is waited for."""
        seats, name = self._core.lobby.registry.seats, player.key if by_key else player.id
        if not (seats.rooms_of(name) or self._directory.places_of(name)):
            for room, is_idle in await self.read(rooms.seats_under, name):
                if by_key:  # only its room knows whose the secret is
                    await self._bring_into_memory(room)
                    break
                if not is_idle:
                    await self._await_owner(room)
                    await self._await_member(room, name)
        here = [urgency(room.info) for room in seats.rooms_of(name)]
        there = [urgency(place.room) for place in self._directory.places_of(name)]
        is_here = here and min(here) <= min(there, default=min(here))
        return (None if is_here else self._directory.seat(player, by_key)) or (HOME, player)

    def rooms_of(self, player: str) -> list[RoomInfo]:
        """Those that are in the memory of any node."""
        here = [room.info for room in self._core.lobby.registry.seats.rooms_of(player)]
        return here + [place.room for place in self._directory.places_of(player)]

    async def has_seat(self, player: Player) -> bool:
        """Whether the store has one under this player's key."""
        return bool(await self.read(rooms.seats_under, player.key))

    def rematch_host(self, match: str) -> int | None:
        places = self._directory.rooms.values()
        return next((each.node for each in places if each.room.rematch_of == match), None)

    async def await_adoption(self, room: RoomInfo, last_heard_of: str | None) -> str | None:
        """The id of a lost room's match, if it had one, once that is over or has a new owner."""
        await self._bring_into_memory(room.id)
        latest = await self.read(rooms.last_match_in, room.id)
        if latest is None or (room.match is None and latest[0] == last_heard_of):
            return None
        return latest[0]

    async def _await_owner(self, room: int) -> bool:
        """Wait while the room is between owners. False if it is suspended, or not in the store."""
        while self.owner(room) is None:
            if (found := await self.read(rooms.find, room)) is None or found.is_idle:
                return found is not None and not found.suspended
            for _ in range(_NEWS_PAUSES):  # an adoption shows in the directory
                if self.owner(room) is None:
                    self._waiting += 1
                    await self.pause(_PAUSE * max(1, self._waiting / _CROWD))
                    self._waiting -= 1
        return True

    async def _await_member(self, room: int, player: str) -> None:
        """A seat that has just passed to an account can be stored before its node's state tells."""
        for _ in range(_NEWS_PAUSES):
            if room in self._directory.rooms and not self._directory.places_of(player):
                await self.pause()

    async def _bring_into_memory(self, room: int) -> None:
        """Into that of any node, unless it has closed or is suspended."""
        while await self._await_owner(room) and self.owner(room) is None:
            try:
                await self._on_the_bus(Deferred.fromCoroutine(self._core.lobby.loader.get(room)))
            except LOAD_ERRORS:
                await self.pause(RENEWAL_TIME)

    def likely_rooms(self, venue: Venue, player: Player) -> Iterator[tuple[int, int]]:
        """Rooms to try before pairing: those reserved for that name, and any that no pool finds."""
        pools = self._core.lobby.registry.pools
        if room := pools.reserved_room(venue, player):
            yield HOME, room.id
        may_roam = player.traits.resumes and not venue.behaviour.pairs_players
        for node, info in list(self._directory.waiting.values()):
            is_reserved = player.name in info.reserved_for and not info.rematch_of
            if info.game == venue.rules.name and is_reserved:
                yield node, info.id
        if may_roam and not pools.rooms_with_space(venue):
            yield from self.open_rooms(venue, player)

    def open_rooms(self, venue: Venue, player: Player) -> Iterator[tuple[int, int]]:
        """Other nodes' rooms on these terms, which have a seat for this player."""
        terms = venue.rules.name, venue.policy, venue.choices, venue.time_control
        offers = [
            Offer(room)
            for _, room in self._directory.waiting.values()
            if (room.game, room.policy, room.choices, room.time_control) == terms
            if is_open(room, venue)
        ]
        for room in pair(Seeker(player.id, prefers_running=True), offers) or ():
            if node := self.owner(room.id):
                yield node, room.id

    async def collector(self, venue: Venue) -> int:
        while (node := await self._pairing.collector(venue)) not in self._node.peers.live:
            await self.pause()  # it is new, or its key is about to run out
        return HOME if node == self._node.fence else node

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Read from the store, whenever it is back."""
        while True:
            try:
                return await self._on_the_bus(self._core.database.read(query, *args, **kwargs))
            except StorageError:
                await self.pause(RENEWAL_TIME)

    def pause(self, seconds: float = _PAUSE) -> Deferred[None]:
        return self._on_the_bus(deferLater(self._reactor, seconds))

    def _on_the_bus(self, source: Deferred[T]) -> Deferred[T]:
        relayed: Deferred[T] = Deferred()
        source.addBoth(lambda result: self._core.bus.run([(relayed.callback, (result,))]))
        return relayed
