"""Maze maps: those that are built in, and the files that an operator may give in their place."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from math import isqrt
from pathlib import Path
from random import Random

from pydantic import BaseModel

Point = tuple[int, int]

MAX_SIDE = 256  # a coordinate is one byte
FLOOR, START, GOAL, WALL = ".SG#"
STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}

_SYMBOLS = (FLOOR + START + GOAL + WALL * 253).encode()


class MazeMap(BaseModel, frozen=True):
    rows: tuple[str, ...]

    def at(self, point: Point) -> str:
        x, y = point
        inside = 0 <= y < len(self.rows) and 0 <= x < len(self.rows[y])
        return self.rows[y][x] if inside else WALL

    @property
    def start(self) -> Point:
        return next((row.index(START), y) for y, row in enumerate(self.rows) if START in row)

    def exits(self, point: Point) -> Iterator[Point]:
        x, y = point
        around = ((x + dx, y + dy) for dx, dy in STEPS.values())
        return (each for each in around if self.at(each) != WALL)

    def has_way_through(self) -> bool:
        seen = {self.start}
        frontier = [self.start]
        while frontier:
            fresh = set(self.exits(frontier.pop())) - seen
            seen |= fresh
            frontier += fresh
        return any(self.at(point) == GOAL for point in seen)


def carve(side: int, seed: int) -> MazeMap:
    """A maze with one way from its top left corner to its bottom right one. `side` is odd."""
    chance = Random(seed).random  # the one method whose results Python promises never to change
    cells = {(1, 1): START}
    trail = [(1, 1)]
    while trail:
        x, y = trail[-1]
        around = (x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)
        if fresh := [p for p in around if p not in cells and min(p) > 0 and max(p) < side]:
            a, b = fresh[int(chance() * len(fresh))]
            cells[a, b] = cells[(a + x) // 2, (b + y) // 2] = FLOOR
            trail.append((a, b))
        else:
            trail.pop()
    cells[side - 2, side - 2] = GOAL
    return MazeMap(
        rows=tuple("".join(cells.get((x, y), WALL) for x in range(side)) for y in range(side))
    )


BUILT_IN = {0: carve(15, seed=4), 1: carve(21, seed=1), 2: carve(31, seed=2)}


def read_maps(folder: Path, width: int | None) -> dict[int, MazeMap]:
    """Read each `<number>.map`. A `ValueError` names the file that is wrong, and how."""
    maps = {}
    path = folder
    try:
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() == ".map" and not path.name.startswith("."):
                number = _number(path)
                if number in maps:
                    raise ValueError(f"is a second file for map {number}")
                with path.open("rb") as file:
                    maps[number] = parse_map(file.read((MAX_SIDE + 2) ** 2), width)
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
    if not maps:
        raise ValueError(f"{folder} holds no file named <number>.map")
    return maps


def parse_map(data: bytes, width: int | None) -> MazeMap:
    data, width = _without_line_ends(data.removeprefix(BOM_UTF8), width)
    cells = data.translate(_SYMBOLS).decode()
    if START not in cells:
        raise ValueError("has no start: that is the byte 1, not the digit")
    if cells.count(START) > 1:
        raise ValueError("has more than one start (byte 1)")
    if GOAL not in cells:
        raise ValueError("has no goal (byte 2)")
    side = width or isqrt(len(cells))
    if side > MAX_SIDE or len(cells) > side * MAX_SIDE:
        raise ValueError(f"is over {MAX_SIDE} cells wide or high")
    if width is None and side * side != len(cells):
        raise ValueError(f"has {len(cells)} bytes, which is not a square: set map_width")
    if len(cells) % side:
        raise ValueError(f"has {len(cells)} bytes, which is not whole rows of {side}")
    maze = MazeMap(rows=tuple(cells[i : i + side] for i in range(0, len(cells), side)))
    if not maze.has_way_through():
        raise ValueError("has no path from the start to a goal")
    return maze


def _without_line_ends(data: bytes, width: int | None) -> tuple[bytes, int | None]:
    """Editors add them, after each row or after the last. The same bytes may also be walls."""
    rows = data.rstrip(b"\r\n").splitlines()
    if len(rows) > 1 and {len(row) for row in rows} == {width or len(rows[0])}:
        return b"".join(rows), len(rows[0])
    for ending in b"", b"\n", b"\r\n", b"\r":
        if _is_whole(len(cells := data.removesuffix(ending)), width):
            return cells, width
    if len(rows) > 2 and all(rows) and width is None:
        odd = next(number for number, row in enumerate(rows, 1) if len(row) != len(rows[0]))
        raise ValueError(f"has {len(rows[0])} cells on line 1, but not on line {odd}")
    return data, width


def _is_whole(size: int, width: int | None) -> bool:
    return size % width == 0 if width else isqrt(size) ** 2 == size


def _number(path: Path) -> int:
    if not path.stem.isdecimal() or int(path.stem) > 255:
        raise ValueError("must be named for a number from 0 to 255")
    return int(path.stem)
