"""How a protocol declares itself: the object behind a `gameserver.codecs` entry point."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from typing import Any

from gameserver.framework.players import Traits
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.venue import RoomSettings
from gameserver.framework.rules.declaration import Rules


@dataclass(frozen=True, kw_only=True)
class WireProtocol:
    name: str
    adapter: Callable[[Any], Any]
    """Makes an `Adapter` for a `Connection`."""
    why_not: Callable[[Rules], str | None]
    """Why the protocol cannot carry a game, or None if it can."""
    policy: Policy = Policy.AUTOMATIC
    """For the rooms that its players open."""
    traits: Traits = field(default_factory=Traits)
    settings: type[RoomSettings] = RoomSettings
    """The model of its `[[listen]]` keys."""
    game: str | None = None
    """The game of a listener that names none."""
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By game, the options that its listeners have unless the operator sets them."""
    needs_game: bool = True
    """False if its clients name their game, so that a listener needs none."""
    port: int | None = None
    """With a port, it listens there when the configuration has no `[[listen]]`."""
    speaks: str | None = None
    """The protocol that its players are recorded under, if it only hosts another one."""
    scheme: str = "tcp"
    """How its address is written for people."""

    def __post_init__(self) -> None:
        flags = Traits(*map(bool, astuple(self.traits)))  # compiled code would not take a 1
        object.__setattr__(self, "traits", flags)


_CANNOT_ASK = "the protocol cannot carry rules that wait for an answer or a call"


def why_not_these(rules: Rules, needed: dict[str, tuple[str, ...]]) -> str | None:
    """The `why_not` of a protocol that has a fixed set of actions, each with its arguments."""
    if not rules.is_realtime or rules.has_secrets:
        return "the protocol carries only real-time games without secrets"
    if rules.waits:
        return _CANNOT_ASK
    for name, parameters in needed.items():
        if name not in rules.actions or rules.actions[name].parameters != parameters:
            return f"the protocol needs the action {name}({', '.join(parameters)})"
    return None


def why_not_a_duel(rules: Rules) -> str | None:
    """The `why_not` of a protocol whose two players pass each other moves made of numbers."""
    if rules.players != range(2, 3):
        return "the protocol seats exactly two players"
    if rules.game.pace != "turns" or rules.game.tick_time:
        return "the protocol carries only games that are played turn by turn"
    if rules.has_timers or rules.handles_timeouts or rules.off_turn_actions:
        return "the protocol cannot tell of timers, timeouts or actions out of turn"
    if rules.waits:
        return _CANNOT_ASK
    if rules.has_secrets:
        return "the protocol cannot keep secrets"
    if rules.only_action is None or not rules.only_action.takes_integers:
        return "the protocol needs a single action, whose arguments are integers"
    return None
