"""Standings, the cross-table and the list of games, all derived from the games' results."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from typing import Literal, Self

from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.tools.contests.folder import place_of
from gameserver.tools.contests.schedule import Pairing
from gameserver.tools.contests.statistics import Elo, elo_of, estimate
from gameserver.tools.contests.terms import Terms

Row = Sequence[object]

_COUNTS = "played", "wins", "draws", "losses"
_SCORES = "points", "tiebreak", "elo", "elo_low", "elo_high", "percent", "forfeits"


@dataclass(frozen=True)
class Result:
    pairing: Pairing
    outcome: Outcome
    match: str = ""
    absent: frozenset[int] = frozenset()
    """The seats whose bots never came."""
    forfeited: frozenset[int] = frozenset()

    @classmethod
    def void(cls, pairing: Pairing) -> Self:
        """All of its bots failed."""
        results: tuple[Literal["loss"], ...] = tuple("loss" for _ in pairing.bots)
        outcome = Outcome(Reason.ABANDONED, results=results)
        return cls(pairing, outcome, forfeited=frozenset(range(len(results))))

    @property
    def winners(self) -> list[str]:
        return [self.pairing.names[seat] for seat in self.outcome.winners]

    def halves(self, seat: int, other: int) -> int:
        """Two for finishing ahead of the other seat, and one for finishing level with it."""
        if seat in self.absent or set(self.outcome.results) == {"loss"}:
            return 0
        mine, theirs = self.outcome.ranks[seat], self.outcome.ranks[other]
        return 2 if other in self.absent or mine < theirs else int(mine == theirs)


class Standings:
    """The order in which results are added makes no difference."""

    def __init__(self, terms: Terms) -> None:
        self._is_swiss, self._withdrawn = terms.is_swiss, terms.file.withdrawn
        bots = terms.entered if terms.is_swiss else terms.bots  # in Swiss rounds, past games stand
        self._per_game = 2 * (terms.players - 1)  # the halves that make up a point
        self._results = {bot.name: Counter[str]() for bot in bots}
        self._taken = {bot.name: Counter[str]() for bot in bots}
        self._met = {bot.name: Counter[str]() for bot in bots}
        self._forfeits = Counter[str]()
        self._sets: dict[tuple[object, ...], tuple[int, int]] = {}
        self._samples: defaultdict[str, Counter[tuple[int, int]]] = defaultdict(Counter)

    def add(self, result: Result) -> None:
        names, halves = result.pairing.names, Counter[str]()
        for (seat, name), (other, rival) in permutations(enumerate(names), 2):
            self._taken[name][rival] += result.halves(seat, other)
            self._met[name][rival] += 1
            halves[name] += result.halves(seat, other)
        for seat, name in enumerate(names):
            self._results[name][result.outcome.results[seat]] += 1
            self._forfeits[name] += seat in result.forfeited
            key = name, result.pairing.deal, frozenset(names)
            won, most = before = self._sets.get(key, (0, 0))
            # A game in which nobody scores shows no bot to be weaker than another.
            gained = halves[name] if halves.total() else self._per_game // 2
            self._sets[key] = won + gained, most + self._per_game
            self._samples[name] += {self._sets[key]: 1, before: -1}

    def played(self, name: str) -> int:
        return self._results[name].total()

    def have_met(self, name: str, rival: str) -> bool:
        return rival in self._met[name]

    def elo(self, name: str) -> Elo | None:
        """Against the average of its opponents."""
        if not (games := self.played(name)):
            return None
        elo = estimate(self._samples[name])
        if math.isfinite(elo.value):
            return elo
        # It has won or lost every game. Count one draw more, to have a figure.
        return replace(elo, value=math.copysign(elo_of((games + 0.5) / (games + 1)), elo.value))

    def merits(self) -> dict[str, tuple[Fraction, Fraction]]:
        """Each bot's share of the points, which serves a gauntlet too, and its tie-break."""
        share = {name: self._points(name) / (self.played(name) or 1) for name in self._results}
        weights = self._met if self._is_swiss else self._taken
        merits = {}
        for name, own in share.items():
            total = sum(
                (weight * share[rival] for rival, weight in weights[name].items()), Fraction()
            )
            merits[name] = (
                own,
                total / ((weights[name].total() or 1) if self._is_swiss else self._per_game),
            )
        return merits

    def tables(self) -> tuple[list[Row], list[Row]]:
        """The standings, and the points that each row's bot took from each column's."""
        merits = self.merits()
        names = sorted(sorted(merits), key=merits.__getitem__, reverse=True)
        names.sort(key=self._withdrawn.__contains__)
        standings: list[Row] = [("rank", "name", *_COUNTS, *_SCORES)]
        crosstable: list[Row] = [("rank", "name", *names)]
        ranks: dict[object, int] = {}
        for place, name in enumerate(names, 1):
            rank = "" if name in self._withdrawn else ranks.setdefault(merits[name], place)
            counts = (self._results[name][kind] for kind in ("win", "draw", "loss"))
            scores = _tidy(self._points(name), 2), _tidy(merits[name][1], 3)
            elo = self.elo(name) or Elo(math.inf, math.inf, math.inf)
            strength = (_tidy(each, 1) for each in (elo.value, elo.low, elo.high))
            more = _tidy(100 * merits[name][0], 1), self._forfeits[name]
            standings.append((rank, name, self.played(name), *counts, *scores, *strength, *more))
            crosstable.append((rank, name, *(self._cell(name, rival) for rival in names)))
        return standings, crosstable

    def _points(self, name: str) -> Fraction:
        return Fraction(self._taken[name].total(), self._per_game)

    def _cell(self, name: str, rival: str) -> object:
        taken = self._taken[name][rival] / self._per_game
        return _tidy(taken, 2) if self.have_met(name, rival) else ""


def games_rows(results: Iterable[Result], seats: int) -> Iterator[Row]:
    more = (f"player_{number}" for number in range(3, seats + 1))
    yield "round", "first", "second", *more, "winner", "reason", "match", "folder"
    for each in results:
        pairing, ending = each.pairing, (" + ".join(each.winners), each.outcome.reason.value)
        yield pairing.round, *pairing.names, *ending, each.match, place_of(pairing)


def _tidy(number: float | Fraction, digits: int) -> object:
    """A spreadsheet has no infinity, so that is left empty."""
    if math.isinf(number):
        return ""
    rounded = round(float(number), digits)
    return int(rounded) if rounded.is_integer() else rounded
