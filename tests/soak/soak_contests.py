"""The checks of tournaments that take too long for every run."""

import pytest

from gameserver.tools.contests.statistics import Sprt
from tests.support.contests import Contest, piped, sprt_error_rate
from tests.support.plugins import EXAMPLES


@pytest.mark.parametrize("truth", ["H0", "H1"])
def test_sprt_errs_no_more_often_than_it_says(truth):
    rate = sprt_error_rate(Sprt(elo1=50), truth, runs=2000)
    print(f"With {truth} true, it erred in {rate:.1%} of the tests.")
    assert 0.03 <= rate <= 0.06


@pytest.mark.parametrize(
    ("game", "file", "bots"),
    [
        ("whist", "whist.py", [piped(), piped("last"), piped("last"), piped()]),
        ("rps", "rock_paper_scissors.py", [piped(), piped("last"), piped("second")]),
        ("light_cycles", "light_cycles.py", [piped("idle"), piped(), piped("idle")]),
    ],
)
def test_a_tournament_that_is_killed_ends_with_the_same_standings(
    tmp_path, stack, game, file, bots
):
    keys = {"game": game, "games": [str(EXAMPLES / file)], "seed": 1, "concurrency": 2}
    contests = []
    for name in "whole", "killed":
        (tmp_path / name).mkdir()
        contests.append(Contest(tmp_path / name, dict(zip("abcd", bots, strict=False)), **keys))
    whole, killed = contests

    print(whole.run())
    killed.run_with_a_kill(stack)

    assert {row["reason"] for row in whole.table("games")} <= {"win", "draw", "score"}
    assert any(row["winner"] for row in whole.table("games"))
    for table in "standings", "crosstable":
        assert killed.table(table) == whole.table(table)
