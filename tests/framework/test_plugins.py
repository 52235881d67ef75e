import re

import pytest

from gameserver.framework.loading import games_in_file
from gameserver.framework.plugins import Plugins
from gameserver.framework.settings import ConfigError
from gameserver.testing import Match
from tests.support.needs import ROOT
from tests.support.plugins import EXAMPLES
from tests.support.rig import INSTALLED

SOUND = """\
from gameserver import *
class Mine(Game):
    name = "mine"
    seats = ("a", "b")
    @action
    def go(self, turn, x: int):
        pass
"""


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("pass", "pass pass", ":7: SyntaxError"),
        ('"mine"', "1 / 0", ":3: ZeroDivisionError"),
        ("from gameserver", "from nowhere", ":1: ModuleNotFoundError"),
        ('name = "mine"', "", ":2: Mine: it needs a name"),
        ('"mine"', '"gomoku"', ":2: the name 'gomoku' is taken by"),
        ('("a", "b")', "2", ":2: Mine: it needs seats"),
        ('("a", "b")', '"ab"', ":2: Mine: it needs seats"),
        ("    @action\n", "", ":2: Mine: it has no method marked @action"),
        ("x: int", "x", ":2: Mine: each argument of go needs a name and a type"),
        ("x: int", "x: 'Nothing'", ":2: Mine: name 'Nothing' is not defined"),
        (", turn, x: int", "", ":2: Mine: the action go must be a method"),
        ("def go", "def view", ":2: Mine: view is a method of Game"),
        ("    @action", "    score: int\n    @action", ":2: Mine: the field score needs a default"),
        ("    @action", "    score = 0\n    @action", ":2: PydanticUserError: A non-annotated"),
        ("    @action", "    tick_time = 1\n    @action", ":2: Mine: tick_time and on_tick go"),
        ("@action", "@action(thin_by=('y',))", ":2: Mine: go has no argument 'y' to thin by"),
        ("@action", "@action(lasting=True)", ":2: Mine: go is lasting, so it needs when="),
        (
            "    @action",
            "    version = (1, 0)\n    @action",
            ":2: Mine: its version must be a whole",
        ),
        ("(Game)", "", ": it defines no subclass of gameserver.Game"),
    ],
)
def test_broken_module_is_refused_with_file_line_and_cause(tmp_path, old, new, complaint):
    file = tmp_path / "mine.py"
    file.write_text(SOUND.replace(old, new))
    with pytest.raises(ConfigError) as error:
        Plugins.load([file])
    assert str(error.value).startswith(f"{file}{complaint}")
    assert "\n" not in str(error.value)


def test_module_saved_on_windows_and_named_twice_loads_once(tmp_path):
    file = tmp_path / "random.py"
    file.write_text(SOUND, encoding="utf-8-sig", newline="\r\n")
    assert set(Plugins.load([file, file]).games) - set(INSTALLED.games) == {"mine"}


def test_framework_names_no_protocol_and_no_game():
    names = [*INSTALLED.games, *set(INSTALLED.protocols) - {"web"}, "soccer", "super-lab", "pbrain"]
    sources = list((ROOT / "framework").rglob("*.py"))
    pattern = re.compile(rf"\b({'|'.join(names)})\b|\b(SL|XB|GJ|OP|NP)-\d", re.IGNORECASE)
    assert len(sources) > 30
    assert [(path.name, m[0]) for path in sources if (m := pattern.search(path.read_text()))] == []


def test_a_game_still_plays_after_its_file_is_loaded_again():
    (first,), _ = (games_in_file(EXAMPLES / "hanabi.py") for _ in range(2))
    assert Match(first).on_turn == (0,)
