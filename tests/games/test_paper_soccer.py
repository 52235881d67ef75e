import pytest

from gameserver import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.paper_soccer import PaperSoccer, Pitch
from tests.support.needs import shared_records

RULES = Rules(PaperSoccer)


def after(turns, **pitch):
    referee = Referee.start(RULES, Pitch(**pitch), "", 2)
    for number, turn in enumerate(turns):
        referee.play(number % 2, [Action("step", {"direction": d}) for d in turn], whole_turn=True)
    return referee


def perft(referee, counts, depth=0):
    """Count the sequences of whole turns of each length."""
    (seat,) = referee.position.on_turn
    for step in referee.legal_actions(seat):
        branch = referee.copy()
        if not branch.play(seat, [step]).ends_turn:
            perft(branch, counts, depth)
            continue
        counts[depth] += 1
        if depth + 1 < len(counts) and branch.position.outcome is None:
            perft(branch, counts, depth + 1)
    return counts


@pytest.mark.long
def test_perft_counts_match():
    for record in shared_records("paper_soccer/perft.jsonl"):
        expected = list(record["counts"].values())
        assert perft(after(record["before"]), [0] * len(expected)) == expected


def test_first_turns_are_counted():
    assert perft(after([]), [0, 0, 0]) == [8, 56, 512]


@pytest.mark.parametrize(
    ("turns", "winner", "note"),
    [
        ([[6]] * 6, 0, "own goal"),
        ([[2]] * 6, 1, "goal"),
        ([[2], [1], [1], [1], [1]], 1, "dead end"),
    ],
)
def test_endings(turns, winner, note):
    outcome = after(turns).position.outcome
    assert (outcome.winner, outcome.note) == (winner, note)


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ([[0], [4]], "edge has been used"),
        ([[0], [0], [0], [0, 2]], "along the border"),
        ([[0], [0], [0], [0, 1]], "leaves the pitch"),
        ([[0], [0], [0], [0]], "another step must follow"),
        ([[2], [2], [2], [2], [1, 2]], "along the border"),
    ],
)
def test_illegal_turns(turns, reason):
    with pytest.raises(IllegalMove, match=reason):
        after(turns)


def test_wide_goal_has_an_open_mouth():
    assert after([[1], [2], [2]], width=4, height=6, goal=4).position.outcome.winner == 1
