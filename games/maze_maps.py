"""Maze maps, and the files that they are read from when the daemon starts."""

from collections.abc import Iterator
from math import isqrt
from pathlib import Path

from pydantic import BaseModel

Point = tuple[int, int]

MAX_SIDE = 256  # a coordinate is one byte
FLOOR, START, GOAL, WALL = ".SG#"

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
        around = (x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)
        return (each for each in around if self.at(each) != WALL)

    def has_way_through(self) -> bool:
        seen = {self.start}
        frontier = [self.start]
        while frontier:
            fresh = set(self.exits(frontier.pop())) - seen
            seen |= fresh
            frontier += fresh
        return any(self.at(point) == GOAL for point in seen)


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
                    maps[number] = parse_map(file.read(MAX_SIDE**2 + 3), width)
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
    if not maps:
        raise ValueError(f"{folder} holds no file named <number>.map")
    return maps


def parse_map(data: bytes, width: int | None) -> MazeMap:
    for ending in b"\n", b"\r":  # which editors add, but which may also be the last walls
        if not _is_whole(len(data), width):
            data = data.removesuffix(ending)
    cells = data.translate(_SYMBOLS).decode()
    if START not in cells:
        raise ValueError("has no start: that is the byte 1, not the digit")
    if cells.count(START) > 1:
        raise ValueError("has more than one start (byte 1)")
    if GOAL not in cells:
        raise ValueError("has no goal (byte 2)")
    side = width or isqrt(len(cells))
    if len(cells) > side * MAX_SIDE:
        raise ValueError(f"is over {MAX_SIDE} cells wide or high")
    if width is None and side * side != len(cells):
        raise ValueError(f"has {len(cells)} bytes, which is not a square: set map_width")
    if len(cells) % side:
        raise ValueError(f"has {len(cells)} bytes, which is not whole rows of {side}")
    maze = MazeMap(rows=tuple(cells[i : i + side] for i in range(0, len(cells), side)))
    if not maze.has_way_through():
        raise ValueError("has no path from the start to a goal")
    return maze


def _is_whole(size: int, width: int | None) -> bool:
    return size % width == 0 if width else isqrt(size) ** 2 == size


def _number(path: Path) -> int:
    if not path.stem.isdecimal() or int(path.stem) > 255:
        raise ValueError("must be named for a number from 0 to 255")
    return int(path.stem)
