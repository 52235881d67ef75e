"""The checks of tournaments that take too long for every run."""

import os
import signal
import subprocess

import pytest

from gameserver.tools.contests.statistics import Sprt
from tests.support.contests import Contest, hand_in, piped, sprt_error_rate, unruly
from tests.support.daemon import BIN, eventually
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


@pytest.mark.parametrize("build", [[], ["sh", "-c", "echo Stalled.; sleep 100"]])
def test_ctrl_c_at_the_terminal_makes_no_bot_forfeit(tmp_path, stack, build):
    (tmp_path / "b").mkdir()
    stalling = unruly("gate", "/") | {"folder": "b", "build": build}
    contest = Contest(tmp_path, {"a": piped(), "b": stalling}, game="gomoku", move_time=100)
    command = [BIN / "gameserver", *contest.arguments]
    running = stack.enter_context(subprocess.Popen(command, process_group=0))
    stack.callback(running.kill)
    eventually(lambda: any("Stalled." in it.read_text() for it in contest.out.rglob("b.log")), 60)

    os.killpg(running.pid, signal.SIGINT)

    assert running.wait(30) == 1
    assert contest.table("games") == []
    eventually(lambda: not contest.processes())


def test_a_build_that_never_ends_fails(tmp_path):
    slow = {"folder": str(hand_in(tmp_path / "b", "piped.py")), "build": "sleep 100"}
    contest = Contest(tmp_path, {"a": piped(), "b": slow}, build_time=1)
    assert "Its build failed. It did not end within 1 s." in contest.run()


def test_results_in_the_bots_own_folder_are_hidden_too(tmp_path):
    nosy = {"command": ["sh", "-c", "ls data games; cat terms.json register.json"]}
    contest = Contest(tmp_path, {"a": piped(), "b": nosy}, games_per_pair=1)
    contest.out = tmp_path
    contest.run()
    (log,) = contest.logs("b")
    assert "data:\n\ngames:\n" in log
    assert "{" not in log


def test_the_built_in_bot_loads_a_rule_module_from_a_folder_of_its_own(tmp_path):
    (tmp_path / "own").mkdir()
    searcher = {"command": "gameserver searcher --stdio --level easy", "folder": "own"}
    keys = {"game": "connect4", "games": [str(EXAMPLES / "connect4.py")], "move_time": 30}
    contest = Contest(tmp_path, {"a": piped(), "b": searcher}, **keys)
    contest.run()
    assert {row["forfeits"] for row in contest.table("standings")} == {"0"}
