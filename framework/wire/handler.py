"""What a connection needs of its adapter."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from mypy_extensions import mypyc_attr

from gameserver.framework.players import Player
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.wire.codec import Bytes, Decoder

In = TypeVar("In")

Ignored = Any
"""What a hook returns. Compiled code would hold a subclass to None."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Handler(ABC, Generic[In]):
    player: Player | None = None
    room: RoomInfo | None = None

    @abstractmethod
    def make_decoder(self) -> Decoder[In]:
        raise NotImplementedError

    @abstractmethod
    def received(self, message: In) -> Ignored:
        raise NotImplementedError

    def opened(self) -> Ignored:
        """The connection is new."""

    @abstractmethod
    def unreadable(self, why: str) -> Ignored:
        """The decoder raised `ProtocolError`. This must close the connection."""

    @abstractmethod
    def timed_out(self, why: str) -> Ignored:
        """The greeting, or the rest of a message, is overdue. This must close the connection."""

    def keepalive_bytes(self) -> Bytes:
        """Bytes that mean nothing, sent after a long silence so that no proxy gives up."""
        return b""

    def farewell(self) -> Bytes:
        """The last bytes, sent as the connection closes for whatever reason."""
        return b""

    @abstractmethod
    def detach(self, cause: Reason) -> None:
        """The connection is closing, so its player is no longer online."""


class Dismissed(Handler[Any]):
    """Stands in for the adapter and the decoder of a connection that is over."""

    def make_decoder(self) -> Decoder[Any]:
        return self

    @property
    def buffered(self) -> int:
        return 0

    def feed(self, data: bytes) -> None:
        pass

    def next_message(self) -> None:
        pass

    def received(self, message: Any) -> Ignored:
        pass

    def unreadable(self, why: str) -> Ignored:
        pass

    def timed_out(self, why: str) -> Ignored:
        pass

    def detach(self, cause: Reason) -> None:
        pass
