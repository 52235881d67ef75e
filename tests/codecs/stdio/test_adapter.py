import json

import pytest

from gameserver import Game, Table, Turn, action
from gameserver.framework.rooms import commands, events
from gameserver.protocol import LineDecoder
from tests.support.daemon import listen
from tests.support.examples import RockPaperScissors
from tests.support.rig import Rig

PLACE = '{"name": "place", "args": {"x": %d, "y": 0}}'


class Bot:
    def __init__(self, rig):
        self.peer = rig.connect("stdio", LineDecoder(2**20), lambda line: f"{line}\n".encode())
        self.say = self.peer.send

    def read(self, kind=None):
        told = map(json.loads, self.peer.read())
        return [each for each in told if kind in (None, each["type"])]


def meet(game="gomoku", games=()):
    """A bot in the first seat, and its rival."""
    rig = Rig(listen("stdio", game=game, move_time=2), games)
    bot, rival = Bot(rig), rig.player("Rival")
    rival.ok(commands.QuickJoin(rig.venue(game)))
    return rig, bot, rival


def test_a_bot_is_told_the_start_each_action_its_turns_and_the_end():
    _, bot, rival = meet()
    hello, start, turn = bot.read()
    assert (hello["game"], start["seat"], start["players"]) == ("gomoku", 0, ["Bot", "Rival"])
    assert (turn["legal"][0], turn["time_left"]) == (json.loads(PLACE % 0), 1.9)

    bot.say("thinking...", PLACE % 0)
    rival.play("place", x=5, y=5)
    rival.ok(commands.Resign())

    _, theirs, turn, end = bot.read()
    assert theirs == {"type": "action", "seat": 1, "name": "place", "args": {"x": 5, "y": 5}}
    assert (turn["view"]["last"], len(turn["legal"])) == ([5, 5], 223)
    assert (end["results"], end["reason"]) == (["win", "loss"], "resigned")


@pytest.mark.parametrize("bad", [PLACE % 99, "{'name': 'place'}", '{"args": {}}', "null"])
def test_a_bad_answer_is_refused_and_asked_again_and_the_third_in_a_row_loses(bad):
    _, bot, rival = meet()
    bot.say(bad)
    bot.say(PLACE % 0)
    rival.play("place", x=5, y=5)
    bot.read()
    for _ in range(2):
        bot.say(bad)
        assert [each["type"] for each in bot.read()] == ["refused", "turn"]
    bot.say(bad)
    assert rival.heard(events.Ended)[0].outcome.reason == "expelled"


def test_a_bot_learns_nothing_of_a_choice_that_is_made_at_the_same_time():
    _, bot, rival = meet("rps", [RockPaperScissors])
    bot.read()
    rival.play("choose", sign="paper")
    assert bot.read() == []
    bot.say('{"name": "choose", "args": {"sign": "rock"}}')
    (turn,) = bot.read("turn")
    assert turn["view"]["last_round"] == ["rock", "paper"]


class Patient(Game):
    name = "patient"
    seats = ("a", "b")
    said: list[int] = []

    @action
    def say(self, turn: Turn, number: int) -> None:
        self.said.append(number)

    def on_timeout(self, turn: Turn) -> None:
        self.said.append(0)


def test_an_answer_that_came_too_late_is_not_taken_for_the_next_turn():
    rig, bot, rival = meet("patient", [Patient])
    assert bot.read("turn")[0]["legal"] is None
    rig.wait(2.25)
    rival.play("say", number=1)
    assert bot.read("turn") == []

    bot.say('{"name": "say", "args": {"number": 2}}')
    assert bot.peer.connection.adapter.lateness == pytest.approx(0.25)
    assert bot.read("turn")[0]["view"] == {"said": [0, 1]}


class Counting(Game):
    name = "counting"
    seats = ("a", "b")
    pace = "realtime"
    tick_time = 0.1
    ticks: int = 0
    pressed: int = 0

    @action
    def press(self, turn: Turn) -> None:
        self.pressed += 1

    def on_tick(self, table: Table) -> None:
        self.ticks += 1


def test_in_real_time_a_bot_is_asked_after_each_tick_and_a_slow_one_misses_ticks():
    rig, bot, _ = meet("counting", [Counting])
    for answer, seconds in ("null", 0.11), ('{"name": "press"}', 0.5), ("null", 0.1):
        bot.say(answer)
        rig.wait(seconds)
    views = [(each["view"]["ticks"], each["view"]["pressed"]) for each in bot.read("turn")]
    assert views == [(0, 0), (1, 0), (2, 1), (7, 1)]


class Buzzer(Game):
    name = "buzzer"
    seats = ("a", "b")

    def setup(self, table: Table) -> None:
        table.pass_to()
        table.set_timer("hint", 5)

    def on_timer(self, table: Table, name: str) -> None:
        pass

    @action(off_turn=True)
    def buzz(self, turn: Turn) -> None:
        turn.win()


def test_a_bot_may_act_out_of_turn_or_let_the_chance_go():
    rig, bot, rival = meet("buzzer", [Buzzer])
    assert [each["optional"] for each in bot.read("turn")] == [True]
    bot.say("null")
    assert bot.read() == []
    rig.wait(5.1)
    bot.say(json.dumps(bot.read("turn")[0]["legal"][0]))
    assert rival.heard(events.Ended)[0].outcome.winner == 0
