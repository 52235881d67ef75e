"""Elo with its interval, and the sequential probability ratio test.

Games from one opening or deal are not independent, so each such set is one sample. For two bots
that is the pentanomial model of fishtest and fastchess.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, Self

from pydantic import Field, model_validator

from gameserver.framework.settings import Settings

_Z = NormalDist().inv_cdf(0.975)
_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)
_UNSEEN = 1e-3
"""Stands for a count of 0, since no result of a pair is impossible."""
_BISECTIONS = 36
_FEW_SETS = 10

Hypothesis = Literal["H0", "H1"]


@dataclass(frozen=True)
class Elo:
    """With the ends of its 95% interval. Any of them may be infinite."""

    value: float
    low: float
    high: float


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def estimate(sets: Mapping[tuple[int, int], int]) -> Elo:
    """From how many sets gave each pair of the points won and the points at stake."""
    at_stake = sum(most * count for (_, most), count in sets.items())
    score = sum(won * count for (won, _), count in sets.items()) / at_stake
    spread = sum((won - score * most) ** 2 * count for (won, most), count in sets.items())
    centre, radius = score, _Z * math.sqrt(spread) / at_stake
    if sum(sets.values()) < _FEW_SETS or spread < 1e-9:  # their spread says little: use Wilson's
        ratio = _Z**2 / sum(sets.values())
        centre = (score + ratio / 2) / (1 + ratio)
        radius = math.sqrt(ratio * score * (1 - score) + ratio**2 / 4) / (1 + ratio)
    return Elo(*(elo_of(round(each, 12)) for each in (score, centre - radius, centre + radius)))


class Sprt(Settings):
    """Is the first bot `elo0` stronger than the second (H0), or `elo1` (H1)?"""

    elo0: float = Field(default=0, ge=-1000, le=1000, strict=True)
    elo1: float = Field(default=10, ge=-1000, le=1000, strict=True)
    alpha: float = Field(default=0.05, gt=0, lt=0.5, strict=True)
    beta: float = Field(default=0.05, gt=0, lt=0.5, strict=True)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError("elo0 must be less than elo1")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def ratio(self, pairs: Sequence[int]) -> float:
        """The log-likelihood ratio, from the counts of pairs that gave 0, ½, 1, 1½ and 2 points."""
        counts = [count or _UNSEEN for count in pairs]
        return _misfit(counts, score_of(self.elo0)) - _misfit(counts, score_of(self.elo1))

    def accepts(self, ratio: float) -> Hypothesis | None:
        low, high = self.bounds
        return "H1" if ratio >= high else "H0" if ratio <= low else None


def _misfit(counts: Sequence[float], mean: float) -> float:
    """The log-likelihood that is lost by holding the distribution of pairs to this mean.

    The likeliest such distribution is the observed one, with each share divided by
    1 + t (score - mean). Here t is the Lagrange multiplier, which bisection finds.
    """
    terms = [(count, score - mean) for count, score in zip(counts, _PAIR_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(_BISECTIONS):
        t = (low + high) / 2
        slope = sum([count * gap / (1 + t * gap) for count, gap in terms])
        low, high = (t, high) if slope > 0 else (low, t)
    return sum(count * math.log1p(t * gap) for count, gap in terms)
