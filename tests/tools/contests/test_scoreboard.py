from collections import Counter
from itertools import combinations
from random import Random

import pytest

from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.tools.contests.scoreboard import Scoreboard
from gameserver.tools.contests.standings import Result, games_rows
from gameserver.tools.contests.terms import read_terms
from tests.support.contests import Contest
from tests.support.plugins import EXAMPLES

WHIST = {"game": "whist", "games": [str(EXAMPLES / "whist.py")]}


def terms_for(folder, names, **keys):
    return read_terms(Contest(folder, dict.fromkeys(names, "python3"), **keys).file)


def result(pairing, scores, absent=()):
    winner = scores.index(max(scores)) if scores.count(max(scores)) == 1 else None
    outcome = Outcome(Reason.SCORE, winner, tuple(scores)).for_seats(len(scores))
    return Result(pairing, outcome, "a match", frozenset(absent))


def play(terms, judge, earlier=None, seed=0, most=10**6, rounds=()):
    """Five games run at once, and end in any order."""
    earlier = {} if earlier is None else earlier
    board, running, random = (
        Scoreboard(terms, lambda it: earlier.get(it.key), rounds),
        [],
        Random(seed),
    )
    for _ in range(most):
        while len(running) < 5 and (pairing := board.take(lambda _: True)):
            running.append(pairing)
        if not running:
            break
        pairing = running.pop(random.randrange(len(running)))
        board.add(earlier.setdefault(pairing.key, judge(pairing)))
    return board


def by_name(pairing):
    """The later in the alphabet, the stronger."""
    return result(pairing, [sorted(pairing.names).index(name) for name in pairing.names])


def by_luck(pairing):
    random = Random(str(pairing.key))
    return result(pairing, [random.random() + 0.2 * (name == "a") for name in pairing.names])


def column(board, *names):
    head, *rows = board.standings.tables()[0]
    return [tuple(row[head.index(name)] for name in names) for row in rows]


def test_equal_points_go_by_the_tie_break_and_then_share_a_rank(tmp_path):
    wins = {"ab", "ac", "bc", "bd", "cd", "da"}

    def judge(pairing):
        return result(pairing, [1, 0] if "".join(pairing.names) in wins else [0, 1])

    board = play(terms_for(tmp_path, "abcd", games_per_pair=1), judge)
    assert column(board, "rank", "name", "points", "tiebreak") == [
        (1, "a", 2, 1),
        (2, "b", 2, 0.667),
        (3, "d", 1, 0.667),
        (4, "c", 1, 0.333),
    ]
    level = play(terms_for(tmp_path, "abc"), lambda pairing: result(pairing, [1, 0]))
    assert column(level, "rank", "elo") == [(1, 0)] * 3


def test_with_three_seats_a_bot_scores_for_each_that_it_finishes_ahead_of(tmp_path):
    board = play(terms_for(tmp_path, "abc", **WHIST), by_name)
    assert column(board, "name", "wins", "points") == [("c", 3, 3), ("b", 0, 1.5), ("a", 0, 0)]
    assert board.standings.tables()[1][1] == (1, "c", "", 1.5, 1.5)


def test_bots_that_never_came_take_nothing_from_each_other(tmp_path):
    def judge(pairing):
        absent = [seat for seat, name in enumerate(pairing.names) if name != "c"]
        return result(pairing, [ord(name) for name in pairing.names], absent)

    board = play(terms_for(tmp_path, "abc", **WHIST), judge)
    assert column(board, "rank", "points") == [(1, 3), (2, 0), (2, 0)]


def test_a_game_in_which_nobody_scores_is_a_draw_for_elo(tmp_path):
    def judge(pairing):
        return Result.void(pairing) if pairing.round == 1 else by_name(pairing)

    board = play(terms_for(tmp_path, "ba"), judge)
    assert column(board, "name", "points", "elo") == [("b", 1, 190.8), ("a", 0, -190.8)]
    assert board.summary()[0].startswith("b is +190.8 Elo against a")


@pytest.mark.parametrize(("bots", "keys", "size"), [(31, {}, 2), (32, WHIST, 3)])
def test_swiss_rounds_repeat_no_meeting_and_share_the_byes(tmp_path, bots, keys, size):
    names = [f"bot{number:02}" for number in range(bots)]
    board = play(terms_for(tmp_path, names, swiss_rounds=6, **keys), by_name)

    games = [sorted(each.pairing.names) for each in board.results()]
    meetings = Counter(pair for game in games for pair in combinations(game, 2))
    assert (board.missing, len(games)) == (0, 6 * (bots // size) * size)
    assert set(meetings.values()) == {size}
    assert {played for (played,) in column(board, "played")} == {5 * size, 6 * size}
    assert column(board, "name")[0] == (names[-1],)


def test_with_more_swiss_rounds_than_opponents_bots_meet_again(tmp_path):
    assert play(terms_for(tmp_path, "abcd", swiss_rounds=5), by_name).played == 20


@pytest.mark.parametrize(
    ("names", "keys"), [("abcdefg", {"swiss_rounds": 4}), ("ab", {"tail": "[sprt]\nelo1 = 60"})]
)
def test_neither_the_order_of_results_nor_a_restart_changes_the_end(tmp_path, names, keys):
    terms, earlier = terms_for(tmp_path, names, **keys), {}
    play(terms, by_luck, earlier, seed=1, most=9)
    resumed, whole = play(terms, by_luck, earlier, seed=2), play(terms, by_luck, seed=3)
    assert resumed.standings.tables() == whole.standings.tables()
    assert (resumed.summary(), resumed.missing) == (whole.summary(), 0)


@pytest.mark.parametrize(("names", "accepted"), [("ab", "H1"), ("ba", "H0")])
def test_sprt_stops_early_and_tests_the_first_bot_of_the_file(tmp_path, names, accepted):
    board = play(terms_for(tmp_path, names, games_per_pair=1000, tail="[sprt]\nelo1 = 60"), by_luck)
    assert (board.accepted, board.played % 2) == (accepted, 0)
    assert board.played < 400
    assert f"{accepted} is accepted" in board.summary()[1]


def test_a_bot_that_was_taken_out_of_the_file_is_in_no_table(tmp_path):
    earlier = {}
    play(terms_for(tmp_path, "abc"), by_name, earlier)
    board = play(terms_for(tmp_path, "ab"), by_name, earlier)
    assert column(board, "name", "points") == [("b", 2), ("a", 0)]


@pytest.mark.parametrize("seed", range(10))
def test_with_one_game_a_pair_swiss_rounds_share_the_first_move(tmp_path, seed):
    terms = terms_for(tmp_path, "abcdefg", swiss_rounds=5, games_per_pair=1, seed=seed)
    games = [each.pairing.names for each in play(terms, by_name).results()]
    firsts, seconds = (Counter(names) for names in zip(*games, strict=True))
    assert max(abs(firsts[name] - seconds[name]) for name in "abcdefg") <= 2


def test_games_are_listed_by_their_swiss_round(tmp_path):
    results = play(terms_for(tmp_path, "abc", swiss_rounds=3), by_name).results()
    assert [row[0] for row in games_rows(results, 2)] == ["round", 1, 1, 2, 2, 3, 3]
    assert [each.pairing.room_name for each in results[2:4]] == ["Round 2.1", "Round 2.2"]


def test_a_bot_that_is_withdrawn_from_swiss_rounds_keeps_its_games_and_gets_no_more(tmp_path):
    earlier = {}
    before = play(terms_for(tmp_path, "abcdef", swiss_rounds=4), by_name, earlier, most=7)
    own_games = before.standings.played("f")

    terms = terms_for(tmp_path, "abcdef", swiss_rounds=4, withdrawn=["f"])
    after = play(terms, by_name, earlier, rounds=before.swiss_rounds)

    assert {each.pairing.key for each in after.results()} == earlier.keys()
    assert after.swiss_rounds[:2] == before.swiss_rounds
    assert (after.missing, len(after.swiss_rounds)) == (0, 4)
    assert column(after, "rank", "name", "played", "percent")[-1] == ("", "f", own_games, 100)


def test_the_share_that_decides_the_ranks_is_shown_and_an_unbeaten_bot_has_an_elo(tmp_path):
    board = play(terms_for(tmp_path, "abc", games_per_pair=3, gauntlet="b"), by_name)

    rows = column(board, "name", "points", "percent", "elo")
    assert rows == [("c", 3, 100, 338), ("b", 3, 50, 0), ("a", 0, 0, -338)]  # 3.5 of 4 is +338
