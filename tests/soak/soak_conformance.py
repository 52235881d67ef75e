"""Whole runs against small servers. They wait for many messages that our daemon alone sends."""

import pytest

from tests.conformance.command import conform
from tests.conformance.students import Maze, Soccer, server_that

pytestmark = pytest.mark.timeout(900)

TWO_SCREENS = 100


@pytest.mark.parametrize(
    ("protocol", "student", "status"),
    [
        ("xmlbot", Soccer(), 0),
        ("xmlbot", Soccer("goals at the top and bottom", directions=range(1, 9)), 0),
        ("xmlbot", Soccer("refused lines stay"), 1),
        ("xmlbot", Soccer("cuts a long turn"), 1),
        ("xmlbot", Soccer("no history"), 1),
        ("xmlbot", Soccer("the defender wins"), 3),
        ("superlab", Maze(), 0),
        ("superlab", Maze("id is the count"), 1),
    ],
)
def test_the_verdict_is_right_and_the_report_is_short(protocol, student, status):
    with server_that(student) as address:
        run = conform(protocol, address, "--timeout", 3, "--sessions", 20)
    assert run.exit_code == status, run.output
    assert "The kit itself went wrong" not in run.output
    assert len(run.output.splitlines()) <= TWO_SCREENS
