"""The chess package's `uci` and PGN, installed as a user would, with Debian's Stockfish."""

import json
import re

import chess.pgn
import pytest

from gameserver.codecs.native import notices
from tests.support import needs
from tests.support.contests import Contest
from tests.support.daemon import Daemon, listen, run_cli
from tests.support.matches import greeted, request
from tests.support.plugins import EXAMPLES, install

BLACK_MATES = "r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1"
FOOLS_MATE = ["f2f3", "e7e5", "g2g4", "d8h4"]


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    return install(EXAMPLES / "chess", tmp_path_factory.mktemp("chess"))


def stockfish(setting, value, table="bot"):
    settings = f'"{setting}" = {value}\n"Move Overhead" = 600\n'
    command = needs.program("/usr/games/stockfish")
    return f'protocol = "uci"\ncommand = "{command}"\n[{table}.settings]\n{settings}'


def test_stockfish_at_two_levels_gives_the_expected_order_and_the_pgn_agrees(tmp_path, env):
    (tmp_path / "book.txt").write_text("e2e4 e7e5 g1f3\n")
    bots = (
        f'[[bot]]\nname = "{name}"\n{stockfish("Skill Level", level)}'
        for name, level in [("weak", 0), ("strong", 20)]
    )
    # Stockfish keeps its overhead in hand, so it thinks little, and a busy machine flags nobody.
    tail = "[time_control]\nbank = 30\n" + "".join(bots)
    contest = Contest(tmp_path, {}, game="chess", book="book.txt", tail=tail, concurrency=2)

    contest.run(PYTHONPATH=env["PYTHONPATH"])

    assert contest.scores() == {"strong": (2, 0, 0), "weak": (0, 0, 2)}
    with (contest.out / "data" / "games.pgn").open() as file:
        games = {
            game.headers["Match"]: game for game in iter(lambda: chess.pgn.read_game(file), None)
        }
    assert len(games) == 2
    for row in contest.table("games"):
        game = games[row["match"]]
        assert (game.headers["White"], game.headers["Round"]) == (row["first"], row["round"])
        assert game.headers["Result"] == ("1-0" if row["winner"] == row["first"] else "0-1")
        assert (game.errors, game.end().board().result()) == ([], game.headers["Result"])
        assert [move.uci() for move in game.mainline_moves()][:3] == ["e2e4", "e7e5", "g1f3"]


def test_a_setting_that_the_engine_lacks_or_would_pass_over_is_named(tmp_path, env):
    settings = {"Skil": 1, "UCI_Elo": 800, "Skill Level": 25, "Ponder": 1}
    tail = "".join(f'[[bot]]\nname = "{k}"\n{stockfish(k, v)}' for k, v in settings.items())
    done = run_cli(*Contest(tmp_path, {}, game="chess", tail=tail).arguments, env=env)
    assert "Skil: It has no option called 'Skil'." in done.stderr
    assert re.search(r"'UCI_Elo' takes a whole number from 13\d\d to \d+, not 800", done.stderr)
    assert "'Skill Level' takes a whole number from 0 to 20, not 25." in done.stderr
    assert "'Ponder' takes true or false, not 1." in done.stderr


@pytest.mark.parametrize(
    ("book", "start", "moves"),
    [
        (f'{BLACK_MATES[:-4]} bm Ra1#; id "back rank";\n', BLACK_MATES, ["a8a1"]),
        ('[Event "?"]\n\n1. f3 e5 (1... d5) 2. g4 {bad} *\n', chess.STARTING_FEN, FOOLS_MATE),
    ],
    ids=["epd", "pgn"],
)
def test_stockfish_plays_from_a_book_and_the_games_read_back(tmp_path, env, book, start, moves):
    (tmp_path / "book").write_text(book, "utf-8-sig", newline="\r\n")
    bots = "".join(f'[[bot]]\nname = "{name}"\n{stockfish("Threads", 1)}' for name in "ab")
    tail = "[time_control]\nbank = 3000\n" + bots  # it needs little of that for a mate in one
    contest = Contest(tmp_path, {}, game="chess", book="book", games_per_pair=1, tail=tail)

    contest.run(PYTHONPATH=env["PYTHONPATH"])

    with (contest.out / "data" / "games.pgn").open() as file:
        game = chess.pgn.read_game(file)
    assert (game.errors, game.board().fen(), game.headers["Result"]) == ([], start, "0-1")
    assert [move.uci() for move in game.mainline_moves()] == moves


def test_a_person_plays_the_operators_engine(tmp_path, env, stack):
    engine = stockfish("Skill Level", 1, "opponent")
    config = f'[[opponent]]\nname = "Stockfish"\nthink_time = 0.05\n{engine}{listen("web")}'
    daemon = stack.enter_context(Daemon(tmp_path, config, env=env))
    offered = daemon.get("/api/opponents")["opponents"][-1]
    assert offered == {"id": "Stockfish", "label": "Stockfish", "games": ["chess"], "random_in": []}
    person = greeted(stack, daemon, "Ada")
    room = person.create_room("chess").room.id
    order = {"room": room, "secret": person.welcome.secret, "opponent": "Stockfish"}
    assert request(f"{daemon.url}/api/bots", json.dumps(order).encode())[0] == 202
    person.do("ready")
    person.wait_for(notices.Started)

    person.act("move", uci="e2e4")

    assert [person.wait_for(notices.Recorded).entry.seat for _ in range(2)] == [0, 1]
