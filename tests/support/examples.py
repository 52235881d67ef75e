"""The example games, loaded as the daemon loads them."""

import sys
from importlib import import_module
from unittest.mock import patch

from gameserver.framework.loading import games_in_file
from tests.support.plugins import EXAMPLES

[Arena] = games_in_file(EXAMPLES / "arena.py")
[Hanabi] = games_in_file(EXAMPLES / "hanabi.py")
[Harbour] = games_in_file(EXAMPLES / "harbour.py")
[Holdem] = games_in_file(EXAMPLES / "holdem.py")
[Werewolf] = games_in_file(EXAMPLES / "werewolf.py")
[ConnectFour] = games_in_file(EXAMPLES / "connect4.py")
[LightCycles] = games_in_file(EXAMPLES / "light_cycles.py")
[RockPaperScissors] = games_in_file(EXAMPLES / "rock_paper_scissors.py")
[Whist] = games_in_file(EXAMPLES / "whist.py")

with patch.object(sys, "path", [*sys.path, str(EXAMPLES / "chess")]):
    Chess = import_module("gameserver_chess").Chess


def words_of(viewer):
    """The texts in the drawing of a `Match` or of one of its seats."""
    return [it.text for it in viewer.drawing().shapes if it.kind == "text" and it.text]


def told(viewer):
    return [each.text for each in viewer.events() if each.text]
