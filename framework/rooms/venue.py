"""The terms on which a listener opens rooms: a game, its options, a policy and time limits."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import Field

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Options
from gameserver.framework.settings import Count, Seconds, SecondsOrZero, Settings


class Policy(StrEnum):
    HOSTED = "hosted"
    """The host starts and stops matches, and the room closes when the host leaves."""
    AUTOMATIC = "automatic"
    """One match, which starts when the room is full."""
    READY_UP = "ready-up"
    """A match starts when all are ready. When the host leaves, the next in line is host."""
    OPEN = "open"
    """Anyone starts a match, and players may join while it runs."""


class RoomSettings(Settings):
    """The `[[listen]]` keys that every protocol has. A protocol may change their defaults."""

    move_time: Seconds = 300
    ack_grace: SecondsOrZero | None = None
    match_time: Seconds | None = None
    countdown: int = Field(default=0, ge=0, le=3600, strict=True)
    reconnect_grace: SecondsOrZero = 60
    rooms: Count | None = None
    room_size: Count | None = None

    @property
    def grace_to_confirm(self) -> float:
        return min(self.move_time / 10, 1) if self.ack_grace is None else self.ack_grace


@dataclass(frozen=True, eq=False)
class Venue:
    name: str
    rules: Rules
    options: Options
    policy: Policy
    settings: RoomSettings

    @property
    def capacity(self) -> int:
        most = self.rules.players[-1]
        return min(most, self.settings.room_size or most)

    def pools_with(self, other: "Venue") -> bool:
        """Whether a player who asks for any room here may be given one of `other`'s."""
        if self is other:
            return True
        # Pairing spans listeners, so that players of different protocols meet.
        return (
            self.policy is other.policy is Policy.AUTOMATIC
            and self.rules is other.rules
            and self.options == other.options
        )
