"""A rectangular board whose cells are empty or hold a number, which is usually a seat."""

from collections.abc import Iterator
from typing import Self

from pydantic import BaseModel

Point = tuple[int, int]

_AXES = ((1, 0), (0, 1), (1, 1), (1, -1))


class Grid(BaseModel):
    """Index it as `grid[x, y]`: x is the column and y the row, from 0 at the top left."""

    width: int
    height: int
    cells: list[int | None]

    @classmethod
    def empty(cls, width: int, height: int) -> Self:
        return cls(width=width, height=height, cells=[None] * (width * height))

    def __contains__(self, point: Point) -> bool:
        return 0 <= point[0] < self.width and 0 <= point[1] < self.height

    def __getitem__(self, point: Point) -> int | None:
        return self.cells[self._index(point)]

    def __setitem__(self, point: Point, value: int | None) -> None:
        self.cells[self._index(point)] = value

    def is_full(self) -> bool:
        return None not in self.cells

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
        for dx, dy in _AXES:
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
        """The length of the longest of `lines`. Most games ask after every move, so it is quick."""
        cells, width, height = self.cells, self.width, self.height
        value = cells[self._index((x, y))]
        longest = 0
        for dx, dy in _AXES if value is not None else ():
            length = 1
            a, b = x + dx, y + dy
            while a < width and 0 <= b < height and cells[b * width + a] == value:
                length, a, b = length + 1, a + dx, b + dy
            a, b = x - dx, y - dy
            while a >= 0 and 0 <= b < height and cells[b * width + a] == value:
                length, a, b = length + 1, a - dx, b - dy
            if length > longest:
                longest = length
        return longest

    def _index(self, point: Point) -> int:
        x, y = point
        width = self.width
        if not (0 <= x < width and 0 <= y < self.height):
            raise IndexError(f"({x}, {y}) is off the {width} by {self.height} grid")
        return y * width + x
