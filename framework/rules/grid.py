"""A rectangular board whose cells are empty or hold a number, which is usually a seat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import index
from typing import Self

from gameserver.framework.rules.cells import AXES, has_gap, longest_line, off_the_grid

Point = tuple[int, int]


@dataclass(slots=True)
class Grid:
    """Index it as `grid[x, y]`: x is the column and y the row, from 0 at the top left."""

    width: int
    height: int
    cells: list[int | None]

    def __post_init__(self) -> None:
        self.cells = list(self.cells)  # so that a grid made from another's cells is its own

    @classmethod
    def empty(cls, width: int, height: int) -> Self:
        return cls(width=width, height=height, cells=[None] * (width * height))

    def __deepcopy__(self, _memo: object) -> Self:
        return replace(self)

    def __contains__(self, point: Point) -> bool:
        return 0 <= point[0] < self.width and 0 <= point[1] < self.height

    def __getitem__(self, point: Point) -> int | None:
        x, y = point
        x, y = index(x), index(y)
        if 0 <= x < self.width and 0 <= y < self.height:
            return self.cells[y * self.width + x]
        raise off_the_grid(self.width, self.height, x, y)

    def __setitem__(self, point: Point, value: int | None) -> None:
        x, y = point
        x, y = index(x), index(y)
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise off_the_grid(self.width, self.height, x, y)
        self.cells[y * self.width + x] = value

    def is_full(self) -> bool:
        return not has_gap(self.cells)

    def free_points(self) -> Iterator[Point]:
        width = self.width
        return ((i % width, i // width) for i, cell in enumerate(self.cells) if cell is None)

    def lines(self, x: int, y: int) -> list[list[Point]]:
        """The unbroken runs of this cell's value along its row, column and two diagonals."""
        value = self[x, y]
        if value is None:
            return []
        cells, width, height = self.cells, self.width, self.height
        lines = []
        for dx, dy in AXES:
            line = [(x, y)]
            for step_x, step_y in ((-dx, -dy), (dx, dy)):
                line.reverse()
                a, b = x + step_x, y + step_y
                while 0 <= a < width and 0 <= b < height and cells[b * width + a] == value:
                    line.append((a, b))
                    a, b = a + step_x, b + step_y
            lines.append(line)
        return lines

    def longest_line(self, x: int, y: int) -> int:
        """The length of the longest of `lines`."""
        return longest_line(self.cells, self.width, self.height, x, y)
