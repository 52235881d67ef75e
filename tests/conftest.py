import sys
from contextlib import ExitStack
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from benchmarks.backends import Postgres, postgres_program  # noqa: E402
from tests.support.daemon import Daemon  # noqa: E402
from tests.support.needs import lacking  # noqa: E402
from tests.support.plugins import lines_env  # noqa: E402, F401

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    """Loading a rule module puts its folder on the path."""
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_daemon(tmp_path, stack):
    """Starts daemons, each in a folder of its own, and stops them after the test."""
    numbers = count()

    def start(config=None, **options):
        return stack.enter_context(Daemon(tmp_path / f"daemon{next(numbers)}", config, **options))

    return start


@pytest.fixture(scope="session")
def postgres():
    if not postgres_program("initdb"):
        lacking("PostgreSQL is not installed")
    with Postgres() as server:
        yield server
