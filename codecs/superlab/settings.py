"""The listener's keys."""

from pydantic import Field

from gameserver.protocol import Count, Encoding, RoomSettings


class SuperLabSettings(RoomSettings):
    rooms: Count = 1  # SL-18
    room_size: int = Field(default=32, ge=1, le=127, strict=True)  # SL-13
    encoding: Encoding = "utf-8"
