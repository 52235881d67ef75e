"""A real-time game: the server moves everyone on each tick, and players steer with keys."""

from collections import Counter
from typing import Literal

from gameserver import (
    Action,
    Circle,
    Drawing,
    Game,
    Grid,
    IllegalMove,
    Rect,
    Table,
    Text,
    Turn,
    action,
    player_name,
)

Heading = Literal["up", "down", "left", "right"]
STEPS = {"left": (-1, 0), "up": (0, -1), "down": (0, 1), "right": (1, 0)}
ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
SIZE = 31
STARTS = [((3, 15), "right"), ((27, 15), "left"), ((15, 3), "down"), ((15, 27), "up")]


class LightCycles(Game):
    """Every rider leaves a wall behind. Steer with the arrow keys, and be the last to crash."""

    name = "light_cycles"
    seats = range(2, 5)
    pace = "realtime"
    tick_time = 0.15
    has_waiting_view = True  # So that the field is on show during the countdown.

    walls: Grid = Grid.empty(SIZE, SIZE)
    riders: list[tuple[int, int]] = []
    headings: list[Heading] = []

    def setup(self, table: Table) -> None:
        for seat, (point, heading) in enumerate(STARTS[: table.seat_count]):
            self.riders.append(point)
            self.headings.append(heading)
            self.walls[point] = seat

    @action(checks_first=True)
    def steer(self, turn: Turn, heading: Heading) -> None:
        point = self.ahead(turn.seat, heading)
        if point in self.walls and self.walls[point] == turn.seat:
            raise IllegalMove("Your own wall is there.")
        self.headings[turn.seat] = heading

    def on_tick(self, table: Table) -> None:
        targets = {seat: self.ahead(seat, self.headings[seat]) for seat in table.playing}
        arrivals = Counter(targets.values())
        for seat, point in targets.items():
            if point in self.walls and self.walls[point] is None and arrivals[point] == 1:
                self.riders[seat] = point
                self.walls[point] = seat
            else:
                table.eliminate(seat)
        if not table.playing:
            table.draw("The last riders crashed together.")

    def ahead(self, seat: int, heading: Heading) -> tuple[int, int]:
        (x, y), (dx, dy) = self.riders[seat], STEPS[heading]
        return x + dx, y + dy

    def drawing(self, seat: int | None) -> Drawing:
        shapes = [Rect(0, 0, SIZE, SIZE, fill="board")]
        for cell, owner in enumerate(self.walls.cells):
            if owner is not None:
                shapes.append(Rect(cell % SIZE, cell // SIZE, 1, 1, fill=owner))
        if not self.riders:  # Before `setup`, it is not known who starts where.
            for (x, y), heading in STARTS:
                shapes.append(Text(x + 0.5, y + 0.5, ARROWS[heading], 3, fill="muted"))
            return Drawing(SIZE, SIZE, shapes)
        for rider, (x, y) in enumerate(self.riders):
            (start_x, start_y), _ = STARTS[rider]
            name = "You" if rider == seat else player_name(rider)
            shapes.append(Text(start_x + 0.5, start_y - 1, name, 1.4, max_width=6.5))
            shapes.append(Circle(x + 0.5, y + 0.5, 0.4, fill="ink" if rider == seat else "paper"))
        keys = {f"Arrow{each.title()}": Action("steer", {"heading": each}) for each in STEPS}
        return Drawing(SIZE, SIZE, shapes, keys=keys)
