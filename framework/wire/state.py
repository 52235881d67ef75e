"""The states of a connection, and what leads from one to the next."""

from enum import Enum, auto
from typing import Final


class State(Enum):
    OPEN = auto()
    HALF_CLOSED = auto()
    """The peer will send no more, but may still read."""
    LOST = auto()
    """The transport has gone. What the peer sent before that is still being handled."""
    CLOSING = auto()
    """We handle no more input, and wait for the transport to go."""
    CLOSED = auto()


class Change(Enum):
    INPUT_ENDED = auto()
    TRANSPORT_LOST = auto()
    WE_CLOSED = auto()


_NEXT: Final = {
    (State.OPEN, Change.INPUT_ENDED): State.HALF_CLOSED,
    (State.OPEN, Change.TRANSPORT_LOST): State.LOST,
    (State.OPEN, Change.WE_CLOSED): State.CLOSING,
    (State.HALF_CLOSED, Change.TRANSPORT_LOST): State.LOST,
    (State.HALF_CLOSED, Change.WE_CLOSED): State.CLOSING,
    (State.LOST, Change.WE_CLOSED): State.CLOSED,
    (State.CLOSING, Change.TRANSPORT_LOST): State.CLOSED,
}


def after(state: State, change: Change) -> State:
    """A change that is not in the table leaves the state as it is."""
    return _NEXT.get((state, change), state)
