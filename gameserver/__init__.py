"""The names that a game's author needs. `docs/reference.md` describes each."""

from gameserver import compiled as compiled  # first, since it decides how the rest is imported
from gameserver.framework.rules.actions import Action, IllegalMove, action
from gameserver.framework.rules.as_json import AsJson
from gameserver.framework.rules.book import BookOpening
from gameserver.framework.rules.drawing import (
    Ask,
    Circle,
    Drawing,
    Image,
    Line,
    Rect,
    Text,
    player_name,
)
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.requests import CallFailed, Question
from gameserver.framework.rules.table_view import TableView
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.settings import config_path

__all__ = [
    "Action",
    "AsJson",
    "Ask",
    "BookOpening",
    "CallFailed",
    "Circle",
    "Drawing",
    "Game",
    "Grid",
    "IllegalMove",
    "Image",
    "Line",
    "Options",
    "Question",
    "Rect",
    "Table",
    "TableView",
    "Text",
    "TimeControl",
    "Turn",
    "action",
    "config_path",
    "player_name",
]
