"""How a match ended."""

from enum import StrEnum
from typing import Literal

from gameserver.framework.text import storable
from gameserver.framework.values import frozen, replace

_MAX_NOTE = 200

Result = Literal["win", "draw", "loss"]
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
    """Set when exactly one seat wins."""
    scores: tuple[float, ...] | None = None
    note: str = ""
    results: tuple[Result, ...] = ()
    """For each seat. It is empty for an aborted match."""
    ranks: tuple[int, ...] = ()
    """Each seat's place, where 0 is the best. A team shares one."""

    def for_seats(self, count: int) -> "Outcome":
        """With `results` and `ranks`, which a match from before they were stored lacks."""
        if self.results or self.status == "aborted":
            return self
        merits = self.scores or [seat == self.winner for seat in range(count)]
        ranks = tuple(sum(other > merit for other in merits) for merit in merits)
        best: Result = "win" if self.winner is not None else "draw"
        results = (
            best if not rank and self.reason is not Reason.LOSS else "loss" for rank in ranks
        )
        return replace(self, results=tuple(results), ranks=ranks)

    def winner_for(self, seat: int | None) -> int | None:
        """For a protocol that names only one: this seat if it won, or else the first that did."""
        return seat if seat in self.winners else min(self.winners, default=None)

    @property
    def winners(self) -> tuple[int, ...]:
        return tuple(seat for seat, result in enumerate(self.results) if result == "win")

    def noting(self, note: str) -> "Outcome":
        return replace(self, note=storable(str(note), _MAX_NOTE))

    @property
    def status(self) -> Status:
        return "aborted" if self.reason in _ABORTS else "finished"
