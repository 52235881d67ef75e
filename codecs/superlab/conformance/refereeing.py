"""Cases about SL-19. They read the map files for themselves, as a client would."""

from collections import deque
from collections.abc import Callable, Iterator
from math import isqrt

from gameserver.codecs.superlab.conformance.racers import Racer, Run, all_get, race, room, start
from gameserver.codecs.superlab.conformance.rules import case
from gameserver.codecs.superlab.messages import Map, Move, Start, Win
from gameserver.framework.conformance import Skip

Point = tuple[int, int]
START, GOAL = 1, 2


class Course:
    """The lowest-numbered of the server's maps."""

    def __init__(self, t: Run) -> None:
        files = {
            int(path.stem): path
            for path in t.need("maps").iterdir()
            if path.suffix.lower() == ".map" and path.stem.isdecimal()
        }
        if not files:
            raise Skip("The folder of maps holds no <number>.map.")
        self.numbers = set(files)
        data: bytes = files[min(files)].read_bytes()
        width = t.options.map_width or isqrt(len(data))
        self.cells = {(i % width, i // width): byte for i, byte in enumerate(data)}
        self.route = self.route_to(lambda point: self.cells[point] == GOAL, "goal")

    def around(self, point: Point) -> Iterator[Point]:
        x, y = point
        return (p for p in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)) if p in self.cells)

    def is_free(self, point: Point) -> bool:
        return self.cells.get(point, 255) <= GOAL

    def route_to(self, is_end: Callable[[Point], object], what: str) -> list[Point]:
        """A shortest way from the start, both ends included."""
        routes = {point: [point] for point, byte in self.cells.items() if byte == START}
        queue = deque(routes)
        while queue:
            if is_end(point := queue.popleft()):
                return routes[point]
            for step in filter(self.is_free, self.around(point)):
                if step not in routes:
                    routes[step] = [*routes[point], step]
                    queue.append(step)
        raise Skip(f"The map has no {what} within reach.")


def refereed_race(t: Run, course: Course) -> list[Racer]:
    ada, bo = racers = room(t, 2)
    with t.setting_up():
        ada.send(Map(min(course.numbers)))
        bo.expect(Map(min(course.numbers)))
        start(racers)
    return racers


def walk(racers: list[Racer], route: list[Point]) -> None:
    for point in route:
        racers[1].moves(racers, *point)


@case("SL-19.1", "Without maps, any move and any win are taken on trust")
def _(t: Run) -> None:
    _ada, bo = racers = race(t, 2)
    walk(racers, [(255, 255), (0, 128)])
    bo.send(Win())
    all_get(racers, Win(bo.id))


@case("SL-19.2", "A referee lets a player stay put, walk to a goal and win")
def _(t: Run) -> None:
    course = Course(t)
    _ada, bo = racers = refereed_race(t, course)
    walk(racers, course.route)
    bo.send(Win())
    all_get(racers, Win(bo.id))


@case.each(
    {
        "SL-19.3": ("A step into a wall is dropped and corrected", [(1, 0), (0, 1)], False),
        "SL-19.4": ("A diagonal step is dropped and corrected", [(1, 1), (1, -1)], True),
        "SL-19.5": ("A jump is dropped and corrected", [(2, 0), (0, 2)], True),
    }
)
def _(t: Run, offsets: list[Point], onto_floor: bool) -> None:
    course = Course(t)

    def targets(at: Point) -> list[Point]:
        near = [(at[0] + sign * dx, at[1] + sign * dy) for dx, dy in offsets for sign in (1, -1)]
        return [p for p in near if p in course.cells and course.is_free(p) == onto_floor]

    route = course.route_to(targets, "place for that step")
    _ada, bo = racers = refereed_race(t, course)
    with t.setting_up():
        walk(racers, route)
    bo.send(Move(*targets(route[-1])[0]))
    bo.expect(Move(*route[-1], bo.id))
    racers[0].moves(racers, *route[0])


@case("SL-19.6", "A win claimed away from a goal is ignored")
def _(t: Run) -> None:
    course = Course(t)
    _ada, bo = racers = refereed_race(t, course)
    bo.send(Win())
    walk(racers, course.route[:2])


@case("SL-19.7", "A start on a map that the server lacks is ignored")
def _(t: Run) -> None:
    numbers = Course(t).numbers
    if not (lacking := set(range(256)) - numbers):
        raise Skip("The server has every map.")
    ada, bo = room(t, 2)
    ada.send(Map(min(lacking)), Start(), Map(min(numbers)), Start())
    all_get([bo], Map(min(lacking)), Map(min(numbers)), Start())
