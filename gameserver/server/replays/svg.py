"""A position as an SVG file, with the players and the result beneath it."""

import re
from base64 import b64encode
from collections.abc import Sequence

from lxml import etree

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import (
    AnyShape,
    Circle,
    Colour,
    Drawing,
    Image,
    Line,
    Rect,
    Text,
    with_names,
)
from gameserver.framework.rules.images import Images
from gameserver.framework.text import printable
from gameserver.server.replays.colours import seat_colours
from gameserver.server.replays.record import Record

CONTENT_TYPE = "image/svg+xml"

_NAMESPACE = "http://www.w3.org/2000/svg"
_THEME = {
    "ink": "#1a1f2e",
    "paper": "#ffffff",
    "board": "#e6eaf3",
    "muted": "#626b82",
    "accent": "#4550c8",
}
_COLOUR = re.compile("#[0-9a-fA-F]{3,8}|[a-z]+")
_SIDE, _MARGIN, _LINE = 640, 16, 26
_LETTER_WIDTH = 0.6
"""Of a letter's size, as a guess, since the font is the reader's."""


def render(drawing: Drawing, record: Record, rules: Rules) -> bytes:
    colours = seat_colours(rules)
    tall = round(_SIDE * min(1, drawing.height / drawing.width)) if drawing.width > 0 else _SIDE
    width, height = _SIDE + 2 * _MARGIN, tall + 2 * _MARGIN + _LINE * (len(record.players) + 1)
    root = etree.Element(f"{{{_NAMESPACE}}}svg", nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
    _set(root, width=width, height=height, viewBox=f"0 0 {width} {height}")
    _set(root, font_family="sans-serif", stroke_linecap="round", stroke_linejoin="round")
    _add(root, "title", f"{record.game}: {' vs. '.join(record.names)}")
    _add(root, "rect", width=width, height=height, fill=_THEME["paper"])
    frame = f"{drawing.left} {drawing.top} {drawing.width} {drawing.height}"
    board = _add(root, "svg", x=_MARGIN, y=_MARGIN, width=_SIDE, height=tall, viewBox=frame)
    symbols = _embed(board, drawing, rules.images)
    for shape in drawing.shapes:
        _draw(board, shape, colours, record.names, symbols)

    y = _MARGIN + tall + _LINE
    _add(root, "text", record.verdict, x=_MARGIN, y=y, fill=_THEME["ink"], font_weight="bold")
    for seat, name in enumerate(record.names):
        y += _LINE
        fill = _paint(seat, colours)
        _add(root, "circle", cx=_MARGIN + 7, cy=y - 5, r=7, fill=fill, stroke=_THEME["muted"])
        _add(root, "text", name, x=_MARGIN + 22, y=y, fill=_THEME["ink"])
    return etree.tostring(root, encoding="utf-8", pretty_print=True)


def _embed(board: etree._Element, drawing: Drawing, images: Images) -> dict[str, str]:
    """Put each image into the file once, and give the id that it has there."""
    symbols: dict[str, str] = {}
    for file in sorted({shape.file for shape in drawing.shapes if isinstance(shape, Image)}):
        if image := images.read(file):
            symbols[file] = f"image-{len(symbols)}"
            href = f"data:{image[1]};base64,{b64encode(image[0]).decode()}"
            symbol = _add(board, "symbol", id=symbols[file])
            _add(symbol, "image", width="100%", height="100%", href=href)
    return symbols


def _draw(
    board: etree._Element,
    shape: AnyShape,
    colours: Sequence[str],
    names: Sequence[str],
    symbols: dict[str, str],
) -> None:
    fill = shape.fill
    match shape:
        case Rect(x, y, width, height):
            element = _add(board, "rect", x=x, y=y, width=width, height=height)
        case Circle(x, y, radius):
            element = _add(board, "circle", cx=x, cy=y, r=radius)
        case Line(points):
            element = _add(board, "polyline", points=" ".join(f"{x},{y}" for x, y in points))
        case Image(x, y, width, height, file):
            element = _add(board, "rect", x=x, y=y, width=width, height=height)
            if file in symbols:
                _add(board, "use", x=x, y=y, width=width, height=height, href=f"#{symbols[file]}")
        case Text(x, y, text, size, max_width):
            text = with_names(text, names)
            if max_width and text:
                size = min(size, max_width / len(text) / _LETTER_WIDTH)
            # Renderers round tiny font sizes, so the text is set at 100 and scaled down.
            element = _add(board, "text", text, font_size=100, text_anchor="middle", y=35)
            _set(element, transform=f"translate({x} {y}) scale({size / 100})")
            fill = "ink" if fill is None else fill
    _set(element, fill=_paint(fill, colours))
    if shape.stroke is not None:
        _set(element, stroke=_paint(shape.stroke, colours), stroke_width=shape.line_width)


def _paint(colour: Colour, colours: Sequence[str]) -> str:
    if isinstance(colour, int):
        return colours[colour % len(colours)]
    return _THEME.get(colour, colour) if colour and _COLOUR.fullmatch(colour) else "none"


def _add(parent: etree._Element, tag: str, text: str = "", /, **values: object) -> etree._Element:
    element = etree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}")
    element.text = printable(text) or None
    _set(element, **values)
    return element


def _set(element: etree._Element, /, **values: object) -> None:
    for name, value in values.items():
        element.set(name.replace("_", "-"), str(value))
