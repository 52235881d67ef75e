"""The names that a game's author needs. `docs/reference.md` describes each."""

from gameserver.framework.rules.actions import Action, IllegalMove, action
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.settings import config_path

__all__ = [
    "Action",
    "Game",
    "Grid",
    "IllegalMove",
    "Options",
    "Table",
    "Turn",
    "action",
    "config_path",
]
