"""The example games, loaded as the daemon loads them."""

from gameserver.framework.plugins import games_in_file
from tests.support.plugins import EXAMPLES

[ConnectFour] = games_in_file(EXAMPLES / "connect4.py")
[LightCycles] = games_in_file(EXAMPLES / "light_cycles.py")
[RockPaperScissors] = games_in_file(EXAMPLES / "rock_paper_scissors.py")
[Whist] = games_in_file(EXAMPLES / "whist.py")
