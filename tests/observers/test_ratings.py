import sqlite3
from contextlib import closing
from itertools import count

import pytest

from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.records import MatchClosed, MatchOpened, SeatTaken
from gameserver.framework.storage.sqlite import create_schema
from gameserver.observers.ratings import Ledger

FIRST_WINS = Outcome(Reason.WIN, 0)


class Journal:
    def __init__(self, db):
        create_schema(db)
        self.db = db
        self.accounts = {name: sql.add_account(db, name, "", 0).id for name in "abc"}
        self._ids = (f"{number:016}" for number in count())

    def play(self, names, outcome=FIRST_WINS, game="g", refereed=True):
        match = next(self._ids)
        seats = [
            SeatTaken(match, i, n, n, self.accounts.get(n), "", "") for i, n in enumerate(names)
        ]
        sql.append(self.db, [MatchOpened(match, game, 1, refereed, True, "", "", 0), *seats])
        if outcome:
            self.end(match, outcome)
        return match

    def end(self, match, outcome=FIRST_WINS):
        sql.append(self.db, [MatchClosed(match, outcome, 0)])

    def standings(self):
        return Ledger("g").read(self.db)


@pytest.fixture
def journal():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        yield Journal(db)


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


def test_only_finished_refereed_matches_between_accounts_count(journal):
    journal.play(["a", "guest"])
    journal.play("a")
    journal.play("ab", refereed=False)
    journal.play("ab", game="other")
    journal.play("ab", Outcome(Reason.STOPPED))
    journal.play("ab", outcome=None)
    assert journal.standings() == []


def test_a_kept_ledger_equals_a_rebuilt_one_though_matches_end_out_of_order(journal):
    kept = Ledger("g")
    journal.play("ab")
    slow = journal.play("bc", outcome=None)
    for _ in range(600):
        journal.play("ca")
    assert kept.read(journal.db) == kept.read(journal.db) == journal.standings()

    journal.end(slow)

    assert kept.read(journal.db) == journal.standings()
    assert sum(each.wins for each in kept.read(journal.db)) == 602


def test_a_deleted_account_leaves_the_board_at_once(journal):
    kept = Ledger("g")
    journal.play("ab")
    journal.play("bc")
    assert len(kept.read(journal.db)) == 3

    sql.delete_account(journal.db, journal.accounts["a"])

    assert [(each.name, each.played) for each in kept.read(journal.db)] == [("b", 1), ("c", 1)]
