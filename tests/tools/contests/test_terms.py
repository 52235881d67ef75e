import subprocess
from collections import Counter

import pytest

from gameserver.framework.settings import ConfigError
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.openings import Openings
from gameserver.tools.contests.schedule import all_groups, meetings
from gameserver.tools.contests.terms import read_terms
from tests.support.contests import Contest
from tests.support.plugins import EXAMPLES

ANY = "python3 bot.py {host} {port}"
TWO = {"a": ANY, "b": ANY}
PIPED = dict.fromkeys("abcd", "python3 bot.py")
WHIST = {"game": "whist", "games": [str(EXAMPLES / "whist.py")]}


def pairings(folder, bots, **keys):
    terms = read_terms(Contest(folder, bots, **keys).file)
    Openings(terms)
    return meetings(terms, all_groups(terms))


def openings(folder, count, **keys):
    found = Openings(read_terms(Contest(folder, TWO, **keys).file))
    return [[action.args for action in found[deal].actions] for deal in range(count)]


@pytest.mark.parametrize(
    ("bots", "keys", "complaint"),
    [
        ({"a": ANY}, {}, "at least two"),
        (TWO, {"game": "chess"}, "unknown game 'chess'"),
        (TWO, {"game": "maze"}, "xmlbot cannot carry maze"),
        (TWO, {"movetime": 1}, "Did you mean 'move_time'"),
        ({}, {"tail": '[bot]\nname = "a"'}, r"write \[\[bot\]\]"),
        (TWO, {"tail": "[[options]]\nwidth = 8"}, r"write \[options\]"),
        (TWO, {"concurrency": 0}, "concurrency"),
        (TWO, {"gauntlet": "c"}, "unknown bot 'c'"),
        (TWO, {"tail": "[options]\nwidth = 7"}, r"\[options\]: width"),
        (TWO, {"tail": f'[[bot]]\nname = "a"\ncommand = "{ANY}"'}, "2 bots are called 'a'"),
        (TWO, {"opening_turns": 500}, "the game is over by then"),
        ({**TWO, "c": ANY}, {"games_per_pair": 50_000}, "150,000 games"),
        ({**TWO, "c\n": ANY}, {}, "control characters"),
        ({**TWO, "c": ""}, {}, r"\[\[bot\]\] 3: command"),
        ({**TWO, "c": "'open {port}"}, {}, "No closing quotation"),
        ({**TWO, "c": {"command": "python3", "protocol": "xmlbot"}}, {}, "needs the port"),
        ({**TWO, "c": {"command": "python3", "protocol": "uci2"}}, {}, "unknown protocol"),
        ({**TWO, "c": {"protocol": "stdio"}}, {}, "with no command speaks native or xmlbot"),
        (TWO, {"players": 3}, "paper_soccer is for 2, not 3"),
        (PIPED, {**WHIST, "players": 5}, "at least 5"),
        (PIPED, {**WHIST, "games_per_pair": 4}, "a multiple of 3"),
        (PIPED, {"tail": "[sprt]"}, "exactly two bots"),
        (TWO, {"tail": "[sprt]\nelo0 = 10"}, "less than elo1"),
        (TWO, {"gauntlet": "a", "swiss_rounds": 2}, "only one of gauntlet and swiss_rounds"),
        (TWO, {"move_time": 1, "tail": "[time_control]\nbank = 9"}, "only one of move_time"),
        (TWO, {"tail": "[time_control]\nincrement = 1"}, "increment needs a bank"),
        (TWO, {"tail": "[time_control]"}, "give a bank"),
        (TWO, {"book": "missing.txt"}, "missing.txt"),
        (TWO, {"withdrawn": ["c"]}, "withdrawn: unknown bot 'c'"),
        (TWO, {"withdrawn": ["a"]}, "at least two"),
        (TWO, {"bots_folder": "missing"}, "bots_folder: .*missing: No such file"),
        (TWO, {"sandbox": False, "memory": 64}, "only in the sandbox"),
        (TWO, {"memory": "1G"}, "memory"),
        ({**TWO, "c": {"folder": "missing"}}, {}, "there is no folder"),
        ({**TWO, "c": {"command": ANY, "build": "make"}}, {}, "give it a folder"),
        ({**TWO, "c": "python3 \0"}, {}, "command: it holds a NUL"),
        ({**TWO, "c": "./missing {port}"}, {}, "no program ./missing"),
        ({**TWO, "c": "contest.toml {port}"}, {}, "write ./contest.toml"),
        ({**TWO, "c": "./contest.toml {port}"}, {}, "not executable"),
        ({**TWO, "c": {"command": "python3", "protocol": "pbrain"}}, {}, "only gomoku"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, bots, keys, complaint):
    with pytest.raises(ConfigError, match=complaint):
        pairings(tmp_path, bots, **keys)


def test_a_command_is_split_into_words_and_never_given_to_a_shell(tmp_path):
    contest = Contest(tmp_path, {**TWO, "c": "python3 'my bot.py' $HOME {x} --to={host}:{port} ;"})
    words = read_terms(contest.file).bots[2].command
    assert words == ("python3", "my bot.py", "$HOME", "{x}", "--to={host}:{port}", ";")


@pytest.mark.parametrize(
    "words",
    ["a \\\n  b", "a\\\nb", "'a\\\nb'", '"a\\\nb"', "a\\\\ b", r""" "it's \$5" \` '\$' "\\" """],
)
def test_escapes_and_continued_lines_are_read_as_a_shell_reads_them(tmp_path, words):
    contest = Contest(tmp_path, {**TWO, "c": f"python3 {{port}} {words}"})
    printed = subprocess.check_output(["sh", "-c", f"printf '%s|' {words}"], text=True)
    assert list(read_terms(contest.file).bots[2].command[2:]) == printed.split("|")[:-1]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    file = Contest(tmp_path, {"Tõnu": ANY, "b": ANY}).file
    before = read_terms(file).bots
    file.write_text(file.read_text("utf-8"), "utf-16", newline="\r\n")
    assert read_terms(file).bots == before


def test_every_pair_meets_equally_often_on_each_side(tmp_path):
    games = pairings(tmp_path, dict.fromkeys("abcd", ANY), games_per_pair=4)
    sides = Counter(game.key[1:] for game in games)
    assert (len(sides), set(sides.values())) == (12, {2})


def test_in_a_gauntlet_the_others_do_not_meet(tmp_path):
    games = pairings(tmp_path, dict.fromkeys("abc", ANY), gauntlet="b")
    assert sorted("".join(game.key[1:]) for game in games) == ["ab", "ba", "bc", "cb"]


def test_with_three_seats_every_bot_gets_every_seat_of_every_deal_equally_often(tmp_path):
    games = pairings(tmp_path, PIPED, games_per_pair=6, **WHIST)
    places = Counter(
        (name, seat, game.deal) for game in games for seat, name in enumerate(game.names)
    )
    assert (len(games), len(places), set(places.values())) == (24, 4 * 3 * 2, {3})


def test_openings_follow_the_seed(tmp_path):
    one, again, other = (openings(tmp_path, 20, opening_turns=1, seed=seed) for seed in (1, 1, 2))
    assert one == again != other
    assert len(set(map(str, one[:8]))) == 8  # all that there are, before any comes again


def test_a_random_opening_has_no_refused_answer_and_no_call(tmp_path):
    (tmp_path / "picks.py").write_text(
        "from gameserver import Game, IllegalMove, action\n"
        "class Picks(Game):\n    name = 'picks'\n    seats = ('a', 'b')\n"
        "    @action\n    async def go(self, turn):\n"
        "        if await turn.ask(1, 'Which?', range(4)):\n            raise IllegalMove('No.')\n"
        "        await turn.ask(0, 'Sure?', [True])\n        await turn.call(print)\n"
    )
    bots, game = dict.fromkeys("ab", "python3 bot.py"), {"game": "picks", "games": ["picks.py"]}
    found = Openings(read_terms(Contest(tmp_path, bots, opening_turns=2, **game).file))
    assert [each.args for each in found[3].actions] == [{}, {"value": 0}]
    with pytest.raises(ConfigError, match="makes a call there"):
        pairings(tmp_path, bots, opening_turns=3, **game)


def test_a_book_has_words_or_json_and_begins_again_at_its_end(tmp_path):
    json = '[{"name": "place", "args": {"x": 1, "y": 2}}]'
    (tmp_path / "book.txt").write_text(f"# direct\n7,7 7,8\n\n{json}\n")
    direct, other = [{"x": 7, "y": 7}, {"x": 7, "y": 8}], [{"x": 1, "y": 2}]
    assert openings(tmp_path, 3, game="gomoku", book="book.txt") == [direct, other, direct]


@pytest.mark.parametrize(
    ("line", "size", "points"),
    [
        ("1,-2, 0,0, -3,1", 15, [(8, 5), (7, 7), (4, 8)]),
        ("6,6, 4,6", 20, [(16, 16), (14, 16)]),
        ("1,-2,0,0", 15, [(8, 5), (7, 7)]),
        ("h8i9g10", 15, [(7, 7), (8, 8), (6, 9)]),
        ("H8 I9", 15, [(7, 7), (8, 8)]),
    ],
)
def test_a_gomocup_book_has_offsets_or_squares(tmp_path, line, size, points):
    (tmp_path / "book.txt").write_text(f"{line}\n\n0,0\n", "utf-8-sig", newline="\r\n")
    found = openings(tmp_path, 2, game="gomoku", book="book.txt", tail=f"[options]\nsize = {size}")
    centre = {"x": size // 2, "y": size // 2}
    assert found == [[{"x": x, "y": y} for x, y in points], [centre]]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("7,7 7,7", "line 2: action 2: There is a stone"),
        ("7", "line 2: write '7' as x,y"),
        ("a,b", "line 2: write 'a,b' as x,y"),
        ("[7]", "line 2: 0"),
        ("0,0 0,1 1,0 1,1 2,0 2,1 3,0 3,1 4,0", "line 2: the game is over"),
        ("0,0, 8,0", "line 2: move 2 is off a board of size 15"),
        ("h8\nh8i", "line 3: write offsets"),
        ("h8h8", "line 2: action 2: There is a stone"),
        ("", "it has no opening"),
    ],
)
def test_a_faulty_book_is_refused_with_its_line(tmp_path, line, complaint):
    (tmp_path / "book.txt").write_text(f"# faulty\n{line}\n")
    with pytest.raises(ConfigError, match=complaint):
        openings(tmp_path, 1, game="gomoku", book="book.txt")


@pytest.mark.parametrize(("before", "after"), [({}, {"seed": 0}), ({"seed": 0}, {})])
def test_a_change_between_secret_and_seeded_deals_is_refused(tmp_path, before, after):
    def adopt(keys):
        terms = read_terms(Contest(tmp_path, PIPED, **WHIST, **keys).file)
        ResultsFolder(tmp_path / "out").adopt(terms.fixed())

    adopt(before)
    (game := tmp_path / "out/games/001").mkdir(parents=True)
    (game / "replay.jsonl").touch()
    adopt(before)
    with pytest.raises(ConfigError, match="has games played with deals = "):
        adopt(after)


def test_files_that_are_not_a_tournaments_are_never_overwritten(tmp_path):
    (tmp_path / "standings.csv").write_text("mine")
    with pytest.raises(ConfigError, match=r"standings\.csv is in the way"):
        ResultsFolder(tmp_path).adopt({})


@pytest.mark.parametrize("name", ["=A1", "+x", "-x", "@x", " =x", "007", "1e3", "3/4", "TRUE"])
def test_a_name_stays_text_in_a_spreadsheet(tmp_path, name):
    ResultsFolder(tmp_path).save_table("t.csv", [[name, "2048bot", -1.5, ""]])
    assert (tmp_path / "t.csv").read_text() == f"'{name},2048bot,-1.5,\n"
