"""Choosing a seat (NP-31)."""

import pytest

from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.guests import guests
from tests.support.rig import Rig


@pytest.fixture
def rig():
    return Rig(listen("web"), GAMES)


def seating(people):
    """Play a match, and give the names by seat."""
    for each in people:
        each.ask("ready")
    players = people[0].heard("started")[-1]["room"]["match"]["players"]
    for each in people[1:]:
        each.ask("resign")
    return "".join(each["name"] for each in players)


def test_chosen_seats_stay_and_the_others_rotate(rig):
    a, b, c, d = people = guests(rig, "ABCD")
    a.ask("create_room", game="dice", seat=2)
    b.ask("join", room=1), c.ask("join", room=1), d.ask("join", room=1, seat=0)
    assert [seating(people) for _ in range(3)] == ["DBAC", "DCAB", "DBAC"]
    d.ask("take_seat", seat=None)
    assert a.heard("room")[-1]["change"] == "seat"
    assert [seating(people) for _ in range(2)] == ["BCAD", "CDAB"]


def test_a_seat_that_too_few_players_do_not_reach_is_the_last(rig):
    a, b, c = people = guests(rig, "ABC")
    a.ask("create_room", game="dice", seat=4)
    b.ask("join", room=1), c.ask("join", room=1, seat=0)
    assert seating(people) == "CBA"


def test_a_seat_that_cannot_be_had_is_refused_and_changes_nothing(rig):
    a, b = guests(rig, "AB")
    assert a.refusal("create_room", game="adding", seat=2) == "invalid"
    assert a.refusal("quick_match", game="adding", seat=-1) == "invalid"
    room = a.ask("create_room", game="adding", seat=1)["room"]["id"]
    assert b.refusal("join", room=room, seat=1) == "conflict"
    assert [each["chosen_seat"] for each in b.ask("join", room=room)["room"]["members"]] == [
        1,
        None,
    ]
    assert [b.refusal("take_seat", seat=seat) for seat in (1, 2)] == ["conflict", "invalid"]
    a.ask("ready"), b.ask("ready")
    assert b.refusal("take_seat", seat=0) == "conflict"


def test_a_quick_match_fills_the_rest_and_passes_over_a_seat_that_is_chosen(rig):
    a, b, c = guests(rig, "ABC")
    a.ask("create_room", game="adding", seat=1)
    assert b.ask("quick_match", game="adding", seat=1)["room"]["id"] == 2
    b.ask("leave")
    assert c.ask("quick_match", game="adding")["room"]["id"] == 1
    a.ask("ready")
    assert (c.heard("started")[0]["seat"], a.heard("started")[0]["seat"]) == (0, 1)


@pytest.mark.parametrize(("seat", "expected"), [(1, [1, 1, 1]), (None, [0, 1, 0])])
def test_a_choice_lasts_through_rematches_and_a_restart(rig, seat, expected):
    a, b = guests(rig, "AB")
    a.ask("quick_match", game="adding", seat=seat), b.ask("quick_match", game="adding")
    seats = []
    for _ in range(3):
        started = a.heard("started")[-1]
        seats.append(started["seat"])
        a.ask("resign")
        a, b = guests(rig := rig.restarted(), "AB")
        a.ask("rematch", match=started["room"]["match"]["id"])
        assert (
            a.refusal("take_seat", seat=1 - a.ask("look")["room"]["reserved_for"].index("A"))
            == "conflict"
        )
        b.ask("rematch", match=started["room"]["match"]["id"])
    assert seats == expected
