"""Where a tournament stands: the results that count, and the games that are due. It has no I/O."""

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from random import Random

from gameserver.tools.contests.schedule import Key, Pairing, all_groups, meetings
from gameserver.tools.contests.standings import Result, Standings
from gameserver.tools.contests.statistics import Hypothesis
from gameserver.tools.contests.swiss import Group, swiss_groups
from gameserver.tools.contests.terms import Terms


class Scoreboard:
    """The same results give the same state, in any order and over any number of runs."""

    def __init__(
        self,
        terms: Terms,
        earlier: Callable[[Pairing], Result | None],
        swiss_rounds: Sequence[list[Group]] = (),
        seed_of: Callable[[Pairing], str | None] = lambda _: None,
    ) -> None:
        """`earlier` gives the result of a game of an earlier run, which paired `swiss_rounds`."""
        self.standings = Standings(terms)
        self.accepted: Hypothesis | None = None
        self.swiss_rounds: list[list[Group]] = []
        self._terms, self._earlier, self._seed_of = terms, earlier, seed_of
        self._pairings: list[Pairing] = []
        self._due: deque[Pairing] = deque()
        self._seeds_due = Counter[str | None]()
        self._counted: dict[Key, Result] = {}
        self._held: dict[Key, Result] = {}
        self._pairs, self._ratio = [0] * 5, 0.0
        if terms.is_swiss:
            for groups in swiss_rounds[: terms.file.swiss_rounds]:
                self._add_swiss_round(groups)
        else:
            self._schedule(meetings(terms, all_groups(terms)))
        self._move_on()

    @property
    def total(self) -> int:
        terms = self._terms
        rounds_left = (terms.file.swiss_rounds or 0) - len(self.swiss_rounds)
        groups_left = rounds_left * (len(terms.bots) // terms.players)
        return len(self._pairings) + groups_left * terms.games_per_group

    @property
    def played(self) -> int:
        return len(self._counted)

    @property
    def missing(self) -> int:
        return 0 if self.accepted else self.total - self.played

    def results(self) -> list[Result]:
        """In the order of the schedule."""
        return [result for each in self._pairings if (result := self._counted.get(each.key))]

    def swiss_rounds_begun(self) -> list[list[Group]]:
        return self.swiss_rounds[: max((each.pairing.round for each in self.results()), default=0)]

    def is_deal_due(self, seed: str) -> bool:
        """Whether a game with this seed has yet to be finished."""
        return not self.accepted and self._seeds_due[seed] > 0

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
        self._seeds_due[self._seed_of(result.pairing)] -= 1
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
        playing = {bot.name for bot in self._terms.bots}
        for pairing in pairings:
            if (result := self._earlier(pairing)) is not None:
                self._pairings.append(result.pairing)
                self._held[result.pairing.key] = result
            elif playing.issuperset(pairing.names):
                self._pairings.append(pairing)
                self._due.append(pairing)
                self._seeds_due[self._seed_of(pairing)] += 1

    def _move_on(self) -> None:
        if self._terms.file.sprt:
            self._test_pairs()
            return
        while True:
            while self._held:
                self._count(self._held.popitem()[1])
            is_stage_over = self.played == len(self._pairings)
            if not is_stage_over or len(self.swiss_rounds) >= (self._terms.file.swiss_rounds or 0):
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
        names, merits = sorted(bot.name for bot in terms.bots), standings.merits()
        by_lot = Random(f"{terms.file.seed}/{len(self.swiss_rounds)}").sample(names, len(names))
        ranked = sorted(by_lot, key=merits.__getitem__, reverse=True)
        games = {name: standings.played(name) for name in names}
        self._add_swiss_round(swiss_groups(ranked, terms.players, standings.have_met, games))

    def _add_swiss_round(self, groups: list[Group]) -> None:
        bots = {bot.name: bot for bot in self._terms.entered}
        meeting = ([bots[name] for name in group] for group in groups)
        self._schedule(meetings(self._terms, meeting, len(self.swiss_rounds), self._pairings))
        self.swiss_rounds.append(groups)


def _signed(elo: float) -> str:
    return f"{elo:+.1f}" if math.isfinite(elo) else "+∞" if elo > 0 else "-∞"
