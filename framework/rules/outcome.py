"""How a match ended."""

from enum import StrEnum
from typing import Literal

from gameserver.framework.text import storable
from gameserver.framework.values import frozen, replace

_MAX_NOTE = 200

Status = Literal["running", "finished", "aborted"]


class Reason(StrEnum):
    """Why a match ended. These words are stored, and `docs/web-api.md` lists them."""

    # The rules decided.
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    SCORE = "score"
    TIME_UP = "time_up"

    # The loser dropped out.
    RESIGNED = "resigned"
    TIMEOUT = "timeout"
    LEFT = "left"
    DISCONNECTED = "disconnected"
    EXPELLED = "expelled"

    # The match was aborted, and counts for no one.
    STOPPED = "stopped"
    HOST_LEFT = "host_left"
    ABANDONED = "abandoned"
    INTERRUPTED = "interrupted"
    RULE_ERROR = "rule_error"
    RULES_CHANGED = "rules_changed"


_ABORTS = {
    Reason.STOPPED,
    Reason.HOST_LEFT,
    Reason.ABANDONED,
    Reason.INTERRUPTED,
    Reason.RULE_ERROR,
    Reason.RULES_CHANGED,
}


@frozen
class Outcome:
    reason: Reason
    winner: int | None = None
    scores: tuple[float, ...] | None = None
    note: str = ""

    def noting(self, note: str) -> "Outcome":
        return replace(self, note=storable(str(note), _MAX_NOTE))

    @property
    def status(self) -> Status:
        return "aborted" if self.reason in _ABORTS else "finished"
