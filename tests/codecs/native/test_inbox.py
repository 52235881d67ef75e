"""What waits for a player, and what became of its offers (NP-34, NP-35)."""

import pytest

from gameserver.protocol import commands
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.guests import Guest, guests
from tests.support.rig import Rig
from tests.support.tolls import Tolls

DAY = 24 * 3600
SLOW = {"time_control": {"per_move": DAY}}


@pytest.fixture
def rig():
    return Rig(listen("web"), [*GAMES, Tolls])


def begin(rig, game="adding", names="AB"):
    first, *others = people = guests(rig, names)
    scene = first.ask("create_room", game=game, listed=False, **SLOW)
    for each in others:
        each.ask("join", room=1, key=scene["key"])
    for each in people:
        each.ask("ready")
    return people


def marks(rig, name):
    return [each["marks"] for each in Guest(rig, name).ask("my_rooms")["rooms"]]


@pytest.fixture(params=["in memory", "idle", "restarted"])
def later(request):
    """Everyone goes, and the room is then found in one of the places where it can be."""

    def go(rig, *people):
        for each in people:
            each.drop()
        if request.param == "idle":
            rig.wait(100)
        return rig.restarted() if request.param == "restarted" else rig

    return go


def test_a_turn_and_a_question_are_marked(rig, later):
    a, b = begin(rig, "tolls")
    assert (marks(rig, "A"), marks(rig, "B")) == ([["turn"]], [[]])
    a.act("charge")
    rig = later(rig, a, b)
    assert (marks(rig, "A"), marks(rig, "B")) == ([[]], [["question"]])


def test_a_friend_who_is_ready_is_marked(rig, later):
    a, b = guests(rig, "AB")
    a.ask("create_room", game="adding", **SLOW), b.ask("join", room=1)
    assert marks(rig, "A") == [[]]
    b.ask("ready")
    rig = later(rig, a, b)
    assert (marks(rig, "A"), marks(rig, "B")) == ([["ready"]], [[]])


def test_a_friend_who_is_ready_again_offers_a_rematch(rig):
    a, b = begin(rig)
    a.ask("resign"), a.ask("ready"), b.drop()
    assert marks(rig, "B") == [["rematch"]]


@pytest.mark.parametrize(("agree", "mark"), [(True, "undo_agreed"), (False, "undo_declined")])
def test_an_undo_is_marked_and_its_asker_learns_the_answer(rig, later, agree, mark):
    a, b = begin(rig)
    a.act("add", number=1), a.ask("undo")
    rig = later(rig, a, b)
    assert (marks(rig, "A"), marks(rig, "B")) == ([[]], [["turn", "undo"]])
    (b := Guest(rig, "B")).ask("join", room=1), b.ask("answer_undo", agree=agree)
    rig = later(rig, b)
    assert marks(rig, "A") == [["turn", mark] if agree else [mark]]
    a = Guest(rig, "A")
    assert a.ask("join", room=1)["missed"] == [mark]
    assert (a.ask("look")["missed"], mark in marks(rig, "A")[0]) == ([], False)


def test_chat_is_new_only_for_those_who_were_away(rig, later):
    a, b = begin(rig)
    a.ask("chat", text="heard"), b.drop()
    assert marks(rig, "B") == [[]]
    a.ask("chat", text="missed")
    rig = later(rig, a)
    assert (marks(rig, "A"), marks(rig, "B")) == ([["turn"]], [["chat"]])
    Guest(rig, "B").ask("join", room=1)
    assert marks(rig, "B") == [[]]


def test_chat_that_a_player_may_not_hear_leaves_no_mark(rig):
    a, b, c = people = guests(rig, "ABC")
    a.ask("create_room", game="squads", **SLOW), b.ask("join", room=1), c.ask("join", room=1)
    for each, team in zip(people, (0, 0, 1), strict=True):
        each.act("join_team", team=team)
    a.ask("start"), b.drop(), c.drop(), a.ask("chat", text="ours")
    assert ["chat" in marks(rig, name)[0] for name in "BC"] == [True, False]


def test_a_result_waits_for_whoever_was_away_until_it_is_seen(rig, later):
    a, b = begin(rig)
    a.drop(), b.ask("resign")
    a, b = guests(rig := later(rig, b), "AB")
    (result,) = a.ask("inbox")["results"]
    assert (result["seat"], result["outcome"]["results"]) == (0, ["win", "loss"])
    assert b.ask("inbox")["results"] == []
    b.ask("seen", match=result["match"])
    assert a.ask("inbox")["results"] == [result]
    a.ask("seen", match=result["match"])
    assert Guest(rig.restarted(), "A").ask("inbox")["results"] == []


def test_both_learn_of_a_loss_on_time_that_nobody_saw(rig):
    for each in begin(rig):
        each.drop()
    rig.wait(100), rig.clock.advance(DAY), rig.disk.poll(), rig.wait(10)
    results = [each.ask("inbox")["results"] for each in guests(rig, "AB")]
    assert [each["outcome"]["reason"] for (each,) in results] == ["timeout"] * 2


def test_both_learn_that_the_operator_has_closed_their_suspended_match(rig):
    a, b = begin(rig)
    assert a.refusal("act", action="add", args={"number": 9}) == "failed"
    rig.operator(commands.CloseRoom(1))
    assert [each.ask("inbox")["results"][0]["status"] for each in (a, b)] == ["aborted"] * 2


def quick_game(a, b):
    for each in a, b:
        each.ask("quick_match", game="adding", **SLOW)
    b.drop(), a.ask("resign")
    return a.heard("ended")[0]["match"]["id"]


def test_a_rematch_reaches_a_player_who_was_away(rig, later):
    a, b = guests(rig, "AB")
    room = a.ask("rematch", match=quick_game(a, b))["room"]
    assert room["offers"] == [{"name": "B", "state": "open"}]
    b = Guest(later(rig, a), "B")
    (offer,) = b.ask("inbox")["rematches"]
    assert (offer["id"], offer["marks"], b.ask("my_rooms")["rooms"]) == (
        room["id"],
        ["rematch"],
        [],
    )
    b.ask("join", room=offer["id"], key=offer["key"])
    assert (len(b.heard("started")), b.ask("inbox")["rematches"]) == (1, [])


def test_whoever_offered_a_rematch_learns_that_it_was_declined(rig, later):
    a, b = guests(rig, "AB")
    room = a.ask("rematch", match=quick_game(a, b))["room"]["id"]
    b, stranger = guests(rig, "BS")
    stranger.ask("watch", room=room)
    assert stranger.refusal("decline") == a.refusal("decline") == "conflict"
    b.ask("watch", room=room), b.ask("decline")
    news = a.heard("room")[-1]
    assert (news["change"], news["room"]["offers"][0]["state"]) == ("declined", "declined")
    rig = later(rig, a, b)
    assert marks(rig, "A") == [["rematch_declined"]]
    assert Guest(rig, "B").ask("inbox")["rematches"] == []


def test_a_refusal_is_no_longer_marked_once_its_player_has_joined_after_all(rig):
    a, b = guests(rig, "AB")
    room = a.ask("rematch", match=quick_game(a, b))["room"]["id"]
    (b := Guest(rig, "B")).ask("watch", room=room), b.ask("decline"), b.ask("leave")
    b.ask("join", room=room)
    assert (marks(rig, "A"), marks(rig, "B")) == ([[]], [["turn"]])


def test_an_offer_goes_when_its_sender_leaves(rig):
    a, b = guests(rig, "AB")
    a.ask("rematch", match=quick_game(a, b)), a.ask("leave")
    assert Guest(rig, "B").ask("inbox")["rematches"] == []
    assert rig.disk.db.execute("SELECT * FROM offers").fetchall() == []


def test_a_rematch_says_when_it_cannot_arrive(rig):
    a, b = Guest(rig, "A"), Guest(rig, "B", is_lasting=False)
    offers = a.ask("rematch", match=quick_game(a, b))["room"]["offers"]
    assert offers == [{"name": "B", "state": "unreachable"}]
