"""The built-in bot's choice of a move, from what its seat is shown and the time that it has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Opening
from gameserver.framework.rules.referee import Referee
from gameserver.framework.values import JsonObject
from gameserver.tools.bots.asking import search_asking
from gameserver.tools.bots.search import search

_MOVES_TO_GO = 25


@dataclass(frozen=True)
class Level:
    playouts: int
    seconds: float


LEVELS = {"easy": Level(15, 0.5), "normal": Level(2000, 1), "hard": Level(50_000, 4)}


def referee_for(
    rules: Rules,
    options: JsonObject,
    view: JsonObject,
    seats: int,
    playing: Sequence[int],
    on_turn: Sequence[int],
) -> Referee:
    """With no secrets, the view is the whole state."""
    here = Opening(options, view, "", seats, tuple(playing), tuple(on_turn), False)
    return Referee.replay(rules, here)


class Thinker:
    def __init__(self, level: Level, random: Random) -> None:
        self._level, self.random = level, random
        self._steps = 0  # so far in this turn

    def choose(
        self, referee: Referee, seat: int, time_left: float | None, bank: float | None = None
    ) -> Action:
        """A turn may have many steps, so each takes only a share of the time that is left."""
        if referee.rules.waits:
            if (best := self.answer(referee, seat, time_left, bank)) is None:
                raise ValueError("the seat has no legal action")
            return best
        level, left = self._level, math.inf if time_left is None else time_left
        limit = left * (0.25 if self._steps else 0.75)
        seconds = self._share(bank) / (1 + self._steps)
        action = search(referee, seat, self.random, level.playouts, seconds, limit)
        goes_on = not referee.copy().play(seat, [action]).ends_turn
        self._steps = self._steps + 1 if goes_on else 0
        return action

    def answer(
        self, referee: Referee, seat: int, time_left: float | None, bank: float | None = None
    ) -> Action | None:
        """None if the rules take nothing that it tries. More questions may follow on one clock."""
        seconds = min(self._share(bank), math.inf if time_left is None else time_left * 0.25)
        return search_asking(referee, seat, self.random, self._level.playouts, seconds)

    def _share(self, bank: float | None) -> float:
        return min(self._level.seconds, (bank or math.inf) / _MOVES_TO_GO)
