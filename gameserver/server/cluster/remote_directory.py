"""Where the rooms and the players of the other nodes are, as their states have it."""

import time
from collections.abc import Callable
from typing import NamedTuple

from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.players import Player
from gameserver.framework.rooms.events import ROOM_CHANGES, Closed, Envelope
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


class RemoteDirectory:
    """It also writes this node's state, and feeds the lobby's directory and online count."""

    hears = ROOM_CHANGES

    def __init__(self, lobby: Lobby, node: ClusterNode) -> None:
        self.rooms: dict[int, Place] = {}
        self.waiting: dict[int, Place] = {}
        self._seats: dict[str, int] = {}  # by a player's id, and by its key
        self._logins: dict[str, dict[int, float]] = {}
        self._last_stamp = 0.0
        self._lobby = lobby
        self._node = node
        self.on_login: list[Callable[[str], None]] = []

    def __call__(self, envelope: Envelope) -> None:
        if (room := envelope.room) is not None:
            is_gone = isinstance(envelope.event, Closed)
            self._node.state.put(f"{_ROOM}:{room.id}", "" if is_gone else messages.dump_room(room))

    def publish_login(self, player: str, stamp: float | None) -> None:
        self._node.state.put(f"{_PLAYER}:{player}", "" if stamp is None else repr(stamp))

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

    def seat(self, player: Player, by_key: bool) -> tuple[int, Player] | None:
        """The node that keeps a seat for this player, and who it takes the player to be."""
        if place := self.rooms.get(self._seats.get(player.key if by_key else player.id, 0)):
            for holder in (member.player for member in place.room.members):
                if holder.key == player.key if by_key else holder.id == player.id:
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
        for member in room.members:
            self._seats[member.player.id] = self._seats[member.player.key] = room.id
        self._lobby.directory.update(room)

    def _drop_room(self, number: int) -> None:
        self.waiting.pop(number, None)
        if place := self.rooms.pop(number, None):
            for member in place.room.members:
                for name in member.player.id, member.player.key:
                    if self._seats.get(name) == number:
                        del self._seats[name]
