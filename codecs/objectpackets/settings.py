"""The listener's keys."""

from gameserver.protocol import Count, RoomSettings


class ObjectPacketsSettings(RoomSettings):
    rooms: Count = 1  # OP-12
