import copy
import pickle
import subprocess
import sys
from array import array

import pytest
from pydantic import ValidationError

from gameserver import Action, Game, IllegalMove, Turn, action
from gameserver.games.coin_race import CoinRace
from gameserver.games.gomoku import Gomoku
from gameserver.games.maze import Maze
from gameserver.testing import Match, Reason, RuleError, check
from tests.support.examples import ConnectFour, Holdem, LightCycles, Whist


class Divide(Game):
    name = "divide"
    seats = ("a", "b")

    quotients: list[float] = []

    @action
    def divide(self, turn: Turn, by: bool) -> None:
        self.quotients.append(0)
        self.quotients[-1] = 1 / by
        turn.draw()


def test_seats_act_by_position_by_name_or_with_an_action():
    match = Match(ConnectFour)
    red, yellow = match.seats
    red.drop(3)
    yellow.drop(x=3)
    match.act(red, Action("drop", {"x": 3}))
    match.play("drop", 3)
    assert [match.game.board[3, y] for y in (5, 4, 3, 2)] == [red, yellow, red, yellow]
    assert (match.on_turn, match.outcome, match.winner) == ((red,), None, None)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda match: match.seats[1].drop(0), IllegalMove, "not your turn"),
        (lambda match: match.play("drop", 7), IllegalMove, "less than or equal to 6"),
        (lambda match: match.play("drop", 1, 2), TypeError, r"Too many arguments for drop\(x\)"),
        (lambda match: match.play("drop", 1, x=2), TypeError, "Too many arguments"),
        (lambda match: match.seats[0].dorp(1), AttributeError, "no action dorp. Try drop"),
        (lambda match: match.tick(), TypeError, "no tick_time"),
        (lambda match: match.join(), IllegalMove, "no on_join"),
        (lambda match: match.leave(2), IllegalMove, "not playing"),
        (lambda match: Match(ConnectFour, 3), ValueError, "is for 2 players, not 3"),
        (lambda match: Match(Whist, 2), ValueError, "is for 3 to 6 players, not 2"),
        (lambda match: Match(Gomoku, options={"sise": 9}), ValidationError, "sise"),
    ],
)
def test_misuse_says_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call(Match(ConnectFour))


def test_a_position_that_the_test_sets_up_outlives_a_refusal():
    match = Match(ConnectFour)
    red, _ = match.seats
    for y in range(6):
        match.game.board[0, y] = red
    with pytest.raises(IllegalMove, match="full"):
        red.drop(0)
    assert [each.args["x"] for each in red.legal_actions()] == [1, 2, 3, 4, 5, 6]
    assert match.view()["board"]["cells"][0] == 0


def test_a_failing_rule_keeps_its_cause_and_leaves_no_trace():
    match = Match(Divide)
    with pytest.raises(RuleError, match=r"test_testing.py:\d+: ZeroDivisionError") as failure:
        match.play("divide", False)
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    assert match.game.quotients == []


def test_options_and_lasting_actions_reach_setup():
    assert Match(Gomoku, options={"size": 9}).game.board.width == 9
    assert Match(Maze, lasting=[(0, Action("choose_map", {"number": 2}))]).game.map == 2


def test_the_seed_fixes_the_deal_and_the_random_play():
    def played(seed):
        match = Match(Whist, 4, seed=seed)
        return match.game.model_dump(), match.play_out(), match.game.model_dump()

    assert played(1) == played(1) != played(2)


def test_leaving_ends_a_duel_and_nothing_can_follow():
    match = Match(ConnectFour)
    match.leave(0, Reason.RESIGNED)
    assert (match.winner, match.outcome.reason, match.playing) == (1, "resigned", (1,))
    with pytest.raises(IllegalMove, match="over"):
        match.play("drop", 0)


def test_a_latecomer_scores_until_the_time_is_up():
    match = Match(CoinRace)
    latecomer = match.join()
    latecomer.score(5)
    match.time_up()
    assert (match.winner, match.outcome.scores) == (latecomer, (0, 5))


def test_ticks_stop_at_the_end():
    match = Match(LightCycles)
    match.tick(1000)
    assert match.game.riders == [(14, 15), (16, 15)]


def test_random_play_that_does_not_end_is_an_error_unless_time_can_run_out():
    assert Match(CoinRace).play_out(steps=20).reason == "score"
    with pytest.raises(AssertionError, match="has not ended in 3 steps"):
        Match(ConnectFour).play_out(steps=3)


def test_check_fails_a_test_with_its_report():
    with pytest.raises(AssertionError, match=r"(?s)an exception.*divide\(by=False\)"):
        check(Divide)


def test_it_needs_neither_twisted_nor_sockets():
    code = "import sys, gameserver.testing; print('twisted' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_move_text_is_of_the_action_or_the_timeout_that_has_just_happened():
    match = Match(Holdem, 3)
    match.play("raise_by", 30)
    assert match.move_text() == "raises by 30"
    match.wait(31)
    assert match.move_text() == "folds"
    match.wait(29 + 4)  # another fold, and then the next hand is dealt
    with pytest.raises(ValueError, match="straight after"):
        match.move_text()
    plain = Match(ConnectFour)
    plain.play("drop", 0)
    assert plain.move_text() is None


class Int64:
    """Like NumPy's, it is no `int`."""

    def __init__(self, number):
        self.number = number

    def __index__(self):
        return self.number


def test_another_librarys_integers_serve_as_arguments_seeds_and_counts():
    match = Match(ConnectFour)
    match.play("drop", Int64(2))
    assert match.game.board[2, 5] == 0
    assert Match(Whist, Int64(4), seed=Int64(7)).game == Match(Whist, 4, seed=7).game


def test_an_array_serves_as_a_list():
    class Listing(Divide):
        @action
        def note(self, turn: Turn, numbers: list[float]) -> None:
            self.quotients = numbers

    match = Match(Listing)
    match.play("note", array("d", [0.5, 2]))
    assert match.game.quotients == [0.5, 2]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_match_plays_on_as_the_match_does(clone):
    match = Match(Holdem, 3, seed=4)
    match.play("raise_by", 30)
    twin = clone(match)
    assert twin.move_text() == "raises by 30"
    outcome = twin.play_out()
    assert match.outcome is None
    assert (match.play_out(), match.view(), match.now) == (outcome, twin.view(), twin.now)
    assert clone(match).outcome == outcome
