"""The names that a game's author needs. `docs/reference.md` describes each."""

from gameserver import compiled as compiled  # first, since it decides how the rest is imported
from gameserver.framework.rules.actions import Action, IllegalMove, action
from gameserver.framework.rules.drawing import Circle, Drawing, Line, Rect, Text
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.settings import config_path

__all__ = [
    "Action",
    "Circle",
    "Drawing",
    "Game",
    "Grid",
    "IllegalMove",
    "Line",
    "Options",
    "Rect",
    "Table",
    "Text",
    "Turn",
    "action",
    "config_path",
]
