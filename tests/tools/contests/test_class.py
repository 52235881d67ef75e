"""A folder of bots, and bots that change or leave between runs."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from gameserver.framework.settings import ConfigError
from gameserver.tools.contests.register import Register, version_of
from gameserver.tools.contests.terms import read_terms
from tests.support import needs
from tests.support.contests import Contest, hand_in, new_bot, piped
from tests.support.daemon import run_cli

pytestmark = pytest.mark.long

SMALL = {"game": "gomoku", "move_time": 60, "tail": "[options]\nsize = 5"}


def forfeits(contest):
    return {row["name"]: int(row["forfeits"]) for row in contest.table("standings")}


def test_a_class_is_built_and_plays_in_every_language_whatever_some_handed_in(tmp_path):
    for program in "cc", "make", "javac", "node":
        needs.program(program)
    (class_ := tmp_path / "class").mkdir()
    for language in "c", "java", "javascript", "python":
        new_bot(class_, language, "--language", language, "--game", "gomoku")
    for name in "empty", "__MACOSX":
        (class_ / name).mkdir()
    with (hand_in(class_ / "thief", "piped.py") / "bot.toml").open("a") as file:
        file.write(f'\nbuild = "cat {class_}/c/bot.c"')
    before = set(class_.rglob("*"))
    keys = {"gauntlet": "c", "games_per_pair": 1, "concurrency": 2}
    contest = Contest(tmp_path, {}, bots_folder="class", **keys, **SMALL)

    output = contest.run()

    sound = dict.fromkeys(["c", "java", "javascript", "python"], 0)
    assert forfeits(contest) == sound | {"empty": 1, "thief": 1}
    assert (
        f"empty cannot play, and forfeits its games. {class_}/empty/bot.toml is missing" in output
    )
    assert "thief cannot play, and forfeits its games. Its build failed." in output
    assert "No such file" in (contest.out / "builds" / "thief.log").read_text()
    assert set(class_.rglob("*")) == before


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("command = ", "Invalid value"),
        ('build = "make"', "command: Field required"),
        ('command = "python3"\nmemory = 9999', "unknown key 'memory'"),
        ('command = ""', "at least 1 item"),
        (f'command = "{"x" * 300}"', "there is no program"),
        ('command = "./bot"', "there is no program ./bot"),
        ('command = "python3"\nprotocol = "pbrain"', "only gomoku"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_in_a_bots_own_file_is_its_fault_alone(tmp_path, text, fault):
    (hand_in(tmp_path / "class" / "c", "piped.py") / "bot.toml").write_text(text)
    terms = read_terms(Contest(tmp_path, {"a": piped()}, bots_folder="class").file)
    assert "c/bot.toml: " in terms.bots[1].fault
    assert fault in terms.bots[1].fault


def test_a_repaired_bot_is_noticed_and_plays_its_swiss_games_again(tmp_path):
    for name in "abcd":
        hand_in(tmp_path / "class" / name, "piped.py")
    script = tmp_path / "class" / "d" / "piped.py"
    sound = script.read_text()
    script.write_text("a mistake")
    keys = {"bots_folder": "class", "games_per_pair": 1, "concurrency": 2, **SMALL}
    contest = Contest(tmp_path, {}, swiss_rounds=2, **keys)
    contest.run()
    before = contest.table("games")
    assert forfeits(contest)["d"] == 2

    script.write_text(sound)
    refused = run_cli(*contest.arguments)
    contest.write({}, swiss_rounds=3, withdrawn=["a"], **keys)
    contest.run("--again", "d")

    assert refused.returncode == 1
    assert "the files of d have changed" in refused.stderr
    assert set(forfeits(contest).values()) == {0}
    after = {(g["round"], *sorted([g["first"], g["second"]])): g for g in contest.table("games")}
    for game in before:
        names = sorted([game["first"], game["second"]])
        if names != ["a", "d"]:  # which a, being withdrawn, does not play again
            assert (after.pop((game["round"], *names))["match"] == game["match"]) != ("d" in names)
    ((number, *names),) = after
    assert (number, "a" in names) == ("3", False)
    for game in contest.table("games"):
        with (contest.out / game["folder"] / "replay.jsonl").open() as replay:
            assert json.loads(next(replay))["id"] == game["match"]


def test_swiss_results_with_no_register_and_numbered_rooms_still_count(tmp_path):
    contest = Contest(tmp_path, dict.fromkeys("abc", piped()), swiss_rounds=2, **SMALL)
    contest.run()
    games = contest.table("games")
    (contest.out / "register.json").unlink()
    with closing(sqlite3.connect(contest.out / "data" / "gameserver.db")) as db, db:
        for number, name in enumerate(["1.1", "1.2", "2.1", "2.2"], 1):
            names = f"Round {name}", f"Round {number}"
            db.execute("UPDATE matches SET room = replace(room, ?, ?)", names)

    contest.write(dict.fromkeys("abc", piped()), swiss_rounds=2, withdrawn=["b"], **SMALL)

    assert "Playing" not in contest.run()
    assert contest.table("games") == games


def test_a_bots_version_follows_its_command_and_its_files(tmp_path):
    hand_in(tmp_path / "a", "piped.py")
    (tmp_path / "b.py").touch()

    def versions(*words):
        bots = {"a": {"folder": "a"}, "b": {"command": ["python3", "b.py", *words]}}
        return [
            version_of(it, tmp_path, ()) for it in read_terms(Contest(tmp_path, bots).file).bots
        ]

    first = versions()
    (tmp_path / "a" / "__pycache__").mkdir()
    (tmp_path / "a" / "__pycache__" / "piped.pyc").touch()
    assert versions() == first
    assert versions("--fast")[1] != first[1]
    (tmp_path / "a" / "weights.txt").touch()
    (tmp_path / "b.py").write_text("pass")
    assert set(versions()).isdisjoint(first)


def test_a_changed_bot_needs_a_decision_and_the_same_command_can_be_run_again():
    register, played = Register(), {"a", "b"}
    register.admit({"a": "1", "b": "1"}, (), (), (), is_late=False)
    changed = {"a": "2", "b": "2"}

    with pytest.raises(ConfigError, match="files of b have changed"):
        register.admit(changed, played, ["a"], [], is_late=True)
    assert register.admit(changed, played, ["a"], ["b"], is_late=True) == ["a"]
    assert register.admit(changed, played, ["a"], ["b"], is_late=True) == []
    register.note_complete()
    assert register.admit(changed, played, ["a"], [], is_late=True) == ["a"]


def test_the_terms_cannot_change_under_stored_games_whose_replays_are_gone(tmp_path):
    bots, keys = dict.fromkeys("ab", piped()), {"games_per_pair": 1, **SMALL}
    contest = Contest(tmp_path, bots, **keys)
    contest.run()
    shutil.rmtree(contest.out / "games")

    contest.write(bots, **keys | {"move_time": 30})
    refused = run_cli(*contest.arguments)

    assert refused.returncode == 1
    assert "has games played with move_time = 60" in refused.stderr
