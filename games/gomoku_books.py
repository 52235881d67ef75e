"""Gomocup's two ways to write an opening: offsets from the centre, and squares."""

import re
from collections.abc import Iterator

from gameserver import Action, BookOpening

_OFFSET = r"([+-]?[0-9]{1,3})\s*,\s*([+-]?[0-9]{1,3})"
_OFFSETS = re.compile(rf"{_OFFSET}([\s,]+{_OFFSET})*,?")
_SQUARE = r"([a-z])([0-9]{1,3})"
_SQUARES = re.compile(rf"({_SQUARE}[\s,]*)+")
# Plain points, as in `7,7 7,8`, have no minus sign, and no comma between two moves.
_ONLY_IN_OFFSETS = re.compile(r"-[0-9]|[0-9]\s*,\s*[0-9]+\s*,")


def read_gomocup_book(text: str, size: int) -> Iterator[BookOpening] | None:
    """None if no line is in either form."""
    stripped = enumerate((line.strip().lower() for line in text.splitlines()), 1)
    lines = {number: line for number, line in stripped if line and not line.startswith("#")}
    plain = (line for line in lines.values() if not line.startswith("["))
    if not any(_SQUARES.fullmatch(line) or _ONLY_IN_OFFSETS.search(line) for line in plain):
        return None
    return (_opening(f"line {number}", line, size) for number, line in lines.items())


def _opening(where: str, line: str, size: int) -> BookOpening:
    if _OFFSETS.fullmatch(line):
        points = [(int(x) + size // 2, int(y) + size // 2) for x, y in re.findall(_OFFSET, line)]
    elif _SQUARES.fullmatch(line):
        points = [(ord(x) - ord("a"), int(y) - 1) for x, y in re.findall(_SQUARE, line)]
    else:
        raise ValueError(f"{where}: write offsets, as in 1,-2, 0,0, or squares, as in h8i9")
    for step, point in enumerate(points, 1):
        if not 0 <= min(point) <= max(point) < size:
            advice = "If the book is for a larger one, set size under [options]"
            raise ValueError(f"{where}: move {step} is off a board of size {size}. {advice}")
    return BookOpening(where, [Action("place", {"x": x, "y": y}) for x, y in points])
