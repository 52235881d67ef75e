"""What a game makes of an opening book in a format of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gameserver.framework.rules.actions import Action
from gameserver.framework.values import JsonObject


@dataclass(frozen=True)
class BookOpening:
    where: str
    """Its place in the book, for messages, such as "line 3"."""
    actions: Sequence[Action] = ()
    options: JsonObject = field(default_factory=dict)
    """Those that differ for its games, such as a position to start from."""
