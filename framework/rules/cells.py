"""The searches of a grid's cells that most games make after every move."""

import operator
from typing import Any, Final

AXES: Final = [(1, 0), (0, 1), (1, 1), (1, -1)]


def index(width: int, height: int, point: Any) -> int:
    column, row = point
    x, y = _whole(column), _whole(row)
    if not (0 <= x < width and 0 <= y < height):
        raise IndexError(f"({x}, {y}) is off the {width} by {height} grid")
    return y * width + x


def has_gap(cells: list[Any]) -> bool:
    return any(cell is None for cell in cells)


def longest_line(cells: list[Any], width: int, height: int, point: Any) -> int:
    at = index(width, height, point)
    value, x, y = cells[at], at % width, at // width
    if value is None:
        return 0
    longest = 0
    for dx, dy in AXES:
        length = 1
        a, b = x + dx, y + dy
        while a < width and 0 <= b < height and cells[b * width + a] == value:
            length, a, b = length + 1, a + dx, b + dy
        a, b = x - dx, y - dy
        while a >= 0 and 0 <= b < height and cells[b * width + a] == value:
            length, a, b = length + 1, a - dx, b - dy
        longest = max(longest, length)
    return longest


def _whole(number: Any) -> int:
    return number if isinstance(number, int) else operator.index(number)
