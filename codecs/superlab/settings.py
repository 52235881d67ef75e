"""The listener's keys."""

from pydantic import Field

from gameserver.framework.rooms.venue import RoomSettings
from gameserver.framework.settings import Count, Encoding


class SuperLabSettings(RoomSettings):
    rooms: Count = 1  # SL-18
    room_size: int = Field(default=32, ge=1, le=127, strict=True)  # SL-13
    encoding: Encoding = "utf-8"
