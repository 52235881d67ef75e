import json
import re
import signal
from collections import Counter
from urllib.request import ProxyHandler, build_opener

import pytest

from gameserver.codecs.native.client import NativeClient, Refused
from gameserver.framework.rules.entries import Acted
from tests.support.contests import Contest, c_bot, engine, new_bot, unruly
from tests.support.daemon import eventually, run_cli
from tests.support.needs import ROOT

pytestmark = pytest.mark.long

SEARCHER = "gameserver searcher {host} {port} --playouts 5"


def wins_in_journal(contest):
    finished = [m.summary for m in contest.matches() if m.summary.status == "finished"]
    return Counter(match.seats[match.outcome.winner].name for match in finished)


def wins_in_standings(contest):
    return Counter({name: wins for name, (wins, _, _) in contest.scores().items()})


def test_five_bots_finish_with_the_right_standings_and_leave_no_process(tmp_path):
    c_bot(tmp_path, "c")
    new_bot(tmp_path, "py")
    bots = {
        "c": "c/bot {host} {port}",
        "python": "python3 py/bot.py {host} {port}",
        "searcher": SEARCHER,
        "crasher": unruly("crash"),
        "hanger": unruly("hang"),
    }
    contest = Contest(tmp_path, bots, games_per_pair=1, move_time=2, concurrency=3)

    output = contest.run()

    assert contest.processes() == []
    games = contest.table("games")
    assert len({frozenset([game["first"], game["second"]]) for game in games}) == len(games) == 10
    forfeits = {"crasher": "disconnected", "hanger": "timeout"}
    for game in games:
        # Each fails on its first turn, so of two the one that begins loses.
        failing = [name for name in (game["first"], game["second"]) if name in forfeits]
        assert game["winner"] not in failing[:1]
        assert game["reason"] == (forfeits[failing[0]] if failing else "win")
        replay = (contest.out / game["folder"] / "replay.jsonl").read_text().splitlines()
        assert json.loads(replay[0])["id"] == game["match"]
    assert wins_in_standings(contest) == wins_in_journal(contest)
    assert {row["played"] for row in contest.table("standings")} == {"4"}
    assert set(list(contest.scores())[3:]) == {"crasher", "hanger"}
    for row in contest.table("crosstable"):
        assert sum(float(row[name] or 0) for name in bots) == contest.scores()[row["name"]][0]
    assert "crasher forfeited (disconnected). It was ended by signal 9" in output


def test_a_bot_out_of_time_loses_in_game_over_the_log_and_the_standings(tmp_path):
    bots = {"slow": unruly("hang"), "quick": unruly("gate")}
    contest = Contest(tmp_path, bots, game="gomoku", move_time=1.5, concurrency=2)

    output = contest.run()

    assert contest.scores() == {"quick": (2, 0, 0), "slow": (0, 0, 2)}
    assert [('reason="timeout"><name>quick</name>' in log) for log in contest.logs("slow")] == [
        True,
        True,
    ]
    assert (contest.out / "tournament.log").read_text().count('(timeout): "quick" won') == 2
    assert {match.summary.outcome.reason for match in contest.matches()} == {"timeout"}
    assert output.count("It took over 1.5 s for a move. No move had come") == 2


def test_each_kind_of_failure_loses_with_its_reason(tmp_path):
    (tmp_path / "script").write_text("no interpreter is named")
    (tmp_path / "script").chmod(0o700)
    bots = {name: unruly(name) for name in ("exit", "absent", "flood", "babble", "twice")}
    bots |= {"sound": unruly("gate"), "script": "./script {port}"}
    keys = {"gauntlet": "sound", "games_per_pair": 1, "start_time": 4, "output_bytes": 50_000}
    contest = Contest(tmp_path, bots, game="gomoku", concurrency=2, **keys)

    contest.run()

    assert contest.scores()["sound"] == (6, 0, 0)
    last_words = {name: contest.logs(name)[0].splitlines()[-1] for name in bots}
    for name, words in {
        "exit": "(disconnected). It never connected. It exited with status 3.",
        "script": "It could not be started: Exec format error.",
        "absent": "(timeout). It did not connect within 4 s.",
        "flood": "(expelled). It wrote over 50,000 bytes of output.",
        "babble": "(expelled). Third bad message in a row: The type 'nonsense' is unknown.",
    }.items():
        assert last_words[name].endswith(words)
    notes = {match.summary.outcome.note for match in contest.matches()}
    assert "It never connected. It exited with status 3." in notes
    assert any(note.startswith("Third bad message") for note in notes)
    assert "no such room" not in "".join(contest.logs("sound"))
    assert "Goodbye before hello" in contest.logs("exit")[0]
    assert "The second connection was refused." in contest.logs("twice")[0]
    assert len(contest.logs("flood")[0]) < 51_000
    assert contest.processes() == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_after_an_interruption_each_pairing_counts_exactly_once(tmp_path, stack, how):
    bots = {"a": unruly("gate"), "b": unruly("gate"), "c": unruly("gate", "stall")}
    (tmp_path / "stall").touch()
    contest = Contest(tmp_path, bots, game="gomoku", move_time=60, games_per_pair=4)
    first_run = stack.enter_context(contest.start())
    stack.callback(first_run.kill)
    eventually(lambda: "Stalled." in "".join(contest.logs("c")), 60)
    assert contest.processes()

    first_run.send_signal(how)
    assert first_run.wait(30) != 0
    eventually(lambda: not contest.processes())
    (tmp_path / "stall").unlink()
    contest.write(bots, game="gomoku", move_time=60, games_per_pair=4, concurrency=3)
    output = contest.run()

    assert "Playing 11 of 12" in output
    statuses = Counter(match.summary.status for match in contest.matches())
    assert statuses == {"finished": 12, "aborted": 1}
    assert len({(g["round"], g["first"], g["second"]) for g in contest.table("games")}) == 12
    assert contest.scores() == dict.fromkeys("abc", (4, 0, 4))  # whoever begins wins
    assert wins_in_standings(contest) == wins_in_journal(contest)
    assert len(list(contest.out.glob("games/*/replay.jsonl"))) == 12


def test_a_late_entry_plays_only_its_own_games_and_other_terms_are_refused(tmp_path):
    bots = {"=1+1": unruly("gate"), "[red]Żółw/..": unruly("gate")}
    contest = Contest(tmp_path, bots, game="gomoku")
    assert "[red]Żółw/.. won" in contest.run()

    contest.write({"007": unruly("gate"), **bots}, game="gomoku")
    assert "Playing 4 of 6" in contest.run(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert all((contest.out / game["folder"]).is_dir() for game in contest.table("games"))
    assert set(contest.scores()) == {"'=1+1", "'007", "[red]Żółw/.."}
    assert "Playing" not in contest.run()

    contest.write(bots, game="gomoku", move_time=9)
    refused = run_cli(*contest.arguments)
    assert refused.returncode == 1
    assert "has games played with move_time = 5" in refused.stderr


def test_a_visitor_can_watch_but_cannot_take_a_reserved_seat(tmp_path, stack):
    contest = Contest(tmp_path, {"late": unruly("absent"), "later": unruly("absent")})
    running = stack.enter_context(contest.start())
    stack.callback(running.terminate)
    url = re.search(r"http://\S+", running.stdout.readline())[0]
    eventually(lambda: contest.logs("later"))

    with NativeClient(url) as visitor:
        with pytest.raises(Refused):
            visitor.hello("late", password="guess")
        visitor.hello("late")
        with pytest.raises(Refused, match="no seat reserved"):
            visitor.join(1)
        assert visitor.quick_match("paper_soccer").room.id != 1
    with build_opener(ProxyHandler({})).open(f"{url}/api/listeners") as response:
        assert [each["url"] for each in json.load(response)["listeners"]] == [url]
    assert "another daemon is using" in run_cli(*contest.arguments).stderr


def test_a_pbrain_engine_plays_an_xmlbot_bot(tmp_path):
    c_bot(tmp_path, "c", "--game", "gomoku")
    bots = {"engine": engine(), "c": "c/bot {host} {port}"}
    contest = Contest(tmp_path, bots, game="gomoku", move_time=20, concurrency=2)

    contest.run()

    assert contest.scores() == {"engine": (2, 0, 0), "c": (0, 0, 2)}
    assert {match.summary.outcome.reason for match in contest.matches()} == {"win"}
    heard = [re.findall(r"< b'(.*)\\r\\n'", log) for log in contest.logs("engine")]
    assert {lines[5] for lines in heard} == {"BEGIN", "TURN 7,7"}
    for lines in heard:
        assert lines[0] == "START 15"
        assert 15_000 < int(lines[3].removeprefix("INFO timeout_turn ")) <= 19_900
        assert "INFO rule 0" in lines
        assert lines[-1] == "END"
    assert contest.processes() == []


def test_an_opening_reaches_an_engine_as_a_board(tmp_path):
    bots = {"one": engine(), "two": engine()}
    keys = {"opening_turns": 3, "games_per_pair": 1, "tail": "[options]\nsize = 9\n"}
    contest = Contest(tmp_path, bots, game="gomoku", **keys)

    contest.run()

    (match,) = contest.matches()
    points = ["{x},{y}".format(**entry.actions[0].args) for entry in match.entries]
    heard = re.findall(r"< b'(.*)\\r\\n'", contest.logs(match.summary.seats[1].name)[0])
    assert heard[0] == "START 9"
    assert heard[5:10] == ["BOARD", f"{points[0]},2", f"{points[1]},1", f"{points[2]},2", "DONE"]
    assert match.summary.outcome.reason in ("win", "draw")


def test_an_engine_that_answers_with_no_legal_move_loses(tmp_path):
    answers = {"error": "ERROR out of memory", "outside": "15,15"}
    bots = {name: engine(answer) for name, answer in answers.items()} | {"sound": engine()}
    contest = Contest(tmp_path, bots, game="gomoku", gauntlet="sound", games_per_pair=1)

    output = contest.run()

    assert contest.scores()["sound"] == (2, 0, 0)
    assert "It answered with no move: ERROR out of memory" in output
    assert "That is off the board" in output
    assert all("b'END" in contest.logs(name)[0] for name in answers)


def test_openings_vary_deterministic_bots_and_are_played_from_both_sides(tmp_path):
    c_bot(tmp_path, "c")
    bots = dict.fromkeys("ab", "c/bot {host} {port}")
    contest = Contest(tmp_path, bots, games_per_pair=6, opening_turns=3, seed=7)

    contest.run()

    matches = contest.matches()
    lines = [[a.args for e in m.entries for a in e.actions] for m in matches]
    assert all(isinstance(entry, Acted) for match in matches for entry in match.entries)
    assert lines[0::2] == lines[1::2]
    assert len(set(map(str, lines))) == 3
    assert contest.scores() == {"a": (3, 0, 3), "b": (3, 0, 3)}
    assert [row["rank"] for row in contest.table("standings")] == ["1", "1"]


def test_python_bots_play_a_game_from_a_file_after_an_opening(tmp_path):
    new_bot(tmp_path, "py", "--game", "connect4")
    bots = {"python": "python3 py/bot.py {host} {port}", "searcher": SEARCHER}
    keys = {"games": [str(ROOT / "examples" / "connect4.py")], "opening_turns": 3, "move_time": 20}
    contest = Contest(tmp_path, bots, game="connect4", games_per_pair=1, **keys)

    contest.run()

    (match,) = contest.matches()
    assert match.summary.outcome.reason in ("win", "draw")
    assert all(isinstance(entry, Acted) for entry in match.entries)
