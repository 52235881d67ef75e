"""The tools, given a rule module with two versions of one game."""

import json

import pytest
from click.testing import CliRunner

from gameserver.codecs.stdio import messages
from gameserver.tools.cli import main
from gameserver.tools.cli.commands.bot import _local_rules
from gameserver.tools.dev.position import Replayer
from gameserver.tools.dev.steps import Setup

RULES = """
from random import Random
from typing import Annotated, Literal

from gameserver import AsJson, Game, action

class Old(Game):
    name = "pick"
    seats = ("a", "b")

    @action
    def pick(self, turn, number: Literal[1, 2]):
        turn.win() if number == self.version else turn.lose()

class New(Old):
    version = 2
    bonus: int = 0

"""
INEXACT = """
class Bags(Old):
    version = 3
    bag: Annotated[Random, AsJson(lambda _: "a bag", lambda _: Random(0))] = Random(1)
    _hidden: Random = Random(1)
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "pick.py").write_text(RULES)
    return path


def run(*args, **options):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result.output


def test_games_lists_the_versions(file):
    assert "pick (2 players, turns, version 2; also loaded: 1)" in run("games", "--game", file)


def test_types_bot_and_dev_use_the_newest(file):
    types = run("types", file)
    assert (types.count("namespace"), "bonus" in types) == (1, True)
    assert _local_rules(str(file), ()).version == 2
    replayer = Replayer(file)
    assert replayer.load() == ["pick"]
    assert replayer.show(Setup(), [], 0)["state"] == {"bonus": 0}


def test_check_checks_each_and_names_what_cannot_be_stored(file):
    file.write_text(file.read_text() + INEXACT)
    lines = run("check", file, "--matches", 2).splitlines()
    assert [each.partition(": no fault")[0] for each in lines if "no fault" in each] == [
        f"pick, version {number}" for number in (3, 2, 1)
    ]
    inexact, lost = [each for each in lines if "cannot be stored" in each]
    assert ("self.bag" in inexact, "again from its JSON" in inexact) == (True, True)
    assert ("self._hidden" in lost, "suspended" in lost) == (True, True)


def test_the_built_in_bot_plays_each_match_by_its_own_version(file):
    legal = [{"name": "pick", "args": {"number": number}} for number in (1, 2)]
    turn = {"type": "turn", "seat": 0, "view": {}, "legal": legal, "optional": False}
    turn |= {"playing": [0, 1], "on_turn": [0], "time_left": 10, "bank": None}
    told = [messages.hello("pick", {})]
    for version in 1, 2:
        told += [messages.start(0, "ab", {}, version), turn]
    lines, rules = "\n".join(map(json.dumps, told)), {"GAMESERVER_RULES": str(file)}
    answers = run("searcher", "--stdio", "--playouts", 20, input=lines, env=rules)
    assert [*map(json.loads, answers.splitlines())] == legal


def test_the_help_has_preflight():
    assert "preflight" in run("--help")
