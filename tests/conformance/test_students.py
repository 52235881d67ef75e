"""A server that makes other choices than ours passes, and one that makes a mistake does not."""

import re

import pytest

from tests.conformance.command import conform, o_cases, only, repeat, verdicts
from tests.conformance.students import Maze, Soccer, server_that

FROM_1 = range(1, 9)


def judge(student, *args):
    protocol = "superlab" if isinstance(student, Maze) else "xmlbot"
    with server_that(student) as address:
        return conform(protocol, address, *args)


def test_goals_at_the_top_and_bottom_are_found_and_pass():
    cases = *o_cases("xmlbot"), *only("XB-9.9")
    run = judge(Soccer("goals at the top and bottom"), *cases)
    assert run.exit_code == 0, run.output
    assert "Found: The directions are 0,1,2,3,4,5,6,7, clockwise from +y." in run.output
    assert "Found: The goals are at the top and bottom, on the y axis." in run.output
    assert "differs XB-9.9" in run.output


def test_directions_from_1_are_found_and_pass():
    run = judge(Soccer(directions=FROM_1), *o_cases("xmlbot"))
    assert run.exit_code == 0, run.output
    assert "Found: The directions are 1,2,3,4,5,6,7,8, clockwise from +y." in run.output


@pytest.mark.parametrize("directions", ["8,9,6,3,2,1,4,7", "2,1,0,7,6,5,4,3", "5,0,3,6,1,7,2,4"])
def test_any_numbering_is_found_but_for_a_reflection(directions):
    numbers = directions.split(",")
    run = judge(Soccer(directions=map(int, numbers)), *only("XB-9.3"))
    assert run.exit_code == 0, run.output
    found = re.search(r"The directions are (\S+), clockwise", run.output)[1].split(",")
    reflections = [
        [numbers[(at + way * n) % 8] for n in range(8)] for at in (0, 4) for way in (1, -1)
    ]
    assert found in reflections


def test_numbers_that_cannot_be_found_are_inconclusive_until_they_are_given():
    student, cases = Soccer(directions=range(20, 28)), only("XB-7.2", "XB-9.3")
    run = judge(student, *cases)
    assert run.exit_code == 3
    assert (
        "Untested: XB-7, XB-9. The kit could not find this out. It needs -o directions="
        in run.output
    )
    assert judge(student, *cases, "-o", "directions=20,21,22,23,24,25,26,27").exit_code == 0


def test_a_goal_for_the_defender_is_inconclusive_and_fails_once_the_directions_are_given():
    student, case = Soccer("the defender wins"), only("XB-9.4")
    run = judge(student, *case)
    assert run.exit_code == 3
    assert "Either the defender wins, or the directions are 0,7,6,5,4,3,2,1." in run.output
    assert judge(student, *case, "-o", "directions=0,1,2,3,4,5,6,7").exit_code == 1
    assert judge(student, *case, "-o", "directions=0,7,6,5,4,3,2,1").exit_code == 0


def test_a_server_that_ends_with_its_admin_passes():
    run = judge(Maze("ends with its admin"))
    assert run.exit_code == 0, run.output
    assert "Found: The server ends when its admin leaves." in run.output
    assert "Held in part: SL-11." in run.output
    assert "O rules: 12 held." in run.output
    assert judge(Maze("ends with its admin"), *only("SL-11.2")).exit_code == 0


@pytest.mark.parametrize(
    ("student", "cases", "rule"),
    [
        (Soccer("refused lines stay"), ["XB-7.2"], "XB-7"),
        (Soccer("refused lines stay"), ["XB-25.1"], "XB-7"),
        (Soccer("cuts a long turn"), ["XB-7.13"], "XB-7"),
        (Soccer("the kicker wins"), ["XB-9.4"], "XB-9"),
        (Maze("id is the count"), ["SL-13.2"], "SL-1"),
        (Maze("id is the count", "ends with its admin"), ["SL-20.1"], "SL-1"),
        (Maze("anyone stops"), ["SL-20.1"], "SL-9"),
        (Maze("the race goes on"), [], "SL-11"),
    ],
    ids=lambda it: " and ".join(it.quirks) if hasattr(it, "quirks") else str(it),
)
def test_a_mistake_fails_the_rule_that_it_breaks_and_no_other(student, cases, rule):
    run = judge(student, *only(*cases), "--sessions", 2)
    assert run.exit_code == 1, run.output
    assert f"\nBroken: {rule}.\n" in run.output
    assert run.output.splitlines()[2].startswith(f"  rule     {rule} (O)")


def test_no_history_fails_its_own_rule_and_no_d_or_x_case():
    cases = only("XB-10.3", "XB-8.4", "XB-16.2", "XB-16.6", "XB-20.1")
    run = judge(Soccer("no history"), *cases, "--verbose")
    assert "\nBroken: XB-10.\n" in run.output
    assert [it for it, verdict in verdicts(run).items() if verdict in ("failed", "error")] == [
        "XB-10.3"
    ]


def test_a_failed_session_is_shortened_and_its_command_repeats_it():
    with server_that(Maze("id is the count")) as address:
        run = conform("superlab", address, *only("SL-20.1"), "--seed", 7)
        again = repeat(run)
    steps = re.search(r"--steps (\S+)", run.output)[1]
    assert len(steps.split(",")) <= 5
    assert again.exit_code == 1
    assert f"--steps {steps}\n" in again.output
    assert judge(Maze(), *only("SL-20.1"), "--steps", steps).exit_code == 0
