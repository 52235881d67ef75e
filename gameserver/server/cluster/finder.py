"""Finds the node that has a room, a seat or a pool, and waits while that is between owners."""

from collections.abc import Callable, Iterator
from typing import Concatenate, ParamSpec, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from gameserver.framework.core import Core
from gameserver.framework.players import Player
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.storage.database import Connection, StorageError
from gameserver.framework.storage.sql import ownership, rooms
from gameserver.server.cluster.lease import RENEWAL_TIME
from gameserver.server.cluster.node import HOME, ClusterNode
from gameserver.server.cluster.pairing import Pairing
from gameserver.server.cluster.remote_directory import RemoteDirectory, urgency

P = ParamSpec("P")
T = TypeVar("T")

_PAUSE = 0.1
_NEWS_PAUSES = 10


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

    def owner(self, room: int) -> int | None:
        if room in self._core.lobby.rooms:
            return HOME
        return self._directory.rooms[room].node if room in self._directory.rooms else None

    async def find_room(self, room: int) -> int:
        """A room's number can come faster than its node's state, so a stranger is waited for."""
        if self.owner(room) is None and (await self.read(rooms.idle_room, room)) is not None:
            return HOME
        for _ in range(_NEWS_PAUSES):
            if self.owner(room) is not None:
                break
            await self.pause()
        return self.owner(room) or HOME

    async def find_seat(self, player: Player, by_key: bool) -> tuple[int, Player]:
        """Where a player's seat is kept. One whose room is between owners is waited for."""
        seats, name = self._core.lobby.seats, player.key if by_key else player.id
        while True:
            here = [urgency(room.info) for _, room in seats.held.get(name, ())]
            there = [urgency(place.room) for place in self._directory.places_of(name)]
            if here or there:
                is_here = here and min(here) <= min(there, default=min(here))
                return (None if is_here else self._directory.seat(player, by_key)) or (HOME, player)
            seating = await self.read(ownership.rooms_seating, player.account, player.key)
            if all(self.owner(room) is not None for room in seating):
                return self._directory.seat(player, by_key) or (HOME, player)
            await self.pause()

    def rematch_host(self, match: str) -> int | None:
        places = self._directory.rooms.values()
        return next((each.node for each in places if each.room.rematch_of == match), None)

    async def await_adoption(self, room: RoomInfo, last_heard_of: str | None) -> str | None:
        """The id of a lost room's match, if it had one, once that is over or has a new owner."""
        while self.owner(room.id) is None and await self.read(rooms.is_waiting, room.id):
            await self.pause()
        while True:
            latest = await self.read(ownership.latest_match, room.id)
            if latest is None or (room.match is None and latest[0] == last_heard_of):
                return None
            match, is_over = latest
            # An adoption shows in the directory, and only an abort needs the store.
            for _ in range(_NEWS_PAUSES):
                if is_over or self.owner(room.id) is not None:
                    return match
                await self.pause()

    def likely_rooms(self, venue: Venue, player: Player) -> Iterator[tuple[int, int]]:
        """Rooms to try before pairing: those reserved for that name, and any that no pool finds."""
        pairing = self._core.lobby.pairing
        if room := pairing.reserved_room(venue, player):
            yield HOME, room.id
        may_roam = player.traits.resumes and not venue.behaviour.pairs_players
        for node, info in list(self._directory.waiting.values()):
            is_reserved = player.name in info.reserved_for and not info.rematch_of
            if info.game == venue.rules.name and is_reserved:
                yield node, info.id
        if may_roam and not pairing.rooms_with_space(venue):
            yield from self.open_rooms(venue, player)

    def open_rooms(self, venue: Venue, player: Player) -> Iterator[tuple[int, int]]:
        """Other nodes' rooms on these terms, which have a seat for this player."""
        terms = venue.rules.name, venue.policy, venue.choices, venue.time_control
        for node, info in list(self._directory.waiting.values()):
            is_there = venue.is_slow or all(each.present for each in info.members)
            is_open = venue.behaviour.takes_latecomers if info.match else is_there
            is_alike = (info.game, info.policy, info.choices, info.time_control) == terms
            if is_alike and is_open and not info.reserved_for and not info.member(player.id):
                yield node, info.id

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
