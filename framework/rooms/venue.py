"""The terms on which a listener opens rooms: a game, its options, a policy and time limits."""

from dataclasses import astuple, dataclass, field, replace
from functools import cached_property

from pydantic import Field, ValidationError
from pydantic_core import to_json

from gameserver.framework.match.info import MatchInfo
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.info import Offer, RoomInfo
from gameserver.framework.rooms.policies import BEHAVIOURS, Behaviour, Policy
from gameserver.framework.rooms.state import RoomState
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Options
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.settings import Count, Seconds, SecondsOrZero, Settings
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.text import first_problem
from gameserver.framework.values import JsonObject


class RoomSettings(Settings):
    """The `[[listen]]` keys that every protocol has. A protocol may change their defaults."""

    move_time: Seconds = 300
    ack_grace: SecondsOrZero | None = None
    match_time: Seconds | None = None
    countdown: int = Field(default=0, ge=0, le=3600, strict=True)
    reconnect_grace: SecondsOrZero = 60
    rooms: Count | None = None
    invitation_time: Seconds = 24 * 3600
    room_size: Count | None = None

    def countdown_for(self, rules: Rules) -> int:
        return self.countdown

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
    choices: JsonObject = field(default_factory=dict)
    """Those of its options that a player chose, where they differ from the listener's."""
    chosen_time: TimeControl | None = None
    successor: "Venue | None" = None
    """If the rules are an older version's, the terms for the room's next match."""

    @cached_property
    def time_control(self) -> TimeControl:
        own = TimeControl(per_move=self.settings.move_time)
        return (self.chosen_time or self.rules.game.time_control or own).or_else(own)

    @cached_property
    def reconnect_grace(self) -> float:
        own = self.rules.game.reconnect_grace
        return self.settings.reconnect_grace if own is None else float(own)

    @cached_property
    def is_slow(self) -> bool:
        return self.time_control.is_slow and not self.rules.is_realtime

    @cached_property
    def variant(self) -> str:
        """Equal for venues whose players chose the same."""
        if not self.choices and self.chosen_time is None:
            return ""
        times = [float(each or 0) for each in astuple(self.chosen_time)] if self.chosen_time else []
        return to_json([sorted(self.choices.items()), times]).decode()

    @cached_property
    def takes_latecomers(self) -> bool:
        return self.behaviour.takes_latecomers and self.rules.takes_latecomers

    def terms(self, number: int, name: str, key: str | None) -> RoomTerms:
        own = number, name, key, self.name, self.policy.value
        return RoomTerms(*own, choices=self.choices, time_control=self.chosen_time)

    def describe(self, state: RoomState, match: MatchInfo | None) -> RoomInfo:
        terms, reservation = state.terms, state.reservation
        names = tuple([each.name for each in reservation.bookings]) if reservation else ()
        return RoomInfo(
            terms.id,
            terms.name,
            self.rules.name,
            self.policy,
            listed=terms.key is None,
            capacity=len(names) or self.capacity,
            move_time=self.time_control.first_turn or 0.0,
            members=state.players,
            match=match,
            reserved_for=names,
            time_control=self.time_control,
            choices=self.choices,
            rematch_of=reservation.rematch_of if reservation else "",
            screen=state.screen,
            offers=tuple(
                [
                    Offer(it.player, it.name, it.account, it.offer)
                    for it in state.offered
                    if it.player and it.offer
                ]
            ),
        )

    def choosing(self, choices: JsonObject, time_control: TimeControl | None) -> "Venue":
        """With a player's own choices. Raises `Refuse` if they are not allowed."""
        if time_control is not None and self.rules.is_realtime:
            raise Refuse(Code.INVALID, "A real-time game has no clocks to set.")
        options = _with_choices(self.options, choices) if choices else self.options
        differing = {
            name for name in choices if getattr(options, name) != getattr(self.options, name)
        }
        is_usual = (
            time_control is None or time_control.or_else(self.time_control) == self.time_control
        )
        if not differing and is_usual:
            return self
        chosen = options.model_dump(mode="json", include=differing)
        return replace(
            self, options=options, choices=chosen, chosen_time=None if is_usual else time_control
        )

    @cached_property
    def behaviour(self) -> Behaviour:
        return BEHAVIOURS[self.policy]

    @cached_property
    def capacity(self) -> int:
        most = self.rules.players[-1]
        return min(most, self.settings.room_size or most)

    def pools_with(self, other: "Venue") -> bool:
        """Whether a player who asks for any room here may be given one of `other`'s."""
        if self.variant != other.variant:
            return False
        if self.name == other.name:
            return True
        # Pairing spans listeners, so that players of different protocols meet.
        return (
            self.behaviour.pairs_players
            and other.behaviour.pairs_players
            and self.rules is other.rules
            and self.options == other.options
        )


def _with_choices(options: Options, choices: JsonObject) -> Options:
    if closed := choices.keys() - set(options.open_to_players):
        open_ones = ", ".join(options.open_to_players) or "none"
        raise Refuse(
            Code.INVALID, f"{min(closed)[:40]!r} is not yours to choose. These are: {open_ones}."
        )
    # One field at a time, since the operator's own, such as a folder of maps, cannot be read again.
    chosen = options.model_copy()
    try:
        for name, value in choices.items():
            if (values := options.values_of(name)) and value not in values:
                raise Refuse(Code.INVALID, f"The server has no such {name}.")
            chosen.__pydantic_validator__.validate_assignment(chosen, name, value)
    except ValidationError as error:
        raise Refuse(Code.INVALID, f"{first_problem(error)}.") from None
    return chosen
