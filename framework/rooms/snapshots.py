"""Immutable pictures of rooms and matches: all that anything outside a room knows of it."""

from gameserver.framework.rooms.players import Member, Player
from gameserver.framework.rooms.venue import Policy
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import Entry
from gameserver.framework.values import Json, JsonObject, frozen


@frozen
class MatchInfo:
    id: str
    players: tuple[Player, ...]
    """By seat, those who have left included."""
    options: JsonObject
    dimensions: dict[str, int]
    refereed: bool


@frozen
class RoomInfo:
    id: int
    name: str
    game: str
    policy: Policy
    listed: bool
    capacity: int
    move_time: float
    members: tuple[Member, ...]
    """In order of arrival. The first is the host."""
    match: MatchInfo | None
    reserved_for: tuple[str, ...] = ()

    def member(self, player: str) -> Member | None:
        for member in self.members:
            if member.player.id == player:
                return member
        return None


@frozen
class Scene:
    """A room as one player or watcher may see it. The events after it carry on from here."""

    room: RoomInfo
    view: Json
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    history: tuple[Entry, ...]
    """The line of play so far. Real-time games leave it to the journal."""
    entries: int
    """How many the running match has in the journal."""
    lasting: tuple[Action, ...]
    """The actions that will carry into the next match."""
    time_left: float | None
    key: str | None
    """What opens an unlisted room."""
