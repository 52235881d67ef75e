"""The terms on which a listener opens rooms: a game, its options, a policy and time limits."""

from dataclasses import dataclass

from pydantic import Field

from gameserver.framework.rooms.policies import BEHAVIOURS, Behaviour, Policy
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Options
from gameserver.framework.settings import Count, Seconds, SecondsOrZero, Settings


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
    def behaviour(self) -> Behaviour:
        return BEHAVIOURS[self.policy]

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
            self.behaviour.pairs_players
            and other.behaviour.pairs_players
            and self.rules is other.rules
            and self.options == other.options
        )
