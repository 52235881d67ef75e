"""Where a tournament stands: the results that count, and the games that are due. It has no I/O."""

import math
from collections import deque
from collections.abc import Callable
from random import Random

from gameserver.tools.contests.schedule import Key, Pairing, all_groups, meetings
from gameserver.tools.contests.standings import Result, Standings
from gameserver.tools.contests.statistics import Hypothesis
from gameserver.tools.contests.swiss import swiss_groups
from gameserver.tools.contests.terms import Terms


class Scoreboard:
    """The same results give the same state, in any order and over any number of runs."""

    def __init__(self, terms: Terms, earlier: Callable[[Pairing], Result | None]) -> None:
        """`earlier` gives the result of a game that was played in an earlier run."""
        self.total = terms.total_games
        self.standings = Standings(terms)
        self.accepted: Hypothesis | None = None
        self._terms, self._earlier = terms, earlier
        self._pairings: list[Pairing] = []
        self._due: deque[Pairing] = deque()
        self._counted: dict[Key, Result] = {}
        self._held: dict[Key, Result] = {}
        self._pairs, self._ratio, self._stage = [0] * 5, 0.0, 0
        if not terms.file.swiss_rounds:
            self._schedule(meetings(terms, all_groups(terms)))
        self._move_on()

    @property
    def played(self) -> int:
        return len(self._counted)

    @property
    def missing(self) -> int:
        return 0 if self.accepted else self.total - self.played

    def results(self) -> list[Result]:
        """In the order of the schedule."""
        return [result for each in self._pairings if (result := self._counted.get(each.key))]

    def take(self, can_start: Callable[[Pairing], bool]) -> Pairing | None:
        """The next game to play, if there is one for now."""
        index = next((i for i, each in enumerate(self._due) if can_start(each)), None)
        if index is None or self.accepted:
            return None
        pairing = self._due[index]
        del self._due[index]
        return pairing

    def add(self, result: Result) -> None:
        self._held[result.pairing.key] = result
        self._move_on()

    def give_up(self) -> None:
        """A game was aborted. A test cannot go on without it."""
        if self._terms.file.sprt:
            self._due.clear()

    def summary(self) -> list[str]:
        """What the results say of two bots."""
        bots, sprt = self._terms.bots, self._terms.file.sprt
        if len(bots) != 2 or (elo := self.standings.elo(bots[0].name)) is None:
            return []
        value, low, high = map(_signed, (elo.value, elo.low, elo.high))
        lines = [f"{bots[0].name} is {value} Elo against {bots[1].name} (95%: {low} to {high})."]
        if sprt is not None:
            verdict = {
                "H1": f"H1 is accepted: the difference is nearer {sprt.elo1:g} than {sprt.elo0:g}.",
                "H0": f"H0 is accepted: the difference is nearer {sprt.elo0:g} than {sprt.elo1:g}.",
                None: "It is undecided.",
            }[self.accepted]
            bounds = "{:.2f} and {:.2f}".format(*sprt.bounds)
            ratio = f"the log-likelihood ratio is {self._ratio:.2f}, with bounds of {bounds}"
            lines.append(f"SPRT: {ratio}, from the pairs {self._pairs}. {verdict}")
        return lines

    def _schedule(self, pairings: list[Pairing]) -> None:
        self._pairings += pairings
        for pairing in pairings:
            if (result := self._earlier(pairing)) is None:
                self._due.append(pairing)
            else:
                self._held[pairing.key] = result

    def _move_on(self) -> None:
        if self._terms.file.sprt:
            self._test_pairs()
            return
        while True:
            while self._held:
                self._count(self._held.popitem()[1])
            is_stage_over = self.played == len(self._pairings)
            if not is_stage_over or self._stage >= (self._terms.file.swiss_rounds or 0):
                return
            self._pair_swiss_round()

    def _count(self, result: Result) -> None:
        self._counted[result.pairing.key] = result
        self.standings.add(result)

    def _test_pairs(self) -> None:
        """In the order of the schedule, or short games would count sooner than long ones."""
        sprt, tested = self._terms.file.sprt, self._terms.bots[0].name
        while (
            sprt and not self.accepted and (pair := self._pairings[self.played : self.played + 2])
        ):
            if not all(each.key in self._held for each in pair):
                return
            lead = 0
            for result in (self._held.pop(each.key) for each in pair):
                seat = result.pairing.names.index(tested)
                lead += result.halves(seat, 1 - seat) - result.halves(1 - seat, seat)
                self._count(result)
            self._pairs[2 + lead // 2] += 1
            self._ratio = sprt.ratio(self._pairs)
            self.accepted = sprt.accepts(self._ratio)

    def _pair_swiss_round(self) -> None:
        terms, standings = self._terms, self.standings
        bots, merits = {bot.name: bot for bot in terms.bots}, standings.merits()
        by_lot = Random(f"{terms.file.seed}/{self._stage}").sample(sorted(bots), len(bots))
        ranked = sorted(by_lot, key=merits.__getitem__, reverse=True)
        games = {name: standings.played(name) for name in bots}
        groups = swiss_groups(ranked, terms.players, standings.have_met, games)
        self._schedule(meetings(terms, ([bots[n] for n in group] for group in groups), self._stage))
        self._stage += 1


def _signed(elo: float) -> str:
    return f"{elo:+.1f}" if math.isfinite(elo) else "+∞" if elo > 0 else "-∞"
