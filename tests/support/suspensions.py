"""A daemon whose one rule module a test can break, mend and take away."""

from contextlib import contextmanager

from tests.support.daemon import Daemon, listen
from tests.support.relay import Relay

RULES = """
from typing import Literal

from gameserver import Action, Game, TimeControl, action

class Tally(Game):
    '''A 9 is a bug.'''

    name = "tally"
    seats = ("a", "b")
    time_control = TimeControl(per_move=24 * 3600)
    total: int = 0

    def legal_actions(self, seat):
        return [Action("add", {"number": number}) for number in (1, 9)]

    @action
    def add(self, turn, number: Literal[1, 9]):
        assert number != 9
        self.total += number
"""
MENDED = RULES.replace("assert number != 9", "pass")
RENAMED = RULES.replace('"tally"', '"other"')


@contextmanager
def tally_daemon(folder):
    """Gives the daemon, and a relay whose address outlasts a `deploy`."""
    (folder / "tally.py").write_text(RULES)
    with (
        Daemon(folder, listen("web"), [f"--game={folder / 'tally.py'}"]) as daemon,
        Relay(lambda: daemon["web"]) as relay,
    ):
        yield daemon, relay


def deploy(daemon, relay, rules):
    relay.is_down = True
    (daemon.folder / "tally.py").write_text(rules)
    daemon.restart()
    relay.is_down = False
