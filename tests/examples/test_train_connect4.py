import re
import subprocess
import sys

import pytest

from tests.support.daemon import BIN, Daemon, listen
from tests.support.plugins import EXAMPLES

SCRIPT = EXAMPLES / "train_connect4.py"


@pytest.mark.long
@pytest.mark.timeout(400)
def test_the_trained_agent_beats_random_play_here_and_through_a_daemon(tmp_path, stack):
    told = subprocess.check_output([sys.executable, SCRIPT, "12000"], cwd=tmp_path, text=True)
    assert int(re.search(r"won (\d+) of 1000", told)[1]) >= 950

    games = [f"--game={EXAMPLES / 'connect4.py'}"]
    daemon = stack.enter_context(Daemon(tmp_path, listen("web"), games))

    def start_bot(*args):
        command = [BIN / "gameserver", "bot", "connect4", f"--server={daemon.url}", "--matches=100"]
        bot = subprocess.Popen([*command, *args], stdout=subprocess.PIPE, text=True, cwd=tmp_path)
        stack.enter_context(bot)
        stack.callback(bot.kill)
        return bot

    start_bot("--name=Chance", "--strategy=random", "--seed=1")
    learner = start_bot("--name=Learner", f"--policy={SCRIPT}:choose")
    assert learner.stdout.read().count("Learner won match") >= 90
    assert learner.wait() == 0
