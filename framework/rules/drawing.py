"""How a game draws itself: plain shapes, so that a viewer needs no code for any one game."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.values import Json

Colour = int | str | None
"""A seat; "ink", "paper", "board", "muted" or "accent", which follow the theme; or "#rrggbb"."""

_PLAYER = re.compile(r"\{player ([0-9]{1,6})\}")


def player_name(seat: int) -> str:
    """A placeholder for the name of this seat's player, which the rules themselves never learn."""
    return f"{{player {seat:d}}}"


def with_names(text: str, names: Sequence[str]) -> str:
    """Fill in each `player_name`."""
    return _PLAYER.sub(lambda it: names[int(it[1])] if int(it[1]) < len(names) else it[0], text)


@dataclass(frozen=True, slots=True)
class Ask:
    """An argument that the player enters: one of `choices`, a number within bounds, or text."""

    argument: str
    label: str
    _: KW_ONLY
    choices: Sequence[Json] | None = None
    minimum: float | None = None
    maximum: float | None = None
    step: float = 1


@dataclass(frozen=True, slots=True)
class Shape:
    _: KW_ONLY
    fill: Colour = None
    stroke: Colour = None
    line_width: float = 0.04
    action: Action | None = None
    """What a click on it does."""
    label: str | None = None
    """Its tooltip, and its name for a screen reader."""
    ask: Sequence[Ask] | None = None
    """The arguments that `action` still lacks."""
    then: "Sequence[AnyShape] | None" = None
    """In place of an action: shapes that appear once this one is chosen, or while it is dragged."""
    id: str | int | None = None
    """Shapes with the same id in one drawing and the next are one thing, which moves smoothly."""


@dataclass(frozen=True, slots=True)
class Rect(Shape):
    x: float
    y: float
    width: float
    height: float
    kind: Literal["rect"] = "rect"


@dataclass(frozen=True, slots=True)
class Circle(Shape):
    x: float
    y: float
    radius: float
    kind: Literal["circle"] = "circle"


@dataclass(frozen=True, slots=True)
class Line(Shape):
    points: Sequence[tuple[float, float]]
    kind: Literal["line"] = "line"


@dataclass(frozen=True, slots=True)
class Text(Shape):
    """Centred on (x, y)."""

    x: float
    y: float
    text: str
    size: float = 0.5
    max_width: float | None = None
    """Text that would be wider is made smaller."""
    kind: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class Image(Shape):
    """A file from the `images` folder beside the rule module, fitted into a rectangle."""

    x: float
    y: float
    width: float
    height: float
    file: str
    kind: Literal["image"] = "image"


AnyShape = Rect | Circle | Line | Text | Image


@dataclass(frozen=True, slots=True)
class Drawing:
    """Shapes from back to front, in a frame whose y runs down. The units are the game's own."""

    width: float
    height: float
    shapes: Sequence[AnyShape]
    left: float = 0
    top: float = 0
    keys: Mapping[str, Action] = field(default_factory=dict)
    """What keys do, by their names in a browser, such as "ArrowUp"."""
    key_labels: Mapping[str, str] | None = None
    """The words on the buttons that stand for these keys on a phone."""


DRAWING = TypeAdapter(Drawing)


def every_shape(shapes: Sequence[AnyShape]) -> Iterator[AnyShape]:
    """Those that appear only after a choice too."""
    for shape in shapes:
        yield shape
        if shape.then:
            yield from every_shape(shape.then)


def draw_grid(grid: Grid, actions: Sequence[ActionSpec]) -> Drawing:
    """A disc on each taken cell. A click calls the first action that takes only x, y or both."""
    spec = next((a for a in actions if a.parameters and set(a.parameters) <= {"x", "y"}), None)
    shapes: list[AnyShape] = []
    for y in range(grid.height):
        for x in range(grid.width):
            point = {"x": x, "y": y}
            click = Action(spec.name, {k: point[k] for k in spec.parameters}) if spec else None
            label = f"column {x}, row {y}"
            shapes.append(
                Rect(
                    x,
                    y,
                    1,
                    1,
                    fill="board",
                    stroke="paper",
                    line_width=0.06,
                    action=click,
                    label=label,
                )
            )
            if (seat := grid[x, y]) is not None:
                shapes.append(
                    Circle(x + 0.5, y + 0.5, 0.4, fill=seat, stroke="muted", line_width=0.015)
                )
    return Drawing(grid.width, grid.height, shapes)
