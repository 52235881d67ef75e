"""All that anything outside a room knows of its match."""

from gameserver.framework.players import Player
from gameserver.framework.values import JsonObject, frozen


@frozen
class MatchInfo:
    id: str
    players: tuple[Player, ...]
    """By seat, those who have left included."""
    options: JsonObject
    dimensions: dict[str, int]
    refereed: bool
    allows_undo: bool = False
    """As far as its rules and its opening say."""
    version: int = 1
    """Of the rules that it is played by."""
