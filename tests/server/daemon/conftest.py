import pytest

from tests.support.daemon import Daemon, all_listeners, listen


@pytest.fixture(scope="package")
def daemon(tmp_path_factory):
    config = all_listeners(gomokujson={"countdown": 0}) + listen("xmlbot", game="gomoku")
    with Daemon(tmp_path_factory.mktemp("daemon"), config) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log
