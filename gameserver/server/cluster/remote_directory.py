"""Where the rooms and the players of the other nodes are, as their states have it."""

import time
from collections.abc import Callable
from typing import NamedTuple

from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.players import Player
from gameserver.framework.rooms.events import ROOM_CHANGES, Closed, Envelope, Unloaded
from gameserver.framework.rooms.info import RoomInfo
from gameserver.server.cluster import messages
from gameserver.server.cluster.node import ClusterNode

_ROOM, _PLAYER = "room", "player"


class Place(NamedTuple):
    node: int
    room: RoomInfo


class Login(NamedTuple):
    stamp: float
    node: int


def urgency(room: RoomInfo) -> tuple[bool, bool]:
    """The lower, the more likely it is that a player who connects is coming back to this room."""
    return room.time_control.is_slow, room.match is None


class RemoteDirectory:
    """It also writes this node's state, and feeds the lobby's directory and online count."""

    hears = ROOM_CHANGES

    def __init__(self, lobby: Lobby, node: ClusterNode) -> None:
        self.rooms: dict[int, Place] = {}
        self.waiting: dict[int, Place] = {}
        self._seats: dict[str, set[int]] = {}  # by a player's id, and by its key
        self._logins: dict[str, dict[int, float]] = {}
        self._last_stamp = 0.0
        self._lobby = lobby
        self._node = node
        self.on_login: list[Callable[[str], None]] = []

    def __call__(self, envelope: Envelope) -> None:
        if (room := envelope.room) is not None:
            is_gone = isinstance(envelope.event, Closed | Unloaded)
            self._node.state.put(f"{_ROOM}:{room.id}", "" if is_gone else messages.dump_room(room))

    def publish_login(self, player: str, stamp: float | None) -> None:
        self._node.state.put(f"{_PLAYER}:{player}", "" if stamp is None else repr(stamp))
        self._last_stamp = max(self._last_stamp, stamp or 0)  # another node may have made it

    def new_stamp(self, player: str) -> float:
        """Later than every login that is known, whatever the nodes' clocks say."""
        latest = self.login(player)
        self._last_stamp = max(
            time.time(), latest.stamp + 0.001 if latest else 0, self._last_stamp + 1e-6
        )
        return self._last_stamp

    def login(self, player: str) -> Login | None:
        stamps = self._logins.get(player, {})
        return max((Login(stamp, node) for node, stamp in stamps.items()), default=None)

    def places_of(self, name: str) -> list[Place]:
        """Where the player of this id, or the holder of this key, has seats."""
        return [self.rooms[number] for number in self._seats.get(name, ())]

    def seat(self, player: Player, by_key: bool) -> tuple[int, Player] | None:
        """The node with this player's most pressing seat, and who it takes the player to be."""
        name = player.key if by_key else player.id
        for place in sorted(self.places_of(name), key=lambda each: urgency(each.room)):
            for holder in (member.player for member in place.room.everyone):
                if name in (holder.key, holder.id):
                    return place.node, holder
        return None

    def changed(self, node: int, field: str, value: str) -> None:
        kind, _, name = field.partition(":")
        if kind == _PLAYER:
            self._note_login(node, name, value)
        elif value:
            self._drop_room(int(name))
            self._add_room(Place(node, messages.load_room(value)))
        elif (place := self.rooms.get(int(name))) and place.node == node:
            self._drop_room(int(name))
            if place.room.id not in self._lobby.rooms:  # or else this node has adopted it
                self._lobby.directory.remove(place.room)

    def _note_login(self, node: int, player: str, stamp: str) -> None:
        stamps = self._logins.setdefault(player, {})
        if stamp:
            stamps[node] = float(stamp)
            for callback in self.on_login:
                callback(player)
        else:
            del stamps[node]
            if not stamps:
                del self._logins[player]
        self._lobby.presence.count_elsewhere(len(self._logins))

    def _add_room(self, place: Place) -> None:
        room = place.room
        self.rooms[room.id] = place
        if room.listed and len(room.members) < room.capacity:
            self.waiting[room.id] = place
        for member in room.everyone:
            for name in member.player.id, member.player.key:
                self._seats.setdefault(name, set()).add(room.id)
        self._lobby.directory.update(room)

    def _drop_room(self, number: int) -> None:
        self.waiting.pop(number, None)
        if place := self.rooms.pop(number, None):
            for member in place.room.everyone:
                for name in member.player.id, member.player.key:
                    if others := self._seats.pop(name, set()) - {number}:
                        self._seats[name] = others
