"""Charges a TLS handshake to its connection. Twisted does it below, where no meter would see it."""

from collections.abc import Callable
from functools import partial
from typing import Any


def pace_handshake(tls: Any, in_turn: Callable[[Callable[[], None]], None]) -> None:
    """Until the handshake is over, each piece of input waits for `in_turn`, and no more is read."""
    receive = tls.dataReceived

    def arrived(data: bytes) -> None:
        tls.pauseProducing()
        in_turn(partial(take, data))

    def take(data: bytes) -> None:
        tls.resumeProducing()
        receive(data)
        if (handle := tls.getHandle()) is None or handle.get_peer_finished() is not None:
            del tls.dataReceived

    tls.dataReceived = arrived
