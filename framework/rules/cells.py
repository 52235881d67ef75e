"""The searches of a grid's cells that most games make after every move."""

import operator
from typing import Any, Final

from mypy_extensions import i64

AXES: Final = [(1, 0), (0, 1), (1, 1), (1, -1)]


def has_gap(cells: list[Any]) -> bool:
    return any(cell is None for cell in cells)


def off_the_grid(width: int, height: int, x: Any, y: Any) -> IndexError:
    return IndexError(f"({x}, {y}) is off the {width} by {height} grid")


def longest_line(cells: list[Any], width: i64, height: i64, column: Any, row: Any) -> int:
    x, y = _whole(column), _whole(row)
    if not (0 <= x < width and 0 <= y < height):
        raise off_the_grid(width, height, x, y)
    if cells[y * width + x] is None:
        return 0
    longest: i64 = 0
    for dx, dy in AXES:
        ahead = _run(cells, width, height, x, y, dx, dy)
        longest = max(longest, ahead + 1 + _run(cells, width, height, x, y, -dx, -dy))
    return longest


def _run(cells: list[Any], width: i64, height: i64, x: i64, y: i64, dx: i64, dy: i64) -> i64:
    """How many cells follow that one in this direction with its value, which is not None."""
    value = cells[y * width + x]
    length: i64 = 0
    x, y = x + dx, y + dy
    while 0 <= x < width and 0 <= y < height:
        cell = cells[y * width + x]
        if cell is not value and (cell is None or cell != value):
            break
        length, x, y = length + 1, x + dx, y + dy
    return length


def _whole(number: Any) -> i64:
    return number if isinstance(number, int) else operator.index(number)
