"""Just enough paper soccer to play a client on the usual pitch, and to judge its turns."""

from collections.abc import Sequence
from random import Random

Point = tuple[int, int]

MEASURES = {"width": 10, "height": 8, "goal": 2}
STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


class Pitch:
    def __init__(self, directions: Sequence[int]) -> None:
        self.ball = (0, 0)
        self._steps = dict(zip(directions, STEPS, strict=True))
        self._visited = {self.ball}
        self._edges: set[frozenset[Point]] = set()

    @property
    def is_over(self) -> bool:
        return abs(self.ball[0]) > 5 or not self._free()

    def why_illegal(self, turn: Sequence[int]) -> str | None:
        """Plays the turn, as far as it is legal."""
        goes_on = True
        for number, direction in enumerate(turn, 1):
            if not goes_on:
                return f"step {number} comes after the turn has ended"
            if direction not in self._free():
                return f"step {number} is along no free edge from {self.ball}"
            goes_on = self._step(direction)
        return f"it stops at {self.ball}, from where it must go on" if goes_on else None

    def play_at_random(self, random: Random) -> tuple[int, ...]:
        turn = [random.choice(self._free())]
        while self._step(turn[-1]):
            turn.append(random.choice(self._free()))
        return tuple(turn)

    def _step(self, direction: int) -> bool:
        """Says whether the turn goes on."""
        x, y = end = self._end(direction)
        bounces = end in self._visited or abs(y) == 4 or (abs(x) == 5 and y != 0)
        self._edges.add(frozenset((self.ball, end)))
        self._visited.add(end)
        self.ball = end
        return bounces and not self.is_over

    def _free(self) -> list[int]:
        return [direction for direction in self._steps if self._is_free(self._end(direction))]

    def _is_free(self, end: Point) -> bool:
        x, y = abs(self.ball[0] + end[0]) / 2, abs(self.ball[1] + end[1]) / 2  # the edge's middle
        is_inside = (x < 5 and y < 4) or y < 1
        return is_inside and frozenset((self.ball, end)) not in self._edges

    def _end(self, direction: int) -> Point:
        dx, dy = self._steps[direction]
        return self.ball[0] + dx, self.ball[1] + dy
