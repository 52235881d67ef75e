import chess
import pytest

from gameserver import Action, IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Chess


def played(moves, fen=chess.STARTING_FEN):
    match = Match(Chess)
    match.game.board = chess.Board(fen)
    for move in moves.split():
        match.play("move", move)
    return match


def test_check_finds_no_fault():
    check(Chess, matches=1, steps=12, allow_endless=True)


@pytest.mark.parametrize(
    ("moves", "fen", "winner", "note"),
    [
        ("f2f3 e7e5 g2g4 d8h4", chess.STARTING_FEN, 1, "Checkmate."),
        ("g1f3 g8f6 f3g1 f6g8 " * 2, chess.STARTING_FEN, None, "Threefold repetition."),
        ("c1c7", "k7/8/8/8/8/8/8/K1Q5 w - - 0 1", None, "Stalemate."),
        ("h7h8n", "k7/7P/8/8/8/8/8/K7 w - - 0 1", None, "Neither side can mate."),
        ("b1b2", "k7/8/8/8/8/8/8/KR6 w - - 99 80", None, "The fifty-move rule."),
    ],
)
def test_endings(moves, fen, winner, note):
    outcome = played(moves, fen).outcome
    assert (outcome.winner, outcome.note) == (winner, note)


@pytest.mark.parametrize("move", ["e2e5", "0000", "", "e7e5", "é"])
def test_what_is_no_legal_move_is_refused(move):
    with pytest.raises(IllegalMove, match="not a legal move"):
        Match(Chess).play("move", move)


def test_the_clock_is_five_plus_three_and_an_offer_does_not_touch_it():
    match = Match(Chess)
    white, black = match.seats
    match.wait(10)
    white.offer_draw()
    white.move("e2e4")
    assert (white.time_left(), black.time_left()) == (293, 300)
    match.wait(300)
    assert (match.winner, match.outcome.reason) == (white, "timeout")


def test_running_out_of_time_against_a_bare_king_is_a_draw():
    match = played("", "k7/8/8/8/8/8/8/KR6 w - - 0 1")
    match.wait(300)
    assert match.outcome.results == ("draw", "draw")


def test_a_draw_offer_stands_until_the_other_side_answers_or_moves():
    match = Match(Chess)
    white, black = match.seats
    black.offer_draw()
    with pytest.raises(IllegalMove):
        black.accept_draw()
    white.move("e2e4")
    for too_late in (white.accept_draw, black.offer_draw):
        with pytest.raises(IllegalMove):
            too_late()
    white.offer_draw()
    black.accept_draw()
    assert match.outcome.results == ("draw", "draw")


def test_the_drawing_offers_every_legal_move_and_no_other():
    def reachable(shapes):
        for shape in shapes:
            yield from [shape.action] if shape.action else reachable(shape.then or ())

    white, black = played("", "1n2k3/P7/8/3pP3/8/8/8/R3K2R w KQ d6 0 1").seats
    offered = list(reachable(white.drawing().shapes))
    assert sorted(map(repr, offered)) == sorted(map(repr, white.legal_actions()))
    assert Action("move", {"uci": "a7b8r"}) in offered
    assert list(reachable(black.drawing().shapes)) == [Action("offer_draw", {})]


def test_the_estimate_favours_the_side_with_more_material():
    game = played("e2e4 d7d5 e4d5").game
    assert game.estimate(0) > 0.5 > game.estimate(1)


def test_a_book_in_epd_or_fen_sets_the_position_and_who_is_to_move():
    start = "4k3/8/8/8/8/8/4P3/4K3 b - -"
    book = f"# endings\n{start} 3 9\n\n{start} hmvc 2; fmvn 7;\n{start}\n"
    found = [each.options["start"] for each in Chess.read_book(book, None)]
    assert found == [f"{start} 3 9", f"{start} 2 7", f"{start} 0 1"]
    assert Chess.read_book("e2e4 e7e5\n", None) is None


@pytest.mark.parametrize(
    ("book", "complaint"),
    [
        ("1. e4 *\n\n1. e4 e4 *", "game 2: illegal san: 'e4'"),
        ('[Event "?"]\n\n*', "game 1: it has no moves"),
        ('[Variant "Atomic"]\n\n1. e4 *', "game 1: only standard chess"),
        ("\n8/8/8/8/8/8/4P3/4K3 w - -", "line 2: the position is impossible: no black king"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", "line 1: the game is over"),
        ("4k3/8/8/8/8/8/4P3/4K3 x - -", "line 1: expected 'w' or 'b'"),
    ],
)
def test_a_faulty_book_is_refused_with_the_place(book, complaint):
    with pytest.raises(ValueError, match=complaint):
        list(Chess.read_book(book, None))
