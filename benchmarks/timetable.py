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
        self.turns = 0
        self.slips = array("d")
        """For each move of the last run, how long the generator itself held it up."""
        self._target, self._game = target, scripted_game(moves)
        self._matches: list[_Match] = []
        engine.start()

    def seat(self, count: int) -> None:
        """Have at least this many matches, with their games at all stages, as a server's are."""
        seated = len(self._matches)
        for table in range(seated, count):
            script = Script(self.engine, self._target.address, self._game, pause=0)
            self._matches.append(_Match(self, script))
            self._target.seat(script, table)
            self.engine.poll()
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
        """Wait until every match waits, for as long as the games go on."""

        def is_at_rest() -> bool:
            return not self.engine.awaited and all(match.is_at_rest for match in self._matches)

        def has_gone_on(turns: int) -> bool:
            return self.turns > turns or is_at_rest()

        while not is_at_rest():
            self.engine.wait_until(partial(has_gone_on, self.turns), "Playing up to a pause")


class _Match:
    def __init__(self, timetable: Timetable, script: Script) -> None:
        self._timetable, self._script = timetable, script
        self._waiting: Player[Any] | None = None
        self._hurried: float = 0
        self._scheduled, self._due = 0, 0.0
        script.pace = self._on_turn

    @property
    def is_at_rest(self) -> bool:
        return self._waiting is not None and self._script.seated >= 2

    def hurry(self, moves: float) -> None:
        self._hurried = moves
        self._wake()

    def schedule(self, first_due: float, moves: int) -> None:
        self._due, self._scheduled = first_due, moves
        self._wake()

    def _on_turn(self, player: Player[Any]) -> None:
        self._timetable.turns += 1
        if self._hurried:
            self._hurried -= 1
            player.move()
        elif self._scheduled:
            due, timetable = self._due, self._timetable
            self._due, self._scheduled = due + timetable.pause, self._scheduled - 1
            timetable.engine.at(due, partial(self._move, player, due, max(due, now())))
        else:
            self._waiting = player

    def _wake(self) -> None:
        if player := self._waiting:
            self._waiting = None
            self._on_turn(player)

    def _move(self, player: Player[Any], due: float, possible: float) -> None:
        self._timetable.slips.append(now() - possible)
        player.move(due)
