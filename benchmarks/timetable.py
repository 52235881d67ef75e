"""Open-loop load: each move is due at a time that does not depend on the server's answers."""

import math
from array import array
from functools import partial
from random import random, randrange
from typing import Any

from benchmarks.contenders import WAVE, SeatTable, Target
from gameserver.tools.load.engine import Engine, now
from gameserver.tools.load.turns import Player, Script, scripted_game


class Timetable:
    """Matches that each move once in every `pause`. Between two runs they wait."""

    def __init__(self, engine: Engine, target: Target[SeatTable], moves: int, pause: float) -> None:
        self.engine, self.pause = engine, pause
        self.slips = array("d")
        """For each move of the last run, how long the generator itself held it up."""
        self._target, self._game = target, scripted_game(moves)
        self._matches: list[_Match] = []
        engine.start()

    def seat(self, count: int) -> None:
        """Have at least this many matches, with their games at all stages, as a server's are."""
        seated = len(self._matches)
        for table in range(seated, count):
            self._matches.append(match := _Match(self))
            script = Script(self.engine, self._target.address, self._game, 0, pace=match.on_turn)
            self._target.seat(script, table)
            if (table + 1) % WAVE == 0:
                self.rest()
        self.rest()
        if not seated:  # in a closed loop, so that a JIT compiler has seen many moves
            for match in self._matches:
                match.hurry(math.inf)
            self.engine.measure(self._target.warm_up)
        for match in self._matches[seated:]:
            match.hurry(randrange(len(self._game)))
        self.rest()

    def run(self, count: int, seconds: float) -> int:
        """Set this many matches going, and give the number of moves that they will make."""
        began, moves = now(), max(1, round(seconds / self.pause))
        self.slips = array("d")
        for match in self._matches[:count]:
            match.schedule(began + random() * self.pause, moves)
        return count * moves

    def rest(self) -> None:
        self.engine.wait_until(self._is_at_rest, "Playing up to a pause")

    def _is_at_rest(self) -> bool:
        return not self.engine.awaited and all(match.waiting for match in self._matches)


class _Match:
    def __init__(self, timetable: Timetable) -> None:
        self.waiting: Player[Any] | None = None
        self._timetable = timetable
        self._hurried: float = 0
        self._scheduled, self._due = 0, 0.0

    def hurry(self, moves: float) -> None:
        self._hurried = moves
        self._wake()

    def schedule(self, first_due: float, moves: int) -> None:
        self._due, self._scheduled = first_due, moves
        self._wake()

    def on_turn(self, player: Player[Any]) -> None:
        if self._hurried:
            self._hurried -= 1
            player.move()
        elif self._scheduled:
            due, timetable = self._due, self._timetable
            self._due, self._scheduled = due + timetable.pause, self._scheduled - 1
            timetable.engine.at(due, partial(self._move, player, due, max(due, now())))
        else:
            self.waiting = player

    def _wake(self) -> None:
        if player := self.waiting:
            self.waiting = None
            self.on_turn(player)

    def _move(self, player: Player[Any], due: float, possible: float) -> None:
        self._timetable.slips.append(now() - possible)
        player.move(due)
