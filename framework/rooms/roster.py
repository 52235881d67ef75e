"""Who is in a room, and on which connections they can be reached."""

from collections.abc import Collection
from itertools import count
from typing import Any

from gameserver.framework.players import Player
from gameserver.framework.rooms.info import Member
from gameserver.framework.values import replace


class Roster:
    """Each change replaces `members` or the audiences, so that snapshots can share them."""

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
        self._arrivals = count()

    @property
    def host(self) -> Member:
        return self.members[0]

    def at(self, seat: int) -> Member | None:
        for member in self.members:
            if member.seat == seat:
                return member
        return None

    def add(self, player: Player, connection: int | None, **fields: Any) -> Member:
        taken = {member.slot for member in self.members}
        slot = next(slot for slot in count() if slot not in taken)
        member = self.by_id[player.id] = Member(player, slot, next(self._arrivals), **fields)
        self.route(player.id, connection)
        return member

    def add_watcher(self, player: Player, connection: int) -> None:
        self.watchers[player.id] = player
        self.route(player.id, connection)

    def update(self, member: Member, **changes: Any) -> Member:
        player = member.player.id
        member = self.by_id[player] = replace(self.by_id[player], **changes)
        self.members = tuple(self.by_id.values())
        return member

    def unseat(self, member: Member) -> None:
        """Take a member off the list, though it still hears of that."""
        del self.by_id[member.player.id]
        self.members = tuple(self.by_id.values())

    def forget(self, player: str) -> None:
        self.watchers.pop(player, None)
        self.route(player, None)

    def route(self, player: str, connection: int | None) -> None:
        if connection is None:
            self.connections.pop(player, None)
        else:
            self.connections[player] = connection
        reached = self.connections
        self.members = tuple(self.by_id.values())
        self.players_audience = tuple(reached[each] for each in self.by_id if each in reached)
        self.watchers_audience = tuple(reached[each] for each in self.watchers)
        self.everyone = tuple(reached.values())
        people = (*(member.player for member in self.members), *self.watchers.values())
        hearers = [each.id for each in people if each.traits.hears_inputs]
        self.hearing_inputs = tuple(reached[each] for each in hearers if each in reached)
        self.sees_state = any(each.traits.sees_state for each in people)
        self._has_confirmers = any(each.traits.confirms for each in people)

    def reaching(self, seats: Collection[int | None]) -> tuple[int, ...]:
        players = [member.player.id for member in self.members if member.seat in seats]
        return tuple(self.connections[each] for each in players if each in self.connections)

    def confirming(self, seats: tuple[int, ...]) -> list[int]:
        """Those of these seats whose protocols acknowledge what they get."""
        if not self._has_confirmers:
            return []
        return [seat for seat in seats if (at := self.at(seat)) and at.player.traits.confirms]

    def seating_order(self, rotate: bool) -> list[Member]:
        """By arrival at first. With `rotate`, whoever began the last match now sits last."""
        if not rotate:
            return list(self.members)
        return sorted(self.members, key=lambda m: (m.seat == 0, m.seat is None, m.seat or 0))
