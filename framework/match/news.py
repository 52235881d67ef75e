"""What a match reports to its room, which has the broadcaster turn it into events."""

from gameserver.framework.rules.entries import Entry
from gameserver.framework.values import frozen


@frozen
class Step:
    """An entry, and how play stood just after it."""

    entry: Entry
    number: int | None
    """Its place in the journal. A transient entry has none yet."""
    on_turn: tuple[int, ...]
    is_last: bool


@frozen
class UndoNews:
    asker: int
    is_declined: bool


@frozen
class ViewChanged:
    """Transient actions have changed the position."""


News = Step | UndoNews | ViewChanged
