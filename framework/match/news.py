"""What a match reports to its room, which has the broadcaster turn it into events."""

from gameserver.framework.rules.entries import Emitted, Entry
from gameserver.framework.values import frozen


@frozen
class Step:
    entry: Entry
    number: int | None = None
    """Its place in the journal. A transient entry has none yet."""
    is_last: bool = False
    lapsed: tuple[int, ...] = ()
    """The seats whose decisions it has ended, other than by their own action."""
    events: tuple[Emitted, ...] = ()


@frozen
class ViewChanged:
    """Transient actions have changed the position."""


News = Step | ViewChanged
