"""The two ways in which a request fails."""

from gameserver.framework.values import JsonObject
from gameserver.framework.wire.client import UnexpectedMessage


class Refused(UnexpectedMessage):
    """The request changed nothing. The `code` is the protocol's, or else "interrupted"."""

    def __init__(self, code: str, reason: str, hint: JsonObject | None = None) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.hint = hint or {}

    @property
    def is_suspension(self) -> bool:
        """Whether the room is suspended. The hint of an `illegal` action is the game's own."""
        return self.code != "illegal" and "suspended" in self.hint


class Disconnected(ConnectionError):
    """The connection broke, and the request may or may not have been carried out."""
