import re
import subprocess
import sys
from typing import Annotated, Literal

import numpy as np
import pytest
from pettingzoo import test as zoo
from pettingzoo.utils.wrappers import TerminateIllegalWrapper
from pydantic import Field

from gameserver import Action, Game, IllegalMove, action
from gameserver.games.paper_soccer import PaperSoccer
from gameserver.pettingzoo import env
from gameserver.testing import Match
from gameserver.tools.bots.policy import Situation
from tests.support.examples import (
    ConnectFour,
    Hanabi,
    Harbour,
    LightCycles,
    RockPaperScissors,
    Werewolf,
    Whist,
)
from tests.support.needs import ROOT
from tests.support.training import allowed, play, seen_by, started

LONG = [pytest.param(each, marks=pytest.mark.long) for each in (Hanabi, Harbour)]


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # about dicts, as for its own games
@pytest.mark.parametrize("game", [ConnectFour, PaperSoccer, Whist, RockPaperScissors, *LONG])
def test_pettingzoos_own_tests_pass(game):
    zoo.api_test(env(game))
    zoo.seed_test(lambda: env(game))


def test_a_seed_decides_this_deal_and_the_next():
    game = env(Whist, players=4, options={"cards": 3})

    def deals(seed):
        game.reset(seed=seed)
        first = allowed(game)
        game.reset()
        return first, allowed(game)

    first, second = deals(1)
    assert len(first) == 3
    assert first != second
    assert deals(np.int64(1)) == (first, second) != deals(2)


def test_an_illegal_action_is_refused_and_changes_nothing():
    game = started(ConnectFour)
    play(game, *[0] * 6)
    before = seen_by(game, 0)
    for index in 0, 7, -1, None:
        with pytest.raises(IllegalMove, match=r"player_0 cannot take .* \[1, 2, 3, 4, 5, 6\]"):
            game.step(index)
    assert seen_by(game, 0) == before


def test_pettingzoos_wrapper_makes_an_illegal_action_lose():
    game = TerminateIllegalWrapper(env(ConnectFour), illegal_reward=-1)
    game.reset()
    play(game, *[0] * 7)
    assert game.rewards == {"player_0": -1, "player_1": 0}


def test_a_step_needs_a_running_match():
    game = env(ConnectFour)
    with pytest.raises(RuntimeError, match="No match has begun"):
        game.step(0)
    game.reset()
    play(game, 0, 1, 0, 1, 0, 1, 0, None, None)
    with pytest.raises(RuntimeError, match="is over"):
        game.step(0)


class Essay(Game):
    name = "essay"
    seats = ("a", "b")

    async def setup(self, table):
        await table.ask(0, "Your name?", str)


@pytest.mark.parametrize(
    ("game", "keys", "words"),
    [
        (LightCycles, {}, "runs in real time"),
        (Werewolf, {}, "action attack cannot be listed from its signature"),
        (Essay, {}, "answers to 'Your name\\?' cannot be listed"),
        (Whist, {"players": 2}, "is for 3 to 6 players, not 2"),
        (Whist, {"options": {"cards": 99}}, "less than or equal to 8"),
        (Whist, {"render_mode": "human"}, "only render_mode"),
        (Whist, {"observe": lambda view, seat: np.array(view["hands"])}, "an array of numbers"),
    ],
)
def test_what_cannot_be_an_environment_says_why(game, keys, words):
    with pytest.raises(ValueError, match=words):
        env(game, **keys)


def test_without_the_extra_the_import_names_it():
    code = "import sys; sys.modules['pettingzoo'] = None; import gameserver.pettingzoo"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[pettingzoo]'" in result.stderr.splitlines()[-1]


class Loose(Game):
    """It lists its actions in other forms than their signature does."""

    name = "loose"
    seats = ("a", "b")

    @action
    def bid(self, turn, what: Literal[1] | bool, times: Annotated[int, Field(ge=1, le=2)] = 2):
        turn.win()

    def legal_actions(self, seat):
        return [Action("bid", {"what": True}), Action("bid", {"times": 1, "what": 1})]


def test_listed_actions_are_found_in_any_order_and_without_their_defaults():
    game = started(Loose)
    assert repr([each.args for each in allowed(game)]) == repr(
        [{"what": 1, "times": 1}, {"what": True, "times": 2}]
    )


def test_an_index_and_an_action_give_each_other():
    game = env(Whist)
    assert [game.index_of(game.action_of(index)) for index in range(52)] == list(range(52))
    assert game.action_of(np.int64(0)) == Action("play", {"card": "2C"})
    with pytest.raises(ValueError, match="No action has the index 52"):
        game.action_of(52)
    with pytest.raises(ValueError, match="not an action of whist"):
        game.index_of(Action("play", {"card": "1C"}))


def test_a_situation_is_encoded_as_in_training_by_any_environment_of_the_game():
    game, match = started(PaperSoccer), Match(PaperSoccer)
    for direction in 1, 2, 4:
        game.step(direction)
        match.play("step", direction)
    [seat] = match.on_turn
    view = seat.view()
    view["used"] = dict(reversed(view["used"].items()))  # as patches may leave it
    situation = Situation(int(seat), view, tuple(seat.legal_actions()), None, (), {})
    encoded = env(PaperSoccer).encode(situation)
    assert {key: each.tolist() for key, each in encoded.items()} == seen_by(game, seat)


def test_an_observe_function_gets_the_seats_own_view_and_sets_the_space():
    def held(view, seat):
        return np.array([[card != "?" for card in hand] for hand in view["hands"]])

    game = started(Whist, options={"cards": 2}, observe=held)
    assert game.observation_space("player_1").contains(game.observe("player_1"))
    assert seen_by(game, 1)["observation"] == [[0, 0], [1, 1], [0, 0]]


def test_an_observe_function_must_keep_its_shape():
    game = started(PaperSoccer, observe=lambda view, seat: view["path"])
    game.step(0)
    with pytest.raises(ValueError, match=r"shape \(1, 3\), but at first float32 in the shape"):
        game.last()


def test_render_shows_what_a_watcher_sees():
    game = started(Whist, options={"cards": 1}, render_mode="ansi")
    assert '"hands":[["?"],["?"],["?"]]' in game.render()


def test_the_manuals_code_runs(capsys):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/training.md").read_text(), re.S):
        exec(code, names)
    assert capsys.readouterr().out in ("0\n", "1\n")
    assert names["game"].observation_space("player_0")["observation"].shape == (3,)
