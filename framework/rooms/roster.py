"""On which connections a room's members and watchers can be reached."""

from collections.abc import Collection

from gameserver.framework.players import Player
from gameserver.framework.rooms.info import Member


class Roster:
    """Each change replaces the audiences, so that envelopes can share them."""

    def __init__(self) -> None:
        self.members: tuple[Member, ...] = ()
        self.by_id: dict[str, Member] = {}
        self.watchers: dict[str, Player] = {}
        self.connections: dict[str, int] = {}
        self.players_audience: tuple[int, ...] = ()
        self.watchers_audience: tuple[int, ...] = ()
        self.everyone: tuple[int, ...] = ()
        self.hearing_inputs: tuple[int, ...] = ()
        self.sees_state = self._has_confirmers = False

    def follow(self, members: tuple[Member, ...]) -> None:
        """One who is no longer among them hears on, until it is forgotten."""
        self.members, self.by_id = members, {each.player.id: each for each in members}
        self._sort_out()

    def add_watcher(self, player: Player) -> None:
        self.watchers[player.id] = player

    def connect(self, player: str, connection: int) -> None:
        self.connections[player] = connection
        self._sort_out()

    def forget(self, player: str) -> None:
        self.watchers.pop(player, None)
        self.connections.pop(player, None)
        self._sort_out()

    def reaching(self, players: Collection[str]) -> tuple[int, ...]:
        return tuple([self.connections[each] for each in players if each in self.connections])

    def confirming(self, seats: tuple[int, ...]) -> list[int]:
        """Those of these seats whose protocols acknowledge what they get."""
        if not self._has_confirmers:
            return []
        confirmers = [each.seat for each in self.members if each.player.traits.confirms]
        return [seat for seat in seats if seat in confirmers]

    def _sort_out(self) -> None:
        people = [*[member.player for member in self.members], *self.watchers.values()]
        screens = [each.player.id for each in self.members if each.is_screen]
        self.players_audience = self.reaching([it for it in self.by_id if it not in screens])
        self.watchers_audience = self.reaching([*screens, *self.watchers])
        self.everyone = tuple(self.connections.values())
        self.hearing_inputs = self.reaching([it.id for it in people if it.traits.hears_inputs])
        self.sees_state = any(each.traits.sees_state for each in people)
        self._has_confirmers = any(each.traits.confirms for each in people)
