"""Who holds a seat where, in the rooms that are in this node's memory."""

from cachetools import LRUCache

from gameserver.framework.players import Player
from gameserver.framework.rooms.info import Member
from gameserver.framework.rooms.room import Room


class Seats:
    def __init__(self) -> None:
        # By a player's id, and by the digest of each secret that reclaims one of its seats.
        self.held: dict[str, dict[Room, Player]] = {}
        self.suspended: LRUCache[str, Player] = LRUCache(10_000)
        """By their keys, players who were asked for lately, and whose rooms are suspended."""

    def follow(self, room: Room, members_before: tuple[Member, ...]) -> None:
        old = {each.player.id: each.player for each in members_before}
        new = {each.player.id: each.player for each in room.state.members}
        for player in [each for each in old.values() if new.get(each.id) is not each]:
            for name in player.id, player.key:
                self.held.get(name, {}).pop(room, None)
                if not self.held.get(name):
                    self.held.pop(name, None)
        for player in [each for each in new.values() if old.get(each.id) is not each]:
            for name in player.id, player.key:
                self.held.setdefault(name, {})[room] = player

    def rooms_of(self, name: str) -> list[Room]:
        """Of the player with this id or key. The one that was entered last comes first."""
        return list(self.held.get(name, ()))[::-1]

    def holder(self, key: str) -> Player | None:
        held = self.held.get(key)
        return list(held.values())[-1] if held else self.suspended.get(key)
