"""Plays some matches at random, to measure what types do not say, such as a list's length."""

from dataclasses import dataclass, field
from random import Random

from gameserver.framework.rules import guard
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Options
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import Question
from gameserver.framework.values import Json
from gameserver.pettingzoo.episode import Episode
from gameserver.pettingzoo.numbering import Numbering

_MATCHES = 32
_STEPS = 1000
"""For one match. No match begins after so many steps in all."""


@dataclass
class Samples:
    views: list[Json] = field(default_factory=list)
    view_types: dict[type, None] = field(default_factory=dict)  # a set that keeps its order
    questions: list[Question] = field(default_factory=list)

    def add(self, referee: Referee) -> None:
        position = referee.position
        for seat in range(position.seat_count if referee.rules.has_secrets else 1):
            self.views.append(referee.view(seat))
            self.view_types[type(guard.run(referee.game.view, seat))] = None
        self.questions += filter(None, map(position.question_for, position.on_turn))


def sample(rules: Rules, options: Options, players: int, numbering: Numbering) -> Samples:
    """Always the same matches, so that every environment of a game has the same shape."""
    samples, random, steps = Samples(), Random(0), 0
    for match in range(_MATCHES):
        episode = Episode(Referee.start(rules, options, f"sample {match}", players), numbering)
        samples.add(episode.referee)
        end = steps + _STEPS
        while episode.seat is not None and steps < end:
            episode.take(episode.legal[int(random.random() * len(episode.legal))])
            samples.add(episode.referee)
            steps += 1
        if steps >= _STEPS:
            break
    return samples
