"""Paper soccer. The starter attacks the goal at negative x."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from gameserver import Action, Drawing, Game, IllegalMove, Options, Turn, action
from gameserver.games.drawings.paper_soccer import BEARINGS, draw_pitch

Point = tuple[int, int]

# Clockwise from +y.
DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


class Pitch(Options):
    width: int = Field(default=10, ge=4, le=100, multiple_of=2)
    height: int = Field(default=8, ge=4, le=100, multiple_of=2)
    goal: int = Field(default=2, ge=2, multiple_of=2)

    @model_validator(mode="after")
    def _goal_fits(self) -> Self:
        if self.goal >= self.height:
            raise ValueError("the goal must be narrower than the pitch's height")
        return self

    def is_net(self, point: Point) -> bool:
        return abs(point[0]) > self.width // 2

    def is_border(self, point: Point) -> bool:
        """Posts are, and the mouth of a goal between them is not."""
        x, y = abs(point[0]), abs(point[1])
        return y == self.height // 2 or (x == self.width // 2 and y >= self.goal // 2)

    def obstacle(self, start: Point, end: Point) -> str | None:
        """Why no ball can ever take this step."""
        # Twice the step's midpoint, which puts it on the same scale as the pitch's measures.
        x, y = abs(start[0] + end[0]), abs(start[1] + end[1])
        side = self.goal if x > self.width else self.height
        if y > side:
            return "It leaves the pitch."
        if y == side or (x == self.width and y > self.goal):
            return "It runs along the border."
        return None


class PaperSoccer(Game):
    """Draw the ball's path from point to point, bouncing off used points, into the far net."""

    name = "paper_soccer"
    seats = ("starter", "follower")
    how_to_play = """
        Move the ball one point at a time, into the net of your own colour. No line may be drawn
        twice. On a point that was visited, or on the border, the ball bounces and you move again.
        If you get stuck, you lose.

        Click next to the ball, or press Q W E, A D and Z X C, the number pad or the arrows.
    """

    options: Pitch = Pitch()
    ball: Point = (0, 0)
    path: list[tuple[int, int, int]] = []
    """Each step so far: the seat that took it, and the point where it ended."""
    used: dict[str, int] = {}
    """For each visited point, as "x,y", a bit for each direction whose edge is drawn."""

    @action(checks_first=True)
    def step(self, turn: Turn, direction: Annotated[int, Field(ge=0, le=7)]) -> None:
        """Move the ball to a neighbour: 0 is +y, 1 is (+1, +1), and on clockwise."""
        if obstacle := self._obstacle(direction):
            raise IllegalMove(obstacle)
        start, end = self.ball, self._neighbour(direction)
        bounces = _key(end) in self.used or self.options.is_border(end)
        self._draw_edge(start, direction)
        self._draw_edge(end, (direction + 4) % 8)
        self.ball = end
        self.path.append((turn.seat, *end))

        if self.options.is_net(end):
            scorer = 0 if end[0] < 0 else 1
            turn.award(scorer, "goal" if scorer == turn.seat else "own goal")
        elif bounces and all(map(self._obstacle, range(8))):
            turn.award(1 - turn.seat, "dead end")
        elif bounces:
            turn.keep()

    def legal_actions(self, seat: int) -> Iterator[Action]:
        return (Action("step", {"direction": d}) for d in range(8) if not self._obstacle(d))

    def drawing(self, seat: int | None) -> Drawing:
        steps = () if seat is None else self.legal_actions(seat)
        offers = {self._neighbour(step.args["direction"]): step for step in steps}
        return draw_pitch(self.path, offers, seat, **self.dimensions())

    def move_text(self, seat: int, action: Action) -> str:
        return BEARINGS[int(action.args["direction"])]

    def dimensions(self) -> dict[str, int]:
        return self.options.model_dump()

    def _neighbour(self, direction: int) -> Point:
        dx, dy = DIRECTIONS[direction]
        return self.ball[0] + dx, self.ball[1] + dy

    def _obstacle(self, direction: int) -> str | None:
        if self.used.get(_key(self.ball), 0) >> direction & 1:
            return "That edge has been used."
        return self.options.obstacle(self.ball, self._neighbour(direction))

    def _draw_edge(self, point: Point, direction: int) -> None:
        key = _key(point)
        self.used[key] = self.used.get(key, 0) | 1 << direction


def _key(point: Point) -> str:
    return f"{point[0]},{point[1]}"
