"""The pitch, each player's path and the ball. The game's +y is up, so every y is negated."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from gameserver import Action, Circle, Drawing, Line, Rect, Text, player_name

Point = tuple[int, int]

_SURROUND, _STRIPES, _CHALK, _DOT = "#143d2b", ("#1b5239", "#1e5a3f"), "#e8f3ec", "#5f9378"
BEARINGS = "up", "up right", "right", "down right", "down", "down left", "left", "up left"
_KEYS = (
    "w W 8 ArrowUp",
    "e E 9",
    "d D 6 ArrowRight",
    "c C 3",
    "x X 2 ArrowDown",
    "z Z 1",
    "a A 4 ArrowLeft",
    "q Q 7",
)


def draw_pitch(
    path: Sequence[tuple[int, int, int]],
    offers: Mapping[Point, Action],
    viewer: int | None,
    *,
    width: int,
    height: int,
    goal: int,
) -> Drawing:
    left, top = -width / 2 - 1.3, -height / 2 - 0.9
    shapes: list[Rect | Line | Circle | Text] = [
        Rect(left, top, -2 * left, -2 * top, fill=_SURROUND)
    ]
    shapes += _markings(width // 2, height // 2, goal // 2)
    shapes += _captions(width, top + 0.45, viewer)
    ball = 0, 0
    for seat, steps in groupby(path, key=lambda step: step[0]):
        points = [ball, *((x, -y) for _, x, y in steps)]
        shapes.append(Line(points, stroke=seat, line_width=0.11))
        ball = points[-1]
    shapes.append(Circle(*ball, 0.2, fill="#ffffff", stroke="#10151c", label="The ball"))
    keys: dict[str, Action] = {}
    for (x, y), step in offers.items():
        direction = step.args["direction"]
        shapes.append(Circle(x, -y, 0.5, stroke=_DOT, action=step, label=BEARINGS[direction]))
        keys |= dict.fromkeys(_KEYS[direction].split(), step)
    return Drawing(-2 * left, -2 * top, shapes, left, top, keys)


def _captions(width: int, y: float, viewer: int | None) -> Iterator[Text]:
    for seat, (x, words) in enumerate([(-width / 4, "← {}"), (width / 4, "{} →")]):
        who = "You attack" if seat == viewer else f"{player_name(seat)} attacks"
        yield Text(x, y, words.format(who), 0.42, max_width=width / 2 - 0.4, fill=seat)


def _markings(end: int, side: int, post: int) -> Iterator[Rect | Line | Circle]:
    for x in range(-end, end):
        yield Rect(x, -side, 1, 2 * side, fill=_STRIPES[x % 2])
    for attacker, x in enumerate((-end - 1, end)):
        yield Rect(x, -post, 1, 2 * post, fill=attacker, label="The goal that this colour attacks")
    yield Line(((0, -side), (0, side)), stroke=_DOT, line_width=0.02)
    yield Circle(0, 0, 1, stroke=_DOT, line_width=0.02)
    for x in range(1 - end, end):
        yield from (Circle(x, y, 0.045, fill=_DOT) for y in range(1 - side, side))
    corner = [(end, -side), (end, -post), (end + 1, -post)]
    half = [*corner, *((x, -y) for x, y in reversed(corner))]
    yield Line([*half, *((-x, -y) for x, y in half), half[0]], stroke=_CHALK, line_width=0.07)
