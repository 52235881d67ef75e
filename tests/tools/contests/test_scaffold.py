import subprocess
import sys

import pytest

from tests.support.contests import c_bot, new_bot
from tests.support.daemon import listen


@pytest.mark.parametrize(
    ("game", "options"), [("paper_soccer", {"width": 6, "goal": 4}), ("gomoku", {"size": 7})]
)
def test_new_bots_play_each_other_at_once_on_any_size(tmp_path, start_daemon, game, options):
    daemon = start_daemon(listen("web") + listen("xmlbot", game=game, **options))
    assert new_bot(tmp_path, "snake", "--game", game).exit_code == 0
    commands = [c_bot(tmp_path, "sea", "--game", game)], [sys.executable, tmp_path / "snake/bot.py"]

    bots = [
        subprocess.Popen([*each, *map(str, daemon["xmlbot"])], stdout=subprocess.PIPE, text=True)
        for each in commands
    ]
    said = [bot.communicate(timeout=60)[0] for bot in bots]

    match = daemon.match_of("sea")
    assert match["reason"] in ("win", "draw")
    assert said == [f"{match['winner'] or 'Nobody'} won ({match['reason']}).\n"] * 2


def test_an_existing_folder_is_left_alone(tmp_path):
    (tmp_path / "mine").mkdir()
    assert "exists already" in new_bot(tmp_path, "mine").output
    assert not list((tmp_path / "mine").iterdir())


@pytest.mark.parametrize("args", [['a"b'], ["x" * 65], [".."], ["a", "--game", 'b"']])
def test_a_name_that_could_not_stand_in_source_code_is_refused(tmp_path, args):
    assert "cannot be a name" in new_bot(tmp_path, *args).output
    assert not list(tmp_path.iterdir())
