"""The rooms as their events have shown them, so that no list tells of anything unstored."""

from collections.abc import Callable
from dataclasses import replace

from gameserver.framework.rooms.events import ROOM_CHANGES, Closed, Envelope
from gameserver.framework.rooms.snapshots import RoomInfo


class Directory:
    """The listed rooms. In a cluster it has those of every node."""

    hears = ROOM_CHANGES

    def __init__(self) -> None:
        self.rooms: dict[int, RoomInfo] = {}
        self.followers: list[Callable[[RoomInfo], None]] = []
        """Each is told of every change. A room that has gone has no members and no match."""

    def __call__(self, envelope: Envelope) -> None:
        if envelope.room is not None:
            (self.remove if isinstance(envelope.event, Closed) else self.update)(envelope.room)

    def update(self, room: RoomInfo) -> None:
        if room.listed:
            self.rooms[room.id] = room
            for follower in self.followers:
                follower(room)

    def remove(self, room: RoomInfo) -> None:
        if self.rooms.pop(room.id, None) is not None:
            for follower in self.followers:
                follower(replace(room, members=(), match=None))
