"""Who plays whom, on which side and from which opening."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb
from random import Random

from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.settings import ConfigError
from gameserver.tools.contests.terms import Bot, Terms

MAX_GAMES = 100_000

_TRIES = 100

Opening = tuple[Action, ...]


@dataclass(frozen=True)
class Pairing:
    round: int
    bots: tuple[Bot, Bot]
    """In seat order."""
    opening: Opening

    @property
    def room_name(self) -> str:
        return f"Round {self.round}"

    @property
    def key(self) -> tuple[str, ...]:
        """How the journal knows it: by its room's name and its players'."""
        return self.room_name, *(bot.name for bot in self.bots)

    def __str__(self) -> str:
        return f"{self.room_name}, {self.bots[0].name} vs. {self.bots[1].name}"


def schedule(terms: Terms) -> list[Pairing]:
    """Every pair meets once a round. Each second round repeats an opening with the sides swapped.

    Sides and openings do not depend on the order or number of bots, so more can be entered later.
    """
    file, bots = terms.file, sorted(terms.bots, key=lambda bot: bot.name)
    count = file.games_per_pair * (len(bots) - 1 if file.gauntlet else comb(len(bots), 2))
    if count > MAX_GAMES:
        raise ConfigError(f"{terms.source}: that is {count:,} games, and {MAX_GAMES:,} is the most")
    pairs = [
        # By lot, so that an odd number of rounds favours no end of the alphabet.
        (a, b) if Random(f"{file.seed}/{a.name}/{b.name}").random() < 0.5 else (b, a)
        for a, b in combinations(bots, 2)
        if file.gauntlet in (None, a.name, b.name)
    ]
    openings = _openings(terms)
    pairings = []
    for number in range(1, file.games_per_pair + 1):
        if number % 2:
            opening = next(openings)
        pairings += [Pairing(number, (a, b) if number % 2 else (b, a), opening) for a, b in pairs]
    return pairings


def _openings(terms: Terms) -> Iterator[Opening]:
    """None comes twice until fresh ones have become hard to find."""
    random, seen = Random(terms.file.seed), set[str]()
    while not terms.file.opening_turns:
        yield ()
    while True:
        tries = filter(None, (_random_opening(terms, random) for _ in range(_TRIES)))
        if opening := next((each for each in tries if str(each) not in seen), None):
            seen.add(str(opening))
            yield opening
        elif seen:
            seen.clear()
        else:
            raise ConfigError(f"{terms.source}: opening_turns: the game is over by then")


def _random_opening(terms: Terms, random: Random) -> Opening | None:
    """None if the game ends in it."""
    where = f"{terms.source}: opening_turns"
    actions = []
    try:
        referee = Referee.start(terms.rules, terms.options, "", 2)
        while referee.position.turns < terms.file.opening_turns:
            seat = referee.position.on_turn[0]
            if not (legal := referee.legal_actions(seat)):
                raise ConfigError(f"{where}: {terms.rules.name} does not list its legal actions")
            actions.append(random.choice(legal))
            referee.play(seat, actions[-1:])
            if referee.position.used_chance:
                raise ConfigError(f"{where}: {terms.rules.name} uses chance, so it needs none")
            if referee.position.outcome is not None:
                return None
    except (IllegalMove, RuleError) as error:
        raise ConfigError(f"{where}: the rules failed: {error}") from None
    return tuple(actions)
