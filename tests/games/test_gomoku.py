import pytest

from gameserver import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.gomoku import Gomoku, GomokuOptions


def outcome_of(black, **options):
    """Black plays these, while white plays every other cell of the far rows."""
    referee = Referee.start(Rules(Gomoku), GomokuOptions(**options), "", 2)
    for number, (x, y) in enumerate(black):
        if number:
            referee.play(1, [Action("place", {"x": 2 * number, "y": 14})])
        referee.play(0, [Action("place", {"x": x, "y": y})])
    return referee.position.outcome


@pytest.mark.parametrize(("dx", "dy"), [(1, 0), (0, 1), (1, 1), (-1, 1)])
def test_five_wins_and_four_does_not(dx, dy):
    line = [(4 + n * dx, n * dy) for n in (0, 1, 3, 4, 2)]
    assert outcome_of(line[:4]) is None
    assert outcome_of(line).winner == 0


def test_six_wins_unless_exactly_five_is_asked_for():
    six = [(x, 0) for x in (0, 1, 2, 4, 5, 3)]
    assert outcome_of(six).winner == 0
    assert outcome_of(six, exactly_five=True) is None


def test_lines_do_not_wrap_round_the_edge():
    assert outcome_of([(12, 0), (13, 0), (14, 0), (0, 1), (1, 1)]) is None


@pytest.mark.parametrize("moves", [[(-1, 0)], [(0, 15)], [(3, 3), (3, 3)]])
def test_stone_needs_a_free_cell_on_the_board(moves):
    with pytest.raises(IllegalMove):
        outcome_of(moves)
