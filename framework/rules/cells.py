"""The searches of a grid's cells that most games make after every move."""

from typing import Any, Final

AXES: Final = [(1, 0), (0, 1), (1, 1), (1, -1)]


def has_gap(cells: list[Any]) -> bool:
    return any(cell is None for cell in cells)


def longest_line(cells: list[Any], width: int, height: int, x: int, y: int) -> int:
    value = cells[y * width + x]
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
