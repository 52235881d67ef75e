from tests.support.contests import Contest, piped
from tests.support.daemon import run_cli
from tests.support.suspensions import RULES


def test_a_slow_match_whose_rules_fail_is_aborted_and_the_run_ends(tmp_path):
    (tmp_path / "tally.py").write_text(RULES)
    bots = {"a": piped("last"), "b": piped("last")}
    keys = {"games": ["tally.py"], "games_per_pair": 1, "move_time": 24 * 3600, "sandbox": False}
    contest = Contest(tmp_path, bots, game="tally", **keys)
    done = run_cli("tournament", contest.file, "--out", contest.out)
    assert (done.returncode, "rule_error" in done.stdout) == (1, True), done.stdout + done.stderr
    assert "is suspended" in (contest.out / "tournament.log").read_text()
    assert [match.summary.outcome.reason for match in contest.matches()] == ["rule_error"]
