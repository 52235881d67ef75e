"""A listener: one protocol on one endpoint, with its settings and the games that it offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from gameserver.framework.core import Core
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.venue import RoomSettings, Venue
from gameserver.framework.rules.game import Options
from gameserver.framework.wire.addresses import Networks
from gameserver.framework.wire.protocol import WireProtocol

T = TypeVar("T")


@dataclass(frozen=True)
class ListenerPlan:
    """One `[[listen]]` table, checked."""

    name: str
    protocol: WireProtocol
    endpoint: str
    game: str | None
    settings: RoomSettings
    options: Mapping[str, Options]
    """For every game that the protocol can carry."""
    trace: bool = False
    trusted_proxies: Networks = ()
    guests: bool = True


class Listener:
    core: Core
    siblings: Sequence["Listener"]
    """All of the server's listeners, this one included."""
    factory: Any
    """What a further port must be given, to serve this listener too."""

    def __init__(self, plan: ListenerPlan) -> None:
        self.plan = plan
        self.games = frozenset(plan.options)
        self.url = ""
        self.connections = self.messages = self.refusals = 0
        self._shared: dict[Callable[..., Any], Any] = {}

    def start(self, core: Core, siblings: Sequence["Listener"]) -> None:
        self.core, self.siblings = core, siblings
        for game, options in self.plan.options.items():
            for policy in Policy:
                name = self.venue(game, policy)
                core.lobby.venues.add(
                    Venue(name, core.games[game], options, policy, self.plan.settings)
                )

    def venue(self, game: str | None = None, policy: Policy | None = None) -> str:
        """The name by which `OpenRoom` and `QuickJoin` ask for a room on this listener's terms."""
        return f"{self.plan.name}/{game or self.plan.game}/{policy or self.plan.protocol.policy}"

    def shared(self, make: Callable[["Listener"], T]) -> T:
        """An object that all of this listener's adapters share, made on first use."""
        if make not in self._shared:
            self._shared[make] = make(self)
        shared: T = self._shared[make]
        return shared
