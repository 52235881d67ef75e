"""A rule's handle on its match: who plays, chance, who moves next, and the result."""

import math
from collections.abc import Sequence
from random import Random

from gameserver.framework.rules.outcome import Outcome, Reason


class Table:
    """What every rule is given. It is good for one call, and takes effect if that call returns."""

    outcome: Outcome | None = None
    next_seats: tuple[int, ...] | None = None
    used_chance = False

    def __init__(self, seat_count: int, playing: tuple[int, ...], seed: str, step: int) -> None:
        self.seat_count = seat_count
        self.playing = playing
        self._seed = seed
        self._step = step

    @property
    def random(self) -> Random:
        """The only source of chance that replays the same."""
        if not self.used_chance:
            self.used_chance = True
            # A generator for each step leaves no state to snapshot, and none to infer.
            self._random = Random(f"{self._seed}/{self._step}")
        return self._random

    def pass_to(self, seat: int, *others: int) -> None:
        """Say who moves next. Several seats move at the same time, once each."""
        self.next_seats = tuple(sorted({self._checked(each) for each in (seat, *others)}))

    def eliminate(self, seat: int) -> None:
        """Take a seat out of play. The last one left wins."""
        self._checked(seat)
        self.playing = tuple(other for other in self.playing if other != seat)

    def award(self, seat: int, note: str = "") -> None:
        """End the match with this seat as the winner."""
        self._end(Reason.WIN, self._checked(seat), note)

    def draw(self, note: str = "") -> None:
        self._end(Reason.DRAW, None, note)

    def finish(self, scores: Sequence[float], note: str = "") -> None:
        """End the match with a score for each seat. The highest wins, and a tie is a draw."""
        if len(scores) != self.seat_count or not all(map(math.isfinite, scores)):
            raise ValueError(f"finish() needs {self.seat_count} finite scores, not {scores!r}")
        best = max(scores)
        winner = scores.index(best) if scores.count(best) == 1 else None
        self._end(Reason.SCORE, winner, note, tuple(scores))

    def _end(
        self, reason: Reason, winner: int | None, note: str, scores: tuple[float, ...] | None = None
    ) -> None:
        self.outcome = Outcome(reason, winner, scores).noting(note)

    def _checked(self, seat: int) -> int:
        if not isinstance(seat, int) or not 0 <= seat < self.seat_count:
            raise ValueError(f"{seat!r} is not a seat: they are 0 to {self.seat_count - 1}")
        return int(seat)


class Turn(Table):
    """The table as one seat has it: the one that acts, joins or leaves."""

    seat: int
    is_kept = False

    def keep(self) -> None:
        """The same seat acts again, as part of the same turn."""
        self.is_kept = True

    def win(self, note: str = "") -> None:
        self.award(self.seat, note)

    def lose(self) -> None:
        self.eliminate(self.seat)
