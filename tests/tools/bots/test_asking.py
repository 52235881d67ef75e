"""The built-in bot in games whose rules ask and call."""

import asyncio
import json
from inspect import getsource
from random import Random

import pytest

from gameserver import Action, Game, IllegalMove, action
from gameserver.client import connect
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.tools.bots import piped
from gameserver.tools.bots.asking import search_asking
from gameserver.tools.bots.player import TreeSearch, at_random, play_match
from gameserver.tools.bots.policy import load_policy
from gameserver.tools.bots.thinking import Level, Thinker
from tests.support.daemon import Daemon, listen

EFFORT = Level(60, 60)


def reward():
    return None


class Doors(Game):
    """The rival picks a door. Behind the last it wins, and behind the others it loses."""

    name = "doors"
    seats = ("a", "b")

    word: str | None = None

    @action
    async def knock(self, turn):
        other = 1 - turn.seat
        self.word = await turn.ask(turn.seat, "Who is there?", str, "")
        if (door := await turn.ask(other, "Which door?", range(8), 6)) < 6:
            raise IllegalMove("It is locked.")
        await turn.ask(turn.seat, "Open it?", [True])
        await turn.call(reward)
        turn.award(other if door == 7 else turn.seat)

    @action
    def wait(self, turn):
        turn.keep()
        self.word = None


RULES = Rules(Doors)


def test_search_looks_through_questions_and_makes_no_call(monkeypatch):
    monkeypatch.setitem(globals(), "reward", pytest.fail)
    referee = Referee.start(RULES, RULES.default_options, "", 2)
    referee.play(0, [Action("knock", {})])
    referee.play(0, [search_asking(referee, 0, Random(0), 20)])
    choices = {search_asking(referee, 1, Random(seed), 20).args["value"] for seed in range(5)}
    assert choices == {7}
    assert referee.position.question_for(1).text == "Which door?"


def over_stdio(word):
    """The bot's answers, if it is told that the rival said "hi" and is shown this word."""
    question = {"text": "Which door?", "choices": list(range(8)), "schema": None}
    turn = {"seat": 1, "view": {"word": word}, "time_left": None, "bank": None}
    told = [
        {"type": "hello", "game": "doors"},
        {"type": "start", "players": ["a", "b"], "options": {}},
        {"type": "action", "seat": 0, "name": "knock", "args": {}},
        {"type": "action", "seat": 0, "name": "answer", "args": {"value": "hi"}},
        *[{"type": "turn", "question": question, **turn}, {"type": "refused"}] * 8,
    ]
    thinker = Thinker(EFFORT, Random(1))
    lines = piped.answers(map(json.dumps, told), {"doors": RULES}, thinker, Random(1))
    return [json.loads(line)["args"]["value"] for line in lines]


def test_over_stdio_it_searches_if_it_can_follow_and_never_repeats_a_refused_answer():
    followed, lost = over_stdio("hi"), over_stdio("something else")
    assert (followed[0], lost[0] != 7) == (7, True)
    assert sorted(followed) == sorted(lost) == list(range(8))


POLICY = """
def first(turn):
    if turn.question and turn.question.choices is None:
        return {"name": "answer", "args": {"value": "me"}}
    return turn.legal[0]
"""


def test_bots_play_on_a_daemon_through_typed_questions_and_refused_choices(tmp_path):
    (tmp_path / "mine.py").write_text(POLICY)
    (tmp_path / "doors.py").write_text(
        "from gameserver import Game, IllegalMove, action\n"
        + "\n".join(map(getsource, (reward, Doors)))
    )

    async def last_door(url, *strategies):
        async with connect(url, name="A") as one, connect(url, name="B") as other:
            rooms = [await each.quick_match("doors") for each in (one, other)]
            await rooms[0].until(lambda: rooms[0].match)
            rooms = rooms[::-1] if rooms[0].seat else rooms
            await asyncio.gather(*map(play_match, rooms, strategies))
            assert rooms[0].outcome.reason == "win"
            return 6 + rooms[0].outcome.winner

    policy, searcher = (
        load_policy(f"{tmp_path}/mine.py:first"),
        TreeSearch(RULES, Thinker(EFFORT, Random(0))),
    )
    with Daemon(tmp_path, listen("web"), ["--game=doors.py"]) as daemon:
        assert asyncio.run(last_door(daemon.url, at_random(Random(0)), policy)) == 6
        assert asyncio.run(last_door(daemon.url, policy, searcher)) == 7
        assert asyncio.run(last_door(daemon.url, policy, at_random(Random(0)))) in (6, 7)
