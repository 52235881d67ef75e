"""Tournaments of `stdio` bots and of entrants from elsewhere."""

import json
import re
import subprocess

from gameserver.codecs.xmlbot.client import play
from tests.support.contests import Contest, piped
from tests.support.daemon import BIN, run_cli
from tests.support.plugins import EXAMPLES

WHIST = {"game": "whist", "games": [str(EXAMPLES / "whist.py")], "move_time": 30}
CARD = re.compile(r'"((?:\d+|[JQKA])[CDHS])"')
CLAIM = """
from gameserver import Game, Turn, action

class Claim(Game):
    name = "claim"
    seats = ("a", "b")

    def is_refereed(self) -> bool:
        return False

    @action
    def claim(self, turn: Turn) -> None:
        turn.win()
"""


def test_whist_for_three_resumes_after_a_kill_with_the_same_deals_and_keeps_its_secrets(
    tmp_path, stack
):
    bots = {"a": piped(), "b": piped(), "c": piped()}
    contest = Contest(tmp_path, bots, games_per_pair=6, **WHIST)

    contest.run_with_a_kill(stack)

    finished = {it.summary.id: it for it in contest.matches() if it.summary.status == "finished"}
    games = contest.table("games")
    deals = [finished[game["match"]].opening.state["hands"] for game in games]
    assert len(finished) == 6
    assert deals == [deals[0]] * 3 + [deals[3]] * 3
    assert deals[0] != deals[3]
    # Equal bots with equal deals and seats must come out equal.
    assert {(row["rank"], row["points"]) for row in contest.table("standings")} == {("1", "3")}
    for game, hands in zip(games, deals, strict=True):
        for seat, name in enumerate([game["first"], game["second"], game["player_3"]]):
            log = (contest.out / game["folder"] / f"{name}.log").read_text()
            known, lines = set(hands[seat]), re.findall(r"< (\{.*)", log)
            for line in lines:
                if (message := json.loads(line))["type"] == "action":
                    known.add(message["args"]["card"])
                assert set(CARD.findall(line)) <= known
            assert len(known) == 21


def test_games_that_were_not_refereed_are_not_played_again(tmp_path):
    (tmp_path / "claim.py").write_text(CLAIM)
    contest = Contest(tmp_path, {"a": piped(), "b": piped()}, game="claim", games=["claim.py"])
    contest.run()
    games = contest.table("games")

    contest.run()

    assert len(games) == len(contest.matches()) == 2
    assert contest.table("games") == games


def test_starting_is_off_the_clock_and_a_forfeit_says_how_late_the_move_was(tmp_path):
    bots = {"sleepy": piped("slow-start"), "late": piped("late", "last")}
    keys = {"game": "gomoku", "games_per_pair": 1, "tail": "[bot.time_control]\nper_move = 0.2"}
    contest = Contest(tmp_path, bots, move_time=1.4, **keys)

    output = contest.run()

    assert contest.scores() == {"sleepy": (1, 0, 0), "late": (0, 0, 1)}
    assert re.search(r"It took over 0.2 s for a move. The move came [\d,]+ ms late.", output)


def test_a_forfeit_says_when_the_move_shared_its_line_with_other_text(tmp_path):
    bots = {"sound": piped(), "mumbler": piped("mumbling")}
    keys = {"game": "gomoku", "games_per_pair": 1, "tail": "[bot.time_control]\nper_move = 0.2"}

    output = Contest(tmp_path, bots, move_time=60, **keys).run()

    assert 'a whole line to itself, and its last output was: thinking...{"name": "place"' in output


def test_if_no_bot_starts_the_run_fails_and_says_why_and_then_none_of_them_scores(tmp_path):
    bots = {name: f"python3 -S {name}.py" for name in "ab"}
    contest = Contest(tmp_path, bots, game="gomoku", games_per_pair=1, concurrency=3)

    failed = run_cli(*contest.arguments)

    assert failed.returncode == 1
    assert re.search(r"No bot started.*a: It exited with status 2.*a\.py", failed.stderr, re.S)
    assert not (contest.out / "standings.csv").exists()

    contest.write({**bots, "sound": piped()}, game="gomoku", games_per_pair=1, concurrency=3)
    assert "nobody scores" in contest.run()
    ranks = [(row["rank"], row["played"], row["points"]) for row in contest.table("standings")]
    assert ranks == [("1", "2", "2"), ("2", "2", "0"), ("2", "2", "0")]
    assert [row["forfeits"] for row in contest.table("standings")] == ["0", "2", "2"]


def test_entrants_from_elsewhere_are_waited_for_and_seated_by_their_tokens(tmp_path, stack):
    bots = {"home": piped(), "far": {}, "xml": {"protocol": "xmlbot"}}
    keys = {"games_per_pair": 1, "concurrency": 2, "tail": "[options]\nsize = 5"}
    contest = Contest(tmp_path, bots, game="gomoku", move_time=30, **keys)
    (contest.out / "tokens").mkdir(parents=True)
    (contest.out / "tokens" / "far.txt").write_text("\n")  # an empty one is made anew
    running = stack.enter_context(contest.start())
    stack.callback(running.kill)
    said = "".join(running.stdout.readline() for _ in range(4))
    url, port = re.search(r"at (\S+) for far", said)[1], re.search(r":(\d+) for xml", said)[1]
    far, xml = ((contest.out / "tokens" / f"{it}.txt").read_text() for it in ("far", "xml"))
    assert len(far.strip()) == len(xml.strip()) == 32
    flags = [f"--server={url}", f"--token={far}", "--matches=2", "--strategy=random"]
    entrant = stack.enter_context(subprocess.Popen([BIN / "gameserver", "bot", "gomoku", *flags]))
    stack.callback(entrant.kill)

    def first_free(match):
        points = ((x, y) for x in range(5) for y in range(5))
        return next(point for point in points if point not in map(tuple, match.turns))

    for _ in range(2):
        play(("127.0.0.1", int(port)), "anything", first_free, token=xml)

    assert (running.wait(60), entrant.wait(60)) == (0, 0)
    assert {game["reason"] for game in contest.table("games")} <= {"win", "draw"}
    assert {row["played"] for row in contest.table("standings")} == {"2"}
