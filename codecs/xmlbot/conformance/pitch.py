"""Just enough paper soccer to play a game and judge its turns. The goals are on the x axis."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

Point = tuple[int, int]
Numbering = tuple[int, ...]
"""The numbers of the eight directions, clockwise from +y."""

MEASURES = {"width": 10, "height": 8, "goal": 2}
STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


class Pitch:
    def __init__(
        self, directions: Sequence[int], width: int = 10, height: int = 8, goal: int = 2
    ) -> None:
        self.ball = (0, 0)
        self._end_line, self._side_line, self._post = width // 2, height // 2, goal // 2
        self._steps = dict(zip(directions, STEPS, strict=True))
        self._visited = {self.ball}
        self._edges: set[frozenset[Point]] = set()

    @property
    def is_over(self) -> bool:
        return abs(self.ball[0]) > self._end_line or not self._free()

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

    def play_at_random(self, random: Random, toward: int | None = None) -> tuple[int, ...]:
        """With `toward`, most steps go in that direction."""
        turn: list[int] = []
        while not turn or self._step(turn[-1]):
            free = self._free()
            turn.append(random.choice(free + [it for it in free if it == toward] * 30))
        return tuple(turn)

    def drawn(self) -> list[int]:
        """The directions in which a line leads from the ball already."""
        return [it for it in self._steps if frozenset((self.ball, self._end(it))) in self._edges]

    def _step(self, direction: int) -> bool:
        """Says whether the turn goes on."""
        x, y = end = self._end(direction)
        is_at_end = abs(x) == self._end_line and abs(y) >= self._post
        bounces = end in self._visited or abs(y) == self._side_line or is_at_end
        self._edges.add(frozenset((self.ball, end)))
        self._visited.add(end)
        self.ball = end
        return bounces and not self.is_over

    def _free(self) -> list[int]:
        return [direction for direction in self._steps if self._is_free(self._end(direction))]

    def _is_free(self, end: Point) -> bool:
        x, y = abs(self.ball[0] + end[0]) / 2, abs(self.ball[1] + end[1]) / 2  # the edge's middle
        is_inside = (x < self._end_line and y < self._side_line) or y < self._post
        return is_inside and frozenset((self.ball, end)) not in self._edges

    def _end(self, direction: int) -> Point:
        dx, dy = self._steps[direction]
        return self.ball[0] + dx, self.ball[1] + dy


def usual_numberings() -> Iterator[Numbering]:
    """Round the compass, straight steps before diagonal ones, or row by row as on a keypad."""
    starts = 0, 2, 7, 1, 4, 6, 3, 5  # of two that mirror each other, the likelier comes first
    rounds = [[(start + way * n) % 8 for n in range(8)] for way in (1, -1) for start in starts]
    straight = [order[::2] for order in rounds if order[0] % 2 == 0]
    diagonal = [order[::2] for order in rounds if order[0] % 2 == 1]
    grids = [
        sorted(range(8), key=lambda n: (down * STEPS[n][axis], across * STEPS[n][1 - axis]))
        for axis, down, across in product((1, 0), (1, -1), (1, -1))
    ]
    in_halves = [first + second for first, second in product(straight, diagonal)]
    for order, lowest in product(rounds + grids + in_halves, (0, 1)):
        yield tuple(lowest + order.index(n) for n in range(8))
    for order, lowest in product(grids, (0, 1)):  # the middle key has a number too
        yield tuple(lowest + order.index(n) + (order.index(n) > 3) for n in range(8))
