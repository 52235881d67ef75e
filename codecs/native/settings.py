"""The listener's keys."""

from typing import Literal

from gameserver.protocol import RoomSettings


class NativeSettings(RoomSettings):
    registration: Literal["open", "closed"] | None = None
    """Unset, it is closed if it is closed on any listener, since all share the accounts."""
    origins: tuple[str, ...] = ()
    """Other sites whose pages may connect, such as "https://example.org", or "*" for any."""
