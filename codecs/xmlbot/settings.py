"""The listener's keys."""

from pydantic import field_validator

from gameserver.protocol import Encoding, RoomSettings, Seconds


class XmlBotSettings(RoomSettings):
    move_time: Seconds = 30
    encoding: Encoding = "utf-8"
    directions: tuple[int, ...] = tuple(range(8))

    @field_validator("directions")
    @classmethod
    def _eight_distinct(cls, directions: tuple[int, ...]) -> tuple[int, ...]:
        if len(directions) != 8 or len(set(directions)) != 8:
            raise ValueError("give eight different numbers, clockwise from +y")
        return directions
