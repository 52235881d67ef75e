"""The rooms as their events have shown them, so that no list tells of anything unstored."""

from gameserver.framework.rooms.events import ROOM_CHANGES, Closed, Envelope
from gameserver.framework.rooms.snapshots import RoomInfo


class Directory:
    hears = ROOM_CHANGES

    def __init__(self) -> None:
        self.rooms: dict[int, RoomInfo] = {}

    def __call__(self, envelope: Envelope) -> None:
        room = envelope.room
        if room is None or not room.listed:
            return
        if isinstance(envelope.event, Closed):
            self.rooms.pop(room.id, None)
        else:
            self.rooms[room.id] = room
