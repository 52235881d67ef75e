import pytest

from gameserver import Game, action
from gameserver.framework.rules.entries import Departed
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import Referee
from gameserver.protocol import Action, Rules
from gameserver.testing import Match


class Ending(Game):
    name = "ending"
    seats = range(2, 8)
    pace = "together"

    teams: str = ""

    def team_of(self, seat):
        return self.teams[seat] if self.teams else None

    @action
    def end(self, turn, how: str, given: list[int]):
        getattr(turn, how)(*([given] if how in ("award", "finish") else given))


def played(teams, leavers, how=None, given=(), seats=3):
    match = Match(Ending, len(teams) or seats)
    match.game.teams = teams
    for seat in leavers:
        match.leave(seat, Reason.RESIGNED)
    if how:
        match.play("end", how, list(given))
    return match.outcome


@pytest.mark.parametrize(
    ("steps", "results", "ranks", "winner"),
    [
        (("", [0], "finish", [9, 2, 4]), "llw", (2, 1, 0), 2),
        (("", [], "finish", [4, 4, 1]), "ddl", (0, 0, 2), None),
        (("", [2], "draw"), "ddl", (0, 0, 2), None),
        (("", [], "award", []), "lll", (0, 0, 0), None),
        (("", [], "award", [0, 2]), "wlw", (0, 2, 0), None),
        (("", [], "award", [1]), "lwl", (1, 0, 1), 1),
        (("abab", [], "finish", [0, 3, 5, 3]), "wlwl", (0, 2, 0, 2), None),
        (("abab", [2], "win"), "wlll", (0, 1, 3, 1), 0),
        (("aab", [], "eliminate", [2]), "wwl", (0, 0, 2), None),
        (("aab", [2]), "wwl", (0, 0, 2), None),
        (("aa", [0]), "ll", (1, 0), None),
        (("aaa", [], "finish", [25, 25, 25]), "www", (0, 0, 0), None),
    ],
)
def test_each_seat_gets_its_result_and_rank(steps, results, ranks, winner):
    outcome = played(*steps)
    assert "".join(each[0] for each in outcome.results) == results
    assert (outcome.ranks, outcome.winner) == (ranks, winner)


def test_a_team_plays_on_while_it_has_a_rival_or_a_task():
    assert (
        played("aabb", [0, 2]) is played("aaa", [0]) is played("aa", [], "eliminate", [1]) is None
    )


def test_a_match_of_the_first_edition_ends_as_it_was_played():
    referee = Referee.start(Rules(Ending), Ending().options, "", 3, edition=1)
    referee.apply(Departed(0, 0, Reason.RESIGNED))
    referee.play(1, [Action("end", {"how": "finish", "given": [9, 2, 4]})])
    assert referee.position.outcome == Outcome(Reason.SCORE, 0, (9, 2, 4)).for_seats(3)
