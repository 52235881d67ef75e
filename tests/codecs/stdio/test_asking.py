"""Engines in games whose rules ask and emit."""

import json

import pytest

from gameserver.framework.plugins import Plugins, by_name
from gameserver.games.coin_race import CoinRace
from gameserver.games.gomoku import Gomoku
from gameserver.games.maze import Maze
from gameserver.games.paper_soccer import PaperSoccer
from tests.codecs.stdio.test_adapter import Bot, meet
from tests.support.bazaar import Sparks
from tests.support.daemon import listen
from tests.support.rig import Rig
from tests.support.tolls import Tolls


def test_a_bot_gets_the_question_its_answers_and_the_events():
    _, bot, rival = meet("tolls", [Tolls])
    assert bot.read("turn")[0]["question"] is None
    bot.say('{"name": "charge"}')
    rival.play("answer", value=1)
    bot.read()
    rival.play("charge")
    _, event, turn = bot.read()
    assert event == {"type": "event", "name": "charged", "data": None, "text": ""}
    assert turn["question"] == {"text": "Pay how much?", "choices": [1, 2], "schema": None}
    bot.say(json.dumps(turn["legal"][1]))
    (turn,) = bot.read("turn")
    assert (turn["view"], turn["question"]) == ({"paid": 3}, None)


def test_in_a_world_a_question_is_not_optional_and_is_asked_again_after_a_bad_answer():
    rig = Rig(listen("stdio", game="sparks"), [Sparks])
    bot = Bot(rig)
    for choices in ["red", "blue"], ["axe", "bow"]:
        bot.say("null")
        turn = bot.read("turn")[-1]
        assert (turn["question"]["choices"], turn["optional"]) == (choices, False)
        bot.say(json.dumps(turn["legal"][1]))
    rig.wait(0.15)
    (turn,) = bot.read("turn")
    assert (turn["view"]["kit"], turn["optional"]) == (["blue", "bow"], True)


@pytest.mark.parametrize(
    ("protocol", "game"),
    [
        ("pbrain", Gomoku),
        ("gomokujson", Gomoku),
        ("xmlbot", PaperSoccer),
        ("superlab", Maze),
        ("objectpackets", CoinRace),
    ],
)
def test_a_protocol_that_cannot_ask_says_so(protocol, game):
    class Asking(game):
        name = game.name

        async def setup(self, table):
            await table.ask(0, "Ready?", [True])

    why_not = Plugins.load([]).protocols[protocol].why_not
    assert why_not(by_name([game])[game.name]) is None
    assert "rules that wait" in why_not(by_name([Asking])[game.name])
