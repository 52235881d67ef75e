import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from gameserver.codecs.xmlbot.client import Refused, play
from tests.support.contests import c_bot
from tests.support.daemon import listen


def test_c_and_python_bots_play_on_after_the_daemon_is_killed(tmp_path, start_daemon, stack):
    daemon = start_daemon(listen("web") + listen("xmlbot", game="gomoku"))
    host, port = address = daemon["xmlbot"]
    same_port = listen("xmlbot", f"tcp:{port}:interface={host}", game="gomoku")
    daemon.config.write_text(listen("web") + same_port)
    command = [c_bot(tmp_path, "sea", "--game", "gomoku"), host, str(port)]
    opponent = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(opponent.kill)
    asked = []

    def choose(match):
        asked.append(len(match.turns) // 2)
        if len(asked) == 3:
            daemon.restart(signal.SIGKILL)
        return asked[-1], 0

    end = play(address, "snake", choose)

    assert asked == [0, 1, 2, 2, 3, 4]
    assert (end.winner, end.reason) == ("snake", "win")
    assert opponent.communicate(timeout=30)[0] == "snake won (win).\n"


def test_a_python_bot_hears_each_refusal_and_the_third_ends_it(start_daemon):
    address = start_daemon(listen("xmlbot", game="gomoku"))["xmlbot"]
    refusals = []

    def off_the_board(match):
        refusals.append(match.refusal)
        return 99, 99

    with ThreadPoolExecutor() as pool:
        sound = pool.submit(play, address, "sound", lambda match: (0, 0))
        with pytest.raises(Refused, match="off the board"):
            play(address, "wild", off_the_board)

    assert [each and "off the board" in each for each in refusals] == [None, True, True]
    assert sound.result().winner == "sound"


def test_with_no_match_to_resume_a_missing_server_is_an_error_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionRefusedError):
            play(unused.getsockname(), "early", lambda match: ())
