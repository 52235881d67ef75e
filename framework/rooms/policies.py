"""The kinds of room. Each is a row of answers, so no other code tests which kind a room is."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Policy(StrEnum):
    HOSTED = "hosted"
    """The host starts and stops matches, and the room closes when the host leaves."""
    AUTOMATIC = "automatic"
    """One match, which starts when the room is full."""
    READY_UP = "ready-up"
    """A match starts when all are ready. When the host leaves, the next in line is host."""
    OPEN = "open"
    """Anyone starts a match, or it starts when all are ready. Players may join while it runs."""
    SCREEN = "screen"
    """As `HOSTED`, but the host is a screen that all can see. It watches, and holds no seat."""


@dataclass(frozen=True)
class Behaviour:
    starts_when: Literal["full", "ready"] | None = None
    started_by: Literal["host", "anyone"] | None = None
    host_may_stop: bool = False
    host_may_kick: bool = False
    host_plays: bool = True
    closes_with_host: bool = False
    closes_after_match: bool = False
    takes_latecomers: bool = False
    keeps_waiting_seats: bool = False
    """Between matches, a seat is kept for a player who reconnects briefly."""
    pairs_players: bool = False
    """The server fills it, from any listener, or the operator reserves it."""


BEHAVIOURS = {
    Policy.HOSTED: Behaviour(
        started_by="host", host_may_stop=True, host_may_kick=True, closes_with_host=True
    ),
    Policy.AUTOMATIC: Behaviour(starts_when="full", closes_after_match=True, pairs_players=True),
    Policy.READY_UP: Behaviour(starts_when="ready", host_may_kick=True, keeps_waiting_seats=True),
    Policy.OPEN: Behaviour(
        starts_when="ready", started_by="anyone", host_may_kick=True, takes_latecomers=True
    ),
    Policy.SCREEN: Behaviour(
        started_by="host",
        host_may_stop=True,
        host_may_kick=True,
        host_plays=False,
        closes_with_host=True,
        takes_latecomers=True,
        keeps_waiting_seats=True,
    ),
}
