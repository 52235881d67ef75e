"""The maze and its racers. A race that is taken on trust has no map, and shows a bare grid."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import cos, sin, tau

from gameserver import Action, Circle, Drawing, Line, Rect
from gameserver.games.maze_maps import GOAL, MAX_SIDE, START, WALL, MazeMap, Point

_STEPS = {"ArrowUp": (0, -1), "ArrowRight": (1, 0), "ArrowDown": (0, 1), "ArrowLeft": (-1, 0)}
_LABELS = {key: key.removeprefix("Arrow").lower() for key in _STEPS} | {"Enter": "claim the win"}
_FLOOR, _GRID = "#1b2133", "#2c3550"
_PAINT = {WALL: "#4a5788", START: "#2c3550", GOAL: "#2fa86b"}
_GROWTH = 16


def draw_race(course: MazeMap | None, racers: Mapping[int, Point], seat: int | None) -> Drawing:
    if course is None:
        furthest = max((max(point) for point in racers.values()), default=0)
        width = height = (furthest // _GROWTH + 1) * _GROWTH
        ground: tuple[Rect | Line, ...] = tuple(_grid(width))
    else:
        width, height, ground = len(course.rows[0]), len(course.rows), _scenery(course)
    offers = {} if seat is None else _offers(course, racers.get(seat, (0, 0)))
    shapes = [
        Rect(0, 0, width, height, fill=_FLOOR),
        *ground,
        *_racers(racers),
        *(
            Rect(*at, 1, 1, action=action, label=_LABELS[key])
            for key, (at, action) in offers.items()
        ),
    ]
    return Drawing(width, height, shapes, keys={key: offer[1] for key, offer in offers.items()})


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
            yield Circle(*centre, 0.42 - spread / 2, fill=seat, stroke="#ffffff", line_width=0.06)


def _offers(course: MazeMap | None, here: Point) -> dict[str, tuple[Point, Action]]:
    """By key: the cell to click, and what that does."""
    offers = {}
    for key, (dx, dy) in _STEPS.items():
        x, y = here[0] + dx, here[1] + dy
        if course.at((x, y)) != WALL if course else min(x, y) >= 0 and max(x, y) < MAX_SIDE:
            offers[key] = (x, y), Action("move", {"x": x, "y": y})
    if course is None or course.at(here) == GOAL:
        offers["Enter"] = here, Action("claim_win", {})
    return offers
