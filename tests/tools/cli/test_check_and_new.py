import subprocess
import sys

import pytest
from click.testing import CliRunner

from gameserver.framework.loading import declare, games_in_file
from gameserver.tools.cli import main
from tests.support.plugins import EXAMPLES


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def test_a_new_game_passes_its_own_tests(run):
    assert run("new", "game", "my-game").exit_code == 0
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "3 passed" in done.stdout


@pytest.mark.parametrize(
    ("name", "file", "title"),
    [
        ("go9", "go9.py", "Go9"),
        ("grid", "grid.py", "GridGame"),
        ("none", "none.py", "NoneGame"),
        ("pass", "pass_game.py", "PassGame"),
        ("random", "random_game.py", "RandomGame"),
    ],
)
def test_names_that_python_has_taken_still_give_a_working_game(run, tmp_path, name, file, title):
    run("new", "game", name, "--into", "my games")
    [game] = games_in_file(tmp_path / "my games" / file)
    assert (declare(game).name, game.__name__) == (name, title)


@pytest.mark.parametrize("existing", ["mine.py", "test_mine.py", "gameserver.toml", "site"])
def test_new_never_overwrites(run, tmp_path, existing):
    (tmp_path / existing).write_text("precious")
    result = run("new", "game", "mine", "--web")
    assert result.output == f"Error: {existing} exists already, so nothing was written.\n"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("name", ["Chess", "../up", "9men", "", "gomoku"])
def test_new_refuses_a_name_that_the_daemon_would(run, tmp_path, name):
    result = run("new", "game", name)
    assert (result.exit_code, result.output.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])


def test_check_prints_the_way_to_a_fault_and_fails(run, tmp_path):
    run("new", "game", "mine")
    assert run("check", "mine.py").output.startswith("mine: no fault in 100 matches")
    rules = tmp_path / "mine.py"
    rules.write_text(rules.read_text().replace("turn.draw()", "pass"))
    result = run("check", "mine.py")
    assert result.exit_code == 1
    assert result.output.startswith("mine: a position with no legal action\n")
    assert result.output.count(".mark(") == 9


def test_check_takes_options(run):
    whist = EXAMPLES / "whist.py"
    assert "(18 steps)" in run("check", whist, "--matches=4", "--option", "cards=1").output
    assert "Did you mean 'cards'?" in run("check", whist, "--option", "card=1").output
    assert "give KEY=VALUE" in run("check", whist, "--option", "cards").output


@pytest.mark.parametrize(
    ("source", "words"),
    [(None, "no such file"), ("def f(:", "bad.py:1: SyntaxError"), ("", "no subclass")],
)
def test_check_says_in_one_line_why_a_file_cannot_be_loaded(run, tmp_path, source, words):
    if source is not None:
        (tmp_path / "bad.py").write_text(source)
    result = run("check", "bad.py")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert words in result.output
