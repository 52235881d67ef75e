"""Who plays whom, in which seats and from which deal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

from gameserver.tools.contests.bots import Bot
from gameserver.tools.contests.terms import Terms

Key = tuple[str, ...]


@dataclass(frozen=True)
class Pairing:
    number: int
    """It counts each group's games from 1, and goes on through the Swiss rounds."""
    bots: tuple[Bot, ...]
    """In seat order."""
    deal: int
    """Games with the same number have the same opening and the same chance."""
    round: int
    game: int | None = None
    """Its number within a Swiss round that has several games."""

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.bots]

    @property
    def room_name(self) -> str:
        return f"Round {self.round}" + (f".{self.game}" if self.game else "")

    @property
    def key(self) -> Key:
        """How the journal knows it: by its room's name and its players'."""
        return self.room_name, *self.names

    def __str__(self) -> str:
        return f"{self.room_name}, {' vs. '.join(self.names)}"


def all_groups(terms: Terms) -> Iterable[Sequence[Bot]]:
    """Every group that can fill a match's seats, or in a gauntlet those that have its bot."""
    runner = [bot for bot in terms.bots if bot.name == terms.file.gauntlet]
    others = sorted((bot for bot in terms.bots if bot not in runner), key=lambda bot: bot.name)
    return ([*runner, *group] for group in combinations(others, terms.players - len(runner)))


def meetings(
    terms: Terms, groups: Iterable[Sequence[Bot]], stage: int = 0, before: Sequence[Pairing] = ()
) -> list[Pairing]:
    """A deal is repeated until each bot has had each seat. A `stage` is a Swiss round, from 0.

    Seats and deals do not depend on the order or number of bots, so more can be entered later.
    """
    games, seats = terms.games_per_group, terms.players
    sorted_groups = [sorted(group, key=lambda bot: bot.name) for group in groups]
    deals_per_stage, pairings = -(-games // seats), []
    for game in range(games):
        deal, shift = stage * deals_per_stage + game // seats, game % seats
        if not shift:
            orders = [_seating(terms, group, deal) for group in sorted_groups]
        if not shift and game == games - 1 and before:  # this deal is not played from both sides
            starts = _starts(before)
            orders = [sorted(order, key=lambda bot: starts[bot.name]) for order in orders]
        number = stage * games + game + 1
        place = (stage + 1, game + 1 if games > 1 else None) if terms.is_swiss else (number, None)
        pairings += [Pairing(number, (*it[shift:], *it[:shift]), deal, *place) for it in orders]
    return pairings


def _starts(pairings: Sequence[Pairing]) -> defaultdict[str, tuple[int, int]]:
    """How much more often each bot moved first than second, and whether it did so last time."""
    starts = defaultdict[str, tuple[int, int]](lambda: (0, 0))
    for pairing in pairings:
        for name, sign in zip(pairing.names, (1, -1), strict=True):
            starts[name] = starts[name][0] + sign, sign
    return starts


def _seating(terms: Terms, group: list[Bot], deal: int) -> list[Bot]:
    """By lot, so that no end of the alphabet is favoured, and neighbours change with the deal."""
    lot = "/".join([str(terms.file.seed), *(bot.name for bot in group)])
    if len(group) == 2:
        return group if Random(lot).random() < 0.5 else group[::-1]
    return Random(f"{lot}/{deal}").sample(group, len(group))
