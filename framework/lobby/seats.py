"""Who holds a seat where, in the rooms that are in this node's memory."""

from gameserver.framework.players import Player
from gameserver.framework.rooms.room import Room


class Seats:
    def __init__(self) -> None:
        # By a player's id, and by the digest of each secret that reclaims one of its seats.
        self.held: dict[str, tuple[tuple[Player, Room], ...]] = {}

    def add(self, player: Player, room: Room) -> None:
        for name in player.id, player.key:
            self.held[name] = (*self.held.get(name, ()), (player, room))

    def remove(self, player: Player, room: Room) -> None:
        for name in player.id, player.key:
            if others := tuple([each for each in self.held.pop(name, ()) if each[1] is not room]):
                self.held[name] = others

    def rooms_of(self, player: str) -> list[Room]:
        """The one that was entered last comes first."""
        return [room for _, room in reversed(self.held.get(player, ()))]

    def holder(self, key: str) -> Player | None:
        held = self.held.get(key)
        return held[-1][0] if held else None
