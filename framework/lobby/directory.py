"""The rooms as their events have shown them, so that no list tells of anything unstored."""

from collections.abc import Callable
from dataclasses import replace

from gameserver.framework.rooms.events import ROOM_CHANGES, Closed, Envelope, Unloaded
from gameserver.framework.rooms.info import RoomInfo


class Directory:
    """In a cluster it has the rooms of every node."""

    hears = ROOM_CHANGES

    def __init__(self) -> None:
        self.rooms: dict[int, RoomInfo] = {}
        self.unlisted_too: dict[int, RoomInfo] = {}
        self.followers: list[Callable[[RoomInfo], None]] = []
        """Each is told of every change. A room that has gone has no members and no match."""

    def __call__(self, envelope: Envelope) -> None:
        if envelope.room is not None:
            is_gone = isinstance(envelope.event, (Closed, Unloaded))
            (self.remove if is_gone else self.update)(envelope.room)

    def update(self, room: RoomInfo) -> None:
        self.unlisted_too[room.id] = room
        if room.listed:
            self.rooms[room.id] = room
        for follower in self.followers:
            follower(room)

    def remove(self, room: RoomInfo) -> None:
        self.rooms.pop(room.id, None)
        if self.unlisted_too.pop(room.id, None) is not None:
            for follower in self.followers:
                follower(replace(room, members=(), match=None, screen=None))
