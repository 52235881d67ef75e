"""A wooden board, its stones, the last move and the winning line."""

from collections.abc import Iterable, Iterator, Sequence

from gameserver import Action, Circle, Drawing, Grid, Line, Rect, Text

Point = tuple[int, int]

_WOOD, _GRAIN, _MARK = "#e2b871", "#7a5826", "#e5383b"


def draw_board(
    board: Grid, last: Point | None, won: Sequence[Sequence[Point]], offers: Iterable[Action]
) -> Drawing:
    side = board.width + 1.2
    shapes = [Rect(-1.1, -1.1, side, side, fill=_WOOD), *_ruling(board.width)]
    for index, seat in enumerate(board.cells):
        if seat is not None:
            y, x = divmod(index, board.width)
            shapes.append(Circle(x, y, 0.45, fill=seat, stroke=_GRAIN, line_width=0.03))
    shapes += [Line((line[0], line[-1]), stroke=_MARK, line_width=0.12) for line in won]
    if last is not None:
        shapes.append(Circle(*last, 0.16, fill=_MARK, label="The last move"))
    for offer in offers:
        x, y = offer.args["x"], offer.args["y"]
        shapes.append(Circle(x, y, 0.5, action=offer, label=f"column {x}, row {y}"))
    return Drawing(side, side, shapes, left=-1.1, top=-1.1)


def _ruling(size: int) -> Iterator[Line | Text | Circle | Rect]:
    far = size - 1
    for n in range(size):
        yield Line(((0, n), (far, n)), stroke=_GRAIN, line_width=0.03)
        yield Line(((n, 0), (n, far)), stroke=_GRAIN, line_width=0.03)
        yield Text(n, -0.72, str(n), 0.3, fill=_GRAIN)
        yield Text(-0.72, n, str(n), 0.3, fill=_GRAIN)
    if size >= 9:
        yield from (Circle(x, y, 0.1, fill=_GRAIN) for x in (3, far - 3) for y in (3, far - 3))
    if size % 2:
        yield Circle(far / 2, far / 2, 0.1, fill=_GRAIN)
