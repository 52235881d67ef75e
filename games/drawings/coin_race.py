"""The players, the entities and the scores. The level itself is known only to the clients."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import ceil, floor

from gameserver import Circle, Drawing, Line, Rect, Text, player_name

Spot = tuple[float, float]

_WIDTH, _HEIGHT, _BAND = 32, 18, 2
_SKY, _GRID, _WHITE = "#151b2e", "#212a45", "#ffffff"
_MOST_ENTITIES = 1000
_MOST_SCORES = 16
_SNAP = 8  # the camera moves in jumps of this many world units, so that it does not shake
_ENEMIES = {"BASIC", "SLEEPY", "SWORD", "WHEEL", "BOMBER", "TURRET", "DRAGON", "FLYBUG"}


def draw_level(
    players: Mapping[int, Spot],
    entities: Iterable[tuple[str, float, float]],
    scores: Mapping[int, int],
) -> Drawing:
    shown = list(islice(entities, _MOST_ENTITIES))
    place = _camera([*players.values(), *((x, y) for _, x, y in shown)] or [(0, 0)])
    shapes = [
        Rect(0, 0, _WIDTH, _HEIGHT, fill=_SKY),
        *(Line(((x, 0), (x, _HEIGHT)), stroke=_GRID) for x in range(2, _WIDTH, 2)),
        *(Line(((0, y), (_WIDTH, y)), stroke=_GRID) for y in range(2, _HEIGHT, 2)),
        *(_entity(kind, *place((x, y))) for kind, x, y in shown),
        *(shape for seat, spot in players.items() for shape in _racer(seat, *place(spot))),
        *_scoreboard({**dict.fromkeys(players, 0), **scores}),
    ]
    return Drawing(_WIDTH, _HEIGHT, shapes)


def _camera(spots: Sequence[Spot]) -> Callable[[Spot], Spot]:
    """Fit all of the spots below the scoreboard. The world's y runs up."""
    xs, ys = zip(*spots, strict=True)
    (mid_x, span_x), (mid_y, span_y) = _extent(xs), _extent(ys)
    scale = min((_WIDTH - 2) / span_x, (_HEIGHT - _BAND - 2) / span_y)
    return lambda spot: (
        round(_WIDTH / 2 + (spot[0] - mid_x) * scale, 2),
        round((_HEIGHT + _BAND) / 2 - (spot[1] - mid_y) * scale, 2),
    )


def _extent(values: Sequence[float]) -> tuple[float, float]:
    low, high = floor(min(values) / _SNAP) * _SNAP, ceil(max(values) / _SNAP) * _SNAP
    return (low + high) / 2, max(high - low, _SNAP)


def _racer(seat: int, x: float, y: float) -> Iterator[Circle | Text]:
    yield Circle(x, y, 0.5, fill=seat, stroke=_WHITE, line_width=0.1, id=seat)
    yield Text(x, y - 1, player_name(seat), 0.7, max_width=6, fill=_WHITE, id=f"name {seat}")


def _entity(kind: str, x: float, y: float) -> Rect | Circle:
    label = kind.lower()
    if kind == "COIN":
        return Circle(x, y, 0.32, fill="#ffc53d", stroke="#a87400", line_width=0.06, label=label)
    if kind.startswith("PLAT") or kind.endswith("BLOCK"):
        return Rect(x - 0.45, y - 0.15, 0.9, 0.3, fill="#66739f", label=label)
    colour = "#ef5a67" if kind in _ENEMIES else "#7fd6e8"
    return Rect(x - 0.22, y - 0.22, 0.44, 0.44, fill=colour, label=label)


def _scoreboard(scores: Mapping[int, int]) -> Iterator[Rect | Circle | Text]:
    yield Rect(0, 0, _WIDTH, _BAND, fill=_GRID)
    leaders = sorted(scores, key=lambda seat: (-scores[seat], seat))[:_MOST_SCORES]
    pitch = min(4, _WIDTH / max(1, len(leaders)))
    for rank, seat in enumerate(leaders):
        x = _WIDTH / 2 + (rank - (len(leaders) - 1) / 2) * pitch
        yield Circle(x - pitch / 4, 1, pitch / 9, fill=seat)
        yield Text(x + pitch / 8, 1, str(scores[seat]), pitch / 4, fill=_WHITE)
