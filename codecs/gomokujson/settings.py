"""The listener's keys."""

from typing import Literal

from pydantic import Field

from gameserver.protocol import RoomSettings


class GomokuJsonSettings(RoomSettings):
    countdown: int = Field(default=3, ge=0, le=3600, strict=True)
    registration: Literal["open", "closed"] = "open"
    announcement: str = "Welcome."
    gobang_client: bool = Field(default=False, strict=True)
