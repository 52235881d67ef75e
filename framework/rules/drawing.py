"""How a game draws itself: plain shapes, so that a viewer needs no code for any one game."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.specs import ActionSpec

Colour = int | str | None
"""A seat; "ink", "paper", "board", "muted" or "accent", which follow the theme; or "#rrggbb"."""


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
    kind: Literal["text"] = "text"


AnyShape = Rect | Circle | Line | Text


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


DRAWING = TypeAdapter(Drawing)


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
