"""Shows a game's grid to protocols that follow it stone by stone, when they must see it."""

from typing import Any

from gameserver.framework.rules.entries import Acted, Entry
from gameserver.framework.rules.game import Game
from gameserver.framework.values import Json


class GridWatch:
    """Keeps the grid as they know it. Comparing two grids costs a tenth of copying one."""

    def __init__(self, field: str) -> None:
        self._field = field
        self._width = self._height = 0
        self._known: list[Any] | None = None

    def view(self, game: Game, after: Entry | None) -> Json:
        """A view of the grid alone, or None if the entry only put its seat on each (x, y)."""
        grid = getattr(game, self._field)
        width: int = grid.width
        height: int = grid.height
        cells: list[Any] = grid.cells
        is_same_size = width == self._width and height == self._height
        if is_same_size and isinstance(after, Acted) and self._place(after) == cells:
            return None
        self._width, self._height, self._known = width, height, cells.copy()
        return {self._field: {"width": width, "height": height, "cells": cells.copy()}}

    def forget(self) -> None:
        """They may have been shown the grid by other means."""
        self._known = None

    def _place(self, entry: Acted) -> list[Any] | None:
        if self._known is None:
            return None
        for action in entry.actions:
            x, y = action.args.get("x"), action.args.get("y")
            if not (isinstance(x, int) and isinstance(y, int)):
                return None
            if 0 <= x < self._width and 0 <= y < self._height:
                self._known[y * self._width + x] = entry.seat
        return self._known
