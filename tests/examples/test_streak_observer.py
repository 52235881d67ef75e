from tests.support.daemon import eventually, listen
from tests.support.matches import finished_gomoku
from tests.support.needs import ROOT
from tests.support.plugins import EXAMPLES, install

PACKAGE = EXAMPLES / "streak_observer"


def test_once_installed_it_hears_every_match(start_daemon, stack, tmp_path):
    daemon = start_daemon(listen("web"), env=install(PACKAGE, tmp_path / "site"))
    for winner, loser in ("Bo", "Ada"), ("Ada", "Bo"), ("Bo", "Cy"), ("Ada", "Cy"):
        finished_gomoku(stack, daemon, winner, loser)
    eventually(lambda: "Ada has won 2 in a row at gomoku" in daemon.log)
    assert "Bo has won" not in daemon.log


def test_the_manual_quotes_it_as_it_is():
    source = (PACKAGE / "gameserver_streaks.py").read_text()
    assert source in (ROOT / "docs" / "write-an-observer.md").read_text()
