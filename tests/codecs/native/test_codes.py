"""Joining by a room's code (NP-32)."""

import pytest

from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.sql import codes
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.guests import Guest, guests
from tests.support.rig import Rig


@pytest.fixture
def rig():
    return Rig(listen("web"), GAMES)


def open_room(host, game="adding"):
    return host.ask("create_room", game=game, code=True, listed=False)["code"]


def another(code):
    return ("C" if code[0] == "B" else "B") + code[1:]


@pytest.mark.parametrize(
    "typed",
    [str.lower, " {} ".format, "-".join, lambda it: "".join(chr(ord(c) + 0xFEE0) for c in it)],
)
def test_a_code_opens_an_unlisted_room_however_it_is_typed(rig, typed):
    a, b = guests(rig, "AB")
    code = open_room(a)
    scene = b.ask("join", code=typed(code), seat=0)
    assert (len(code), scene["code"], scene["key"]) == (4, code, a.ask("look")["key"])
    assert scene["room"]["members"][1]["chosen_seat"] == 0


def test_a_code_works_only_while_the_room_takes_players(rig):
    a, b, c = guests(rig, "ABC")
    b.ask("join", code=(code := open_room(a)))
    a.ask("ready"), b.ask("ready")
    refusal = c.send("join", code=code)
    assert (refusal["code"], a.ask("look")["key"] in str(refusal)) == ("conflict", False)
    b.ask("leave")
    c.ask("join", code=code)
    a.ask("leave"), c.ask("leave")
    assert b.refusal("join", code=code) == "not_found"
    assert rig.disk.db.execute("SELECT * FROM codes").fetchall() == []


def test_a_code_outlives_a_restart_and_brings_a_player_back(rig):
    a, b = guests(rig, "AB")
    b.ask("join", code=(code := open_room(a)))
    a.ask("ready"), b.ask("ready")
    assert Guest(rig.restarted(), "B").ask("join", code=code)["seat"] == 1


def test_a_listed_room_with_a_code_keeps_the_seat_of_a_phone_that_sleeps(rig):
    a, b, c = guests(rig, "ABC")
    code = a.ask("create_room", game="adding", code=True)["code"]
    b.ask("join", code=code), b.drop()
    rig.wait(120)
    assert c.refusal("join", code=code) == "conflict"


def test_what_is_no_code_gets_the_reason(rig):
    (a,) = guests(rig, "A")
    reasons = [a.send("join", code=it)["reason"] for it in ("", "BCD", "B" * 5000, "BOCD")]
    assert reasons[:3] == ["A room's code has 4 to 6 letters."] * 3
    assert "no O in any code" in reasons[3]
    assert a.refusal("join") == a.refusal("join", room=1, code="BCDF") == "invalid"


def test_an_address_that_guesses_gets_no_answer_for_a_minute(rig):
    code = open_room(Guest(rig, "A"), "dice")
    guessers = [Guest(rig, name, host="127.0.0.2") for name in "GH"]
    answers = [guessers[n % 2].refusal("join", code=another(code)) for n in range(21)]
    assert answers == ["not_found"] * 20 + ["forbidden"]
    assert guessers[0].refusal("join", code=code) == "forbidden"
    Guest(rig, "B", host="127.0.0.3").ask("join", code=code)
    rig.wait(61)
    guessers[0].ask("join", code=code)


def test_codes_grow_with_their_number_and_unused_ones_are_freed(rig):
    claimed = [transaction(rig.disk.db, codes.claim, 0) for _ in range(220)]
    assert len(set(claimed)) == 220
    assert [len(each) for each in claimed] == [4] * 13 + [5] * 196 + [6] * 11
    assert len(transaction(rig.disk.db, codes.claim, 601)) == 4
