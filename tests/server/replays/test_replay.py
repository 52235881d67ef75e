import json
from dataclasses import replace
from random import Random

import pytest
from lxml import etree
from pydantic_core import to_jsonable_python

from gameserver import Action, player_name
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Faulted, TimedOut, Undone
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.games.coin_race import CoinRace
from gameserver.games.gomoku import Gomoku
from gameserver.server.replays import svg
from gameserver.server.replays.colours import seat_colours
from gameserver.server.replays.replay import Replay
from gameserver.server.replays.verdicts import verdict
from tests.support.games import Adding, Dice
from tests.support.matches import FIVE_IN_A_ROW, HOSTILE, record_of, stones


def adding(*numbers):
    return record_of(Adding, [("add", {"number": n}) for n in numbers])


def frames(replay, start, count=1, seconds=60):
    return [json.loads(frame) for frame in replay.frames(start, count, None, seconds)]


def texts(replay):
    return [note.text for step in replay.describe(0)["steps"] for note in step["notes"]]


def long_race(entries):
    """A score every 10 ms, which counts up."""
    scores = (Acted(10 * n, 0, (Action("score", {"score": n}),)) for n in range(entries))
    return Replay(replace(record_of(CoinRace, []), entries=tuple(scores)), Rules(CoinRace))


def score_in(frame):
    return int(frame["drawing"]["shapes"][-1]["text"])


def test_statistics_count_whole_turns():
    record = adding(0, 0, 1, 2, 3)
    record = replace(record, entries=(*record.entries, Faulted(6000, 1, "No.")))
    first, second = (p["statistics"] for p in Replay(record, Rules(Adding)).describe(0)["players"])
    assert first == {"moves": 2, "mean_length": 2, "mean_ms": 400, "longest_ms": 500, "refused": 0}
    assert second == {"moves": 1, "mean_length": 1, "mean_ms": 400, "longest_ms": 400, "refused": 1}


def test_a_timeout_and_an_action_out_of_turn_are_no_moves():
    add = (Action("add", {"number": 1}),)
    entries = Acted(0, 0, add, 900, ends_turn=False), TimedOut(0, 0, 6000), Acted(0, 0, add, 200)
    (player, _) = Replay(replace(adding(), entries=entries), None).describe(0)["players"]
    counted = {"moves": 1, "mean_length": 2, "mean_ms": 200, "longest_ms": 6000, "refused": 0}
    assert player["statistics"] == counted


def test_an_undo_voids_the_steps_and_their_positions():
    record = adding(1, 2, 3)
    replay = Replay(record, Rules(Adding))
    assert frames(replay, 3)[0]["view"] == {"added": [1, 2, 3]}
    before = replay.describe(0)["revision"]
    later = (*record.entries, Undone(4000, 0, 1), adding(1, 2, 5).entries[-1])
    replay.follow(replace(record, entries=later))
    assert replay.describe(0)["revision"] != before
    assert texts(replay) == ["add 1", "add 2", "add 5"]
    assert frames(replay, 3)[0]["view"] == {"added": [1, 2, 5]}


def test_secrets_show_only_once_the_match_is_over():
    record = record_of(Dice, [("roll", {"wish": 5})], names="ABC")
    fault = Faulted(2000, 1, "No, though you rolled 123.", secret=True)
    record = replace(record, entries=(*record.entries, fault))
    replay = Replay(record, Rules(Dice))
    assert texts(replay) == ["moved"]
    assert replay.describe(0)["players"][1]["statistics"]["refused"] == 0
    assert [frame["view"] for frame in frames(replay, 0, 9)] == [{"mine": None}] * 2
    replay.follow(replace(record, outcome=Outcome(Reason.STOPPED)))
    assert texts(replay) == ["roll 5", fault.reason]


def test_real_time_is_cut_into_tenths_of_a_second_that_can_be_sought_in_any_order():
    replay = long_race(7000)
    assert replay.describe(0)["step_count"] == 701
    for step in Random(1).sample(range(1, 701), 12):
        assert score_in(frames(replay, step)[0]) == 10 * step - 1


def test_the_pages_of_steps_hold_every_note_once():
    replay, seen, since, pages = long_race(7000), [], 0, 0
    while steps := replay.describe(since)["steps"]:
        seen += [note.text for step in steps for note in step["notes"]]
        since, pages = since + len(steps), pages + 1
    assert seen == [f"has a score of {n}" for n in range(7000)]
    assert pages > 1


def test_a_seek_that_runs_out_of_time_carries_on_where_it_stopped():
    replay = long_race(50)
    answers = [frames(replay, 5, seconds=-1) for _ in range(50)]
    assert answers[:-1] == [[]] * 49
    assert score_in(answers[-1][0]) == 49


@pytest.mark.parametrize(
    ("rules", "why"), [(None, "not installed"), (Rules(Adding), "version 7 of the rules")]
)
def test_without_its_rules_a_match_keeps_its_history_and_result(rules, why):
    replay = Replay(replace(adding(8, 8, 8), rules_version=7), rules)
    assert texts(replay) == ["add 8"] * 3
    assert replay.describe(0)["verdict"] == "Ada won (twenty)"
    assert frames(replay, 0) == []
    assert why in replay.problem(0)


@pytest.mark.parametrize("number", [7, 9])
def test_positions_stop_where_the_rules_now_refuse_or_fail(number):
    record = adding(1, 2)
    bad = Acted(3000, 0, (Action("add", {"number": number}),))
    replay = Replay(replace(record, entries=(*record.entries, bad)), Rules(Adding))
    assert len(frames(replay, 0, 9)) == 3
    assert replay.problem(3)
    assert frames(replay, 2)[0]["view"] == {"added": [1, 2]}
    assert len(to_jsonable_python(replay.describe(0))["steps"]) == 4


def ending(reason, results, scores=None, note=""):
    words = {"w": "win", "d": "draw", "l": "loss"}
    ranks = tuple(int(each == "l") for each in results)
    return Outcome(reason, None, scores, note, tuple(map(words.get, results)), ranks)


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        (Outcome(Reason.TIMEOUT, 1), "B won (A ran out of time)"),
        (Outcome(Reason.LEFT, 0, note="It crashed."), "A won (B left: It crashed.)"),
        (Outcome(Reason.WIN, 1, note="own goal"), "B won (own goal by A)"),
        (Outcome(Reason.WIN, 0, note=f"{player_name(1)} went bust"), "A won (B went bust)"),
        (Outcome(Reason.DRAW, note=f"{player_name(0)} passed"), "Draw (A passed)"),
        (Outcome(Reason.SCORE, 1, (3, 6)), "B won 6 to 3"),
        (Outcome(Reason.SCORE, None, (2.5, 2.5)), "Draw, 2.5 to 2.5"),
        (Outcome(Reason.SCORE, 2, (1, 2, 4)), "C won with a score of 4"),
        (ending(Reason.SCORE, "wlwl", (5, 3, 8, 4)), "A and C won 8 to 4"),
        (ending(Reason.SCORE, "ww", (25, 25)), "Everyone won with a score of 25"),
        (ending(Reason.RESIGNED, "wll"), "A won (a player resigned)"),
        (ending(Reason.WIN, "wwwwwl"), "A, B, C and 2 others won"),
        (ending(Reason.LOSS, "ll"), "Nobody won"),
    ],
)
def test_a_result_has_its_scores_and_teams_and_names_whose_cause_it_is(outcome, words):
    assert verdict(outcome, "ABCDEF"[: len(outcome.results or outcome.scores or "AB")]) == words


def test_every_abort_has_words():
    for reason in Reason:
        if Outcome(reason).status == "aborted":
            assert verdict(Outcome(reason), "AB").startswith("Aborted (")


def test_a_seat_that_is_named_for_a_colour_has_it():
    class Fancy(Adding):
        seats = ("Teal", "north")

    assert seat_colours(Rules(Fancy)) == ["teal", seat_colours(None)[1]]


def test_names_stay_text_in_an_svg():
    record = record_of(Gomoku, stones(FIVE_IN_A_ROW), names=(HOSTILE, "nul\0]]>"))
    drawing = Replay(record, Rules(Gomoku)).last_drawing()
    root = etree.fromstring(svg.render(drawing, record, Rules(Gomoku)))
    assert [text.text for text in root.findall("{*}text")] == [
        f"{HOSTILE} won",
        HOSTILE,
        "nul\\x00]]>",
    ]
    assert len(root.findall("{*}svg/{*}circle[@fill='#15171c']")) == 5
