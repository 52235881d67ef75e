"""Each seat's colour: its name if that is a CSS colour, or else the next from a palette."""

from collections.abc import Sequence

from pydantic.color import COLORS_BY_NAME

from gameserver.framework.rules.declaration import Rules

_PALETTE = (
    *("#3ea6ff", "#ff8a3d", "#34c78a", "#e86bd0", "#f2cf3d", "#9b87ff"),
    *("#f0565f", "#3fd0d4", "#a4cc3f", "#c58f62", "#f7a6b8", "#8a99b8"),
)
# CSS's own primaries are harsh on a large screen.
_SOFTENED = {
    "black": "#15171c",
    "white": "#f8f8f4",
    "red": "#e5484d",
    "yellow": "#f7ce36",
    "green": "#30a46c",
    "blue": "#3e7bfa",
}


def seat_names(rules: Rules | None) -> Sequence[str]:
    return () if rules is None or isinstance(rules.game.seats, range) else rules.game.seats


def seat_colours(rules: Rules | None) -> list[str]:
    """Seat n has item n of these, starting over when they run out."""
    names = [name.lower() for name in seat_names(rules)] or [""] * len(_PALETTE)
    return [
        _SOFTENED.get(name, name) if name in COLORS_BY_NAME else _PALETTE[seat % len(_PALETTE)]
        for seat, name in enumerate(names)
    ]
