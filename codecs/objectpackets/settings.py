"""The listener's keys."""

from gameserver.framework.rooms.venue import RoomSettings
from gameserver.framework.settings import Count


class ObjectPacketsSettings(RoomSettings):
    rooms: Count = 1  # OP-12
