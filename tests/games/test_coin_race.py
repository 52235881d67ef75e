import pytest

from gameserver import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Arrived, Departed
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import Referee
from gameserver.games.coin_race import MAX_ENTITIES, CoinRace


def start(seats):
    rules = Rules(CoinRace)
    return Referee.start(rules, rules.default_options, "", seats)


def spawn(entity):
    motion = {"x": 0, "y": 0, "fx": 0, "fy": 0}
    return [Action("spawn", {"entity": entity, "kind": "COIN", **motion, "flip_x": False})]


@pytest.mark.parametrize(("last", "winner"), [(2, 0), (5, None), (6, 1)])
def test_highest_last_score_wins_a_leavers_included(last, winner):
    referee = start(1)
    referee.apply(Arrived(0, 1))
    for seat, score in (1, 9), (0, 5), (1, last):
        referee.play(seat, [Action("score", {"score": score})])
    referee.apply(Departed(0, 0, Reason.LEFT))
    assert referee.position.outcome is None
    referee.apply(Departed(0, 1, Reason.LEFT))
    assert referee.position.outcome == Outcome(Reason.SCORE, winner, (5, last)).for_seats(2)


def test_live_entities_are_limited():
    referee = start(1)
    for entity in range(MAX_ENTITIES):
        referee.play(0, spawn(entity))
    with pytest.raises(IllegalMove, match="10,000 entities"):
        referee.play(0, spawn(-5))
    referee.play(0, [Action("remove", {"entity": 3})])
    referee.play(0, spawn(-5))
    assert len(referee.game.entities) == MAX_ENTITIES
