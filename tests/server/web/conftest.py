import pytest

from tests.support.browser import browser, visit  # noqa: F401
from tests.support.daemon import Daemon
from tests.support.matches import config_with

EXAMPLES = "connect4", "light_cycles", "rock_paper_scissors", "whist"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    modules = (
        "tests/support/games.py",
        "tests/support/auction.py",
        "tests/server/web/teams.py",
        "tests/server/web/presses.py",
        *(f"examples/{name}.py" for name in EXAMPLES),
    )
    config = config_with(*modules, xmlbot={"move_time": 300})
    with Daemon(tmp_path_factory.mktemp("web"), config) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log
