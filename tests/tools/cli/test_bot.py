import sys
from subprocess import PIPE, Popen

import pytest
from click.testing import CliRunner

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.tools.cli import main
from tests.support.daemon import BIN, Daemon, listen
from tests.support.plugins import EXAMPLES

CONNECT4 = EXAMPLES / "connect4.py"
TWO_GAMES = """
from gameserver import Game, Turn, action

class Riddle(Game):
    name = "riddle"
    seats = ("a", "b")

    @action
    def guess(self, turn: Turn, word: str) -> None:
        turn.win()

class Trap(Riddle):
    name = "trap"
    pace = "together"

    @action
    def guess(self, turn: Turn, right: bool) -> None:
        raise KeyError("planted")
"""
POLICIES = """
def first(turn):
    assert turn.time_left > 0 and turn.view
    return turn.legal[0]

async def guess(turn):
    return {"name": "guess", "args": {"word": f"seat {turn.seat} of {len(turn.legal)}"}}

def broken(turn):
    return turn.view["absent"]
"""


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    (folder / "two.py").write_text(TWO_GAMES)
    (folder / "mine.py").write_text(POLICIES)
    examples = "connect4", "light_cycles", "rock_paper_scissors", "whist"
    games = [*(EXAMPLES / f"{name}.py" for name in examples), folder / "two.py"]
    with Daemon(folder, listen("web"), [f"--game={game}" for game in games]) as daemon:
        yield daemon


@pytest.fixture
def start_bot(daemon, stack):
    """Returns once the bot is seated."""

    def start(*args):
        command = [BIN / "gameserver", "bot", "--server", daemon.url, *args]
        bot = stack.enter_context(Popen(command, stdout=PIPE, text=True, cwd=daemon.folder))
        stack.callback(bot.kill)
        assert " is in room " in bot.stdout.readline()
        return bot

    return start


@pytest.fixture
def refusal(daemon, monkeypatch):
    monkeypatch.chdir(daemon.folder)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*args):
        args = ["bot", "--server", daemon.url, *args]
        result = CliRunner().invoke(main, args, catch_exceptions=False)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1), result.output
        return result.stderr

    return run


def test_bots_play_out_a_game_with_secrets_without_its_rules(daemon, start_bot):
    ways = "--seed=1", "--strategy=random", "--policy=mine:first"
    bots = [start_bot("whist", f"--name=Card{n}", "--matches=2", way) for n, way in enumerate(ways)]
    for bot in bots:
        assert (bot.stdout.read().count(" won match "), bot.wait()) == (2, 0)
    match = daemon.match_of("Card0")
    assert (match["reason"], sum(match["scores"]), len(match["actions"])) == ("score", 7, 21)


def test_bots_choose_at_the_same_time(daemon, start_bot):
    bots = [start_bot("rps", "--name", f"Hand{n}", f"--seed={n}") for n in range(2)]
    assert [bot.wait(60) for bot in bots] == [0, 0]
    assert max(daemon.match_of("Hand0")["scores"]) == 2


def test_tree_search_beats_a_random_bot_at_connect_four(daemon, start_bot):
    start_bot("connect4", "--name=Chance", "--seed=1")
    searcher = start_bot(CONNECT4, "--name=Tree", "--seed=1", "--playouts=100", "--think=60")
    assert searcher.stdout.read().startswith("Tree won match ")
    assert daemon.match_of("Tree")["reason"] == "win"


def test_a_bot_joins_an_unlisted_room_and_goes_when_it_is_left_alone(daemon, start_bot):
    with NativeClient(daemon["web"], 30) as host:
        host.hello("Host")
        scene = host.create_room("connect4", listed=False)
        bot = start_bot("connect4", f"--room={scene.room.id}", f"--key={scene.key}")
        while host.wait_for(notices.RoomChanged).change != "ready":
            pass
        host.do("leave")
    assert (bot.stdout.read(), bot.wait()) == ("Nobody is left to play against.\n", 0)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("chess", "The daemon has no chess. It has "),
        ("light_cycles", "runs in real time"),
        ("whist --strategy=mcts", "it has secrets"),
        ("connect4 --strategy=mcts", "give its file as GAME"),
        ("absent.py", "there is no such file"),
        ("two.py", "two.py has riddle, trap. Name one"),
        ("riddle --rules=two.py", "give the game a legal_actions"),
        ("gomoku --policy=mine", "as in mine:choose"),
        ("gomoku --policy=absent:choose", "No module named 'absent'"),
        ("gomoku --policy=mine.py:absent", "mine.py has no function absent"),
        ("gomoku --room=999", "There is no such room."),
        ("gomoku --token=wrong", "That token is unknown"),
    ],
)
def test_what_the_bot_cannot_do_gets_one_line(refusal, args, words):
    assert words in refusal(*args.split())


def test_rules_that_fail_in_the_search_are_named(daemon, refusal):
    with NativeClient(daemon["web"], 30) as rival:
        rival.hello("Rival")
        room = rival.quick_match("trap").room.id
        assert "two.py:" in refusal("trap", "--rules=two.py", f"--room={room}")


def test_a_policy_plays_a_game_that_cannot_list_its_moves(daemon, start_bot, refusal):
    with NativeClient(daemon["web"], 30) as rival:
        bot = start_bot("riddle", "--policy=mine.py:guess", "--name=Sphinx")
        rival.hello("Rival")
        rival.quick_match("riddle")
        assert bot.wait(60) == 0
    assert daemon.match_of("Sphinx")["actions"][0]["args"] == {"word": "seat 0 of 0"}


def test_a_policy_that_fails_is_named_with_its_line(daemon, refusal):
    with NativeClient(daemon["web"], 30) as rival:
        rival.hello("Rival")
        room = rival.quick_match("rps").room.id
        assert "mine.py:10" in refusal("rps", "--policy=mine.py:broken", f"--room={room}")
