from itertools import count

import pytest

from gameserver.framework.rules.entries import Acted, dump_entry
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    RoomTerms,
    SeatTaken,
)
from gameserver.framework.storage.sql.entries import file_batches
from gameserver.observers.ratings import Ratings, leaders, start_over
from tests.support.rig import Rig

FIRST_WINS = Outcome(Reason.WIN, 0)


class Journal:
    def __init__(self):
        self.rig = Rig()
        self.db = db = self.rig.disk.db
        self.accounts = {name: sql.add_account(db, name, "", 0).id for name in "abcd"}
        self._ids = (f"{number:016}" for number in count())

    def play(self, names, outcome=FIRST_WINS, game="g", refereed=True, moves=9, reserved=False):
        match = next(self._ids)
        room = ROOM_TERMS.dump_json(RoomTerms(1, "", None, "", "", reserved)).decode()
        records = [MatchOpened(match, game, 1, refereed, True, room, "", 0)]
        for seat, name in enumerate(names):
            records.append(SeatTaken(match, seat, name, name, self.accounts.get(name), "", ""))
            if seat < moves:
                records.append(EntryAdded(match, seat, dump_entry(Acted(0, seat, ()))))
        sql.append(self.db, records)
        if outcome:
            self.end(match, outcome)
        return match

    def end(self, match, outcome=FIRST_WINS):
        sql.append(self.db, [MatchClosed(match, outcome, 0)])

    def standings(self):
        self.rig.core.observer(Ratings).catch_up()
        return leaders(self.db, "g", 100, 0)[0]


@pytest.fixture
def journal():
    return Journal()


def test_winning_raises_a_rating_and_playing_makes_it_surer(journal):
    journal.play("ab")
    first, second = journal.standings()
    journal.play("ab")

    assert (first.name, first.wins, second.losses) == ("a", 1, 1)
    assert journal.standings()[0].rating > first.rating > 25 > second.rating
    assert journal.standings()[0].uncertainty < first.uncertainty


def test_a_draw_between_equals_leaves_them_equal(journal):
    journal.play("ab", Outcome(Reason.DRAW))
    assert [(each.draws, each.points, each.rating) for each in journal.standings()] == [
        (1, 0.5, 25)
    ] * 2


def test_scores_rank_more_than_two_players(journal):
    journal.play("abc", Outcome(Reason.SCORE, 1, (5, 9, 1)))
    assert [(each.name, each.wins) for each in journal.standings()] == [
        ("b", 1),
        ("a", 0),
        ("c", 0),
    ]


def test_a_team_wins_together_and_gains_less_when_it_was_the_stronger(journal):
    teams = Outcome(Reason.WIN, results=("win", "loss") * 2, ranks=(0, 1) * 2)
    for _ in range(5):
        journal.play("ab")
    before = {each.name: each.rating for each in journal.standings()}
    journal.play("abcd", teams)
    after = {each.name: each for each in journal.standings()}
    assert [(after[name].wins, after[name].losses) for name in "cd"] == [(1, 0), (0, 1)]
    assert after["a"].rating > before["a"]

    equals = Journal()
    equals.play("abcd", teams)
    assert 25 < after["c"].rating < equals.standings()[0].rating


def test_when_everybody_loses_nobody_has_drawn(journal):
    journal.play("ab", Outcome(Reason.LOSS))
    assert [(each.draws, each.losses) for each in journal.standings()] == [(0, 1)] * 2


def test_only_finished_refereed_matches_between_accounts_count(journal):
    journal.play(["a", "guest"])
    journal.play("a")
    journal.play("ab", refereed=False)
    journal.play("ab", game="other")
    journal.play("ab", Outcome(Reason.STOPPED))
    journal.play("ab", outcome=None)
    assert journal.standings() == []


def test_a_match_counts_only_if_all_have_moved_or_the_operator_arranged_it(journal):
    resigned = Outcome(Reason.RESIGNED, 0)
    for moves in 0, 1:
        journal.play("ab", resigned, moves=moves)
    assert journal.standings() == []
    journal.play("ab", resigned)
    file_batches(journal.db)
    journal.play("ab", Outcome(Reason.TIMEOUT, 0), moves=0, reserved=True)
    assert journal.standings()[0].wins == 2


def test_each_match_counts_once_across_restarts_and_a_recount_gives_the_same(journal):
    for number in range(250):
        match = journal.play(["ab", "bc", "ca", "ba"][number % 4])
        journal.end(match)  # as when a commit is repeated
        if number % 110 == 0:
            journal.standings()
            journal.rig = journal.rig.restarted()
    kept = journal.standings()
    assert sum(each.wins for each in kept) == 250

    start_over(journal.db)

    assert leaders(journal.db, "g", 100, 0) == ([], 0)
    assert journal.standings() == kept


def test_an_old_running_match_adds_nothing_to_the_cost_of_a_leaderboard(journal):
    journal.play("bc", outcome=None)
    costs = []
    for matches in 1, 300:
        for _ in range(matches):
            journal.play("ab")
        journal.standings()
        steps = count()
        journal.db.set_progress_handler(lambda steps=steps: not ~next(steps), 1)
        journal.standings()
        journal.db.set_progress_handler(None, 1)
        costs.append(next(steps))
    assert 0 < costs[1] <= costs[0] + 10


def test_a_deleted_account_leaves_the_board_at_once_and_a_recount_undoes_its_matches(journal):
    journal.play("ab")
    journal.play("bc")
    assert len(journal.standings()) == 3

    sql.delete_account(journal.db, journal.accounts["a"])

    assert [(each.name, each.played) for each in journal.standings()] == [("b", 2), ("c", 1)]
    start_over(journal.db)
    assert [(each.name, each.played) for each in journal.standings()] == [("b", 1), ("c", 1)]
