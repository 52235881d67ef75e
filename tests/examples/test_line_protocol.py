import pytest

from gameserver.codecs.xmlbot.client import XmlBotClient
from tests.support.daemon import Daemon, listen, run_cli
from tests.support.plugins import EXAMPLES, Netcat


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, lines_env):
    config = listen("web") + listen("lines", game="connect4") + listen("xmlbot", game="connect4")
    args = ["--game", EXAMPLES / "connect4.py"]
    with Daemon(tmp_path_factory.mktemp("daemon"), config, args, env=lines_env) as daemon:
        yield daemon


@pytest.fixture
def netcat(daemon, stack):
    return lambda: stack.enter_context(Netcat(daemon["lines"]))


@pytest.fixture
def pair(netcat):
    first, second = netcat(), netcat()
    first.ask("hello Ada")
    second.ask("hello Bob")
    first.until("turn")
    return first, second


def test_connect_four_is_played_between_typed_lines_and_an_xml_bot(daemon, netcat, stack):
    typist, bot = netcat(), stack.enter_context(XmlBotClient(daemon["xmlbot"], 30))
    assert typist.ask("hello Typist").endswith(" connect4")
    bot.hello("Robot")
    bot.params()
    for _ in range(3):
        typist.until("turn")
        assert typist.ask("drop 3") == "ok"
        assert bot.opponent().values == (3,)
        bot.move([4])
        assert typist.until("move 1") == "move 1 drop 4"
    assert typist.ask("drop 3") == "ok"

    assert typist.until("end") == "end win 0"
    assert typist.heard[-5:-1] == ["| . . . 0 . . ."] + ["| . . . 0 1 . ."] * 3
    assert bot.opponent().winner == "Typist"
    match = daemon.match_of("Typist")
    assert (match["protocols"], match["winner"]) == (["lines", "xmlbot"], "Typist")
    assert [each["args"]["x"] for each in match["actions"]] == [3, 4, 3, 4, 3, 4, 3]


def test_mistakes_get_their_reason_and_play_goes_on(pair):
    first, second = pair
    assert second.ask("drop 1") == "error It is not your turn."
    assert first.ask("jump") == first.ask("drop 1 2") == "error Try: drop x, quit"
    assert first.ask("drop") == "error x: Field required."
    assert first.ask("drop 7") == "error x: Input should be less than or equal to 6."
    assert first.ask("drop " + "[" * 5000).startswith("error x: Input should be a valid integer")
    assert first.ask("\r\n  drop 6\r") == "ok"


def test_quitting_loses_and_ends_the_connection(pair):
    first, second = pair
    first.send("quit")
    assert second.until("end") == "end left 1"
    with pytest.raises(EOFError):
        second.receive()


def test_hello_comes_first_and_may_name_any_game_that_is_played_in_turns(netcat):
    client = netcat()
    assert client.ask("drop 3") == "error Begin with: hello NAME [GAME]"
    assert client.ask("hello Ada maze") == "error That game cannot be played here."
    assert client.ask("hello Ada paper_soccer").endswith(" paper_soccer")


def test_an_endless_line_is_told_why_it_is_closed(netcat):
    client = netcat()
    assert client.ask("x" * 140_000) == "error A line is longer than 131,072 bytes."
    with pytest.raises(EOFError):
        client.receive()


def test_games_lists_the_installed_protocol(lines_env):
    rows = [line.split(maxsplit=1) for line in run_cli("games", env=lines_env).stdout.splitlines()]
    assert ["lines", "yes"] in rows
    assert ["lines", "no: nobody types fast enough for a real-time game"] in rows
