"""The maze and its racers. A race that is taken on trust has no map, and shows a bare grid."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import cos, sin, tau

from gameserver import Action, Circle, Drawing, Line, Rect, Text, player_name
from gameserver.games.maze_maps import GOAL, MAX_SIDE, START, STEPS, WALL, MazeMap, Point

_KEYS = {
    "left": "ArrowLeft a A",
    "up": "ArrowUp w W",
    "down": "ArrowDown s S",
    "right": "ArrowRight d D",
}
_FLOOR, _GRID = "#1b2133", "#2c3550"
_PAINT = {WALL: "#4a5788", START: "#2c3550", GOAL: "#2fa86b"}
_GROWTH = 16


def draw_race(
    course: MazeMap | None, racers: Mapping[int, Point], seat: int | None, by_steps: bool
) -> Drawing:
    if course is None:
        furthest = max((max(point) for point in racers.values()), default=0)
        width = height = (furthest // _GROWTH + 1) * _GROWTH
        ground: tuple[Rect | Line, ...] = tuple(_grid(width))
    else:
        width, height, ground = len(course.rows[0]), len(course.rows), _scenery(course)
    shapes = [Rect(0, 0, width, height, fill=_FLOOR), *ground, *_racers(racers)]
    if seat is None:
        return Drawing(width, height, shapes)
    keys = _steps() if by_steps and course else _moves(course, racers.get(seat, (0, 0)))
    return Drawing(width, height, shapes, keys=keys)


def draw_choice(number: int, course: MazeMap | None) -> Drawing:
    """For the waiting room: the map of the next race, under its number."""
    race = draw_race(course, {}, None, by_steps=False)
    band = max(race.width, race.height) / 10
    shapes = [
        Rect(0, -band, race.width, band, fill=_FLOOR),
        Text(race.width / 2, -band / 2, f"Map {number}", band * 0.6, race.width, fill="#ffffff"),
        *race.shapes,
    ]
    return Drawing(race.width, race.height + band, shapes, top=-band)


def _grid(side: int) -> Iterator[Line]:
    for n in range(1, side):
        yield Line(((n, 0), (n, side)), stroke=_GRID)
        yield Line(((0, n), (side, n)), stroke=_GRID)


@lru_cache(maxsize=4)
def _scenery(course: MazeMap) -> tuple[Rect, ...]:
    """A rectangle for each run of like cells, grown downward while the same run repeats."""
    heights: dict[tuple[str, int, int, int], int] = {}
    above: dict[tuple[str, int, int], int] = {}
    for y, row in enumerate(course.rows):
        runs = ((run[1], run.start(), len(run[0])) for run in re.finditer(r"([^.])\1*", row))
        above = {run: above.get(run, y) for run in runs}
        heights |= {(*run, top): y - top + 1 for run, top in above.items()}
    return tuple(
        Rect(x, y, width, height, fill=_PAINT[cell], stroke=_PAINT[cell])
        for (cell, x, width, y), height in heights.items()
    )


def _racers(racers: Mapping[int, Point]) -> Iterator[Circle]:
    """Those who share a cell stand in a ring, so that none hides another."""
    crowds = defaultdict(list)
    for seat, cell in racers.items():
        crowds[cell].append(seat)
    for (x, y), seats in crowds.items():
        spread = 0.2 if len(seats) > 1 else 0
        for n, seat in enumerate(seats):
            angle = tau * n / len(seats)
            centre = x + 0.5 + spread * cos(angle), y + 0.5 + spread * sin(angle)
            yield Circle(
                *centre,
                0.42 - spread / 2,
                fill=seat,
                stroke="#ffffff",
                line_width=0.06,
                label=player_name(seat),
            )


def _steps() -> dict[str, Action]:
    """They are the same wherever the racer is, so a key works before the last one is answered."""
    return {key: Action("step", {"direction": way}) for way in _KEYS for key in _KEYS[way].split()}


def _moves(course: MazeMap | None, here: Point) -> dict[str, Action]:
    keys: dict[str, Action] = {}
    for way, names in _KEYS.items():
        x, y = here[0] + STEPS[way][0], here[1] + STEPS[way][1]
        if 0 <= x < MAX_SIDE and 0 <= y < MAX_SIDE:
            keys |= dict.fromkeys(names.split(), Action("move", {"x": x, "y": y}))
    if course is None or course.at(here) == GOAL:
        keys["Enter"] = Action("claim_win", {})
    return keys
