"""Questions, events, a seat's own undo and a waiting room's view, as a client gets them."""

import pytest

from gameserver.codecs.native import codec, updates
from tests.codecs.native.test_updates import Client
from tests.support.bazaar import Bazaar, Sparks, Whispers
from tests.support.daemon import listen
from tests.support.rig import Rig

FORMS = [{}, {"patches": True, "msgpack": True}]


@pytest.fixture
def rig():
    return Rig(listen("web"), [Bazaar, Sparks, Whispers])


def duel(rig, game, **form):
    a, b, eye = clients = [Client(rig, **form) for _ in range(3)]
    a.ask("create_room", game=game), b.ask("join", room=1), eye.ask("watch", room=1)
    a.ask("ready"), b.ask("ready")
    return clients


def act(client, name, **args):
    client.ask("act", action=name, args=args)


def told(client, key):
    client.read()
    return [each[key] for each in client.news if each.get(key) is not None]


def names(client, key="events"):
    return [[it["name"] for it in each] for each in told(client, key) if each or key != "events"]


@pytest.mark.parametrize("form", FORMS)
def test_a_question_and_a_private_event_reach_only_their_seat(rig, form):
    a, b, eye = duel(rig, "bazaar", **form)
    act(a, "trade")
    (question,) = told(a, "question")
    assert (question["choices"], question["schema"]["required"]) == (None, ["wood"])
    rig.wait(2)
    act(a, "answer", value={"wood": 2})
    choice = {"text": "Trade with {player 0}?", "choices": [False, True]}
    assert (told(b, "question"), b.ask("look")["scene"]["question"]) == ([choice], choice)
    act(b, "answer", value=True)
    assert (len(told(a, "question")), told(eye, "question")) == (1, [])
    assert [names(each) for each in (a, b, eye)] == [[["offer"]], [["offer"], ["got"]], [["offer"]]]
    got = {"name": "got", "data": None, "text": "You got 2 wood", "at": 2000}
    assert told(b, "events")[-1] == [got] == b.ask("look")["scene"]["events"][1:]


def test_a_game_without_them_has_none_of_these_keys_in_its_news(rig):
    a, b, _ = duel(rig, "gomoku")
    act(a, "place", x=0, y=0)
    assert set(b.read()[-1]) == {"type", "entry", "player", "on_turn", "view", "clocks"}


def test_an_undo_gives_each_client_its_events_that_stand(rig):
    a, b, eye = duel(rig, "bazaar")
    act(a, "chop"), act(a, "chop")
    assert (told(a, "undo_seat"), a.ask("look")["scene"]["undo_seat"]) == ([0, 0], 0)
    a.ask("undo")
    standing = [names(each, "standing_events") for each in (a, b, eye)]
    assert standing == [[["chop", "tired"]], [["chop"]], [["chop"]]]


def test_a_hidden_undo_reaches_only_those_who_were_told_of_its_step(rig):
    a, b, _ = duel(rig, "whispers")
    assert names(b) == [["dusk"]]
    act(a, "step", is_loud=False), a.ask("undo")
    assert b.read() == []
    act(a, "step", is_loud=True), a.ask("undo")
    assert (names(b, "standing_events"), told(b, "entry")) == ([["dusk"]], [])


def sparks(rig, **form):
    client = Client(rig, **form)
    client.ask("quick_match", game="sparks")
    rig.wait(3)  # the countdown
    return client


@pytest.mark.parametrize("form", FORMS)
def test_a_world_that_asks_gives_each_question_and_then_stops_its_clocks(rig, form):
    client = sparks(rig, **form)
    act(client, "answer", value="blue")
    assert [it["choices"] for it in told(client, "question")] == [["red", "blue"], ["axe", "bow"]]
    assert client.view["kit"] == ["blue"]
    act(client, "answer", value="axe")
    assert (client.view["kit"], told(client, "clocks")[-1]["left"]) == (["blue", "axe"], [])


@pytest.mark.parametrize(("most", "batches"), [(1000, 1), (8, 3)])
def test_a_slow_client_misses_ticks_but_no_event(rig, monkeypatch, most, batches):
    monkeypatch.setattr(updates, "MAX_HELD", most)
    client = sparks(rig, patches=True)
    act(client, "answer", value="red"), act(client, "answer", value="axe")
    client.peer.transport.producer.pauseProducing()
    rig.wait(2.05)
    client.peer.transport.producer.resumeProducing()
    rig.wait(0.1)
    events = [each for each in told(client, "events") if each]
    assert ([it["data"] for each in events for it in each], len(events)) == (
        [*range(1, 22)],
        batches,
    )


@pytest.mark.parametrize("form", FORMS)
def test_a_waiting_room_is_shown_and_drawn_for_one_who_comes_late(rig, form):
    a, late = Client(rig), Client(rig, drawings=True, **form)
    a.ask("create_room", game="bazaar")
    act(a, "sell", ware="salt")
    scene = late.ask("join", room=1)["scene"]
    assert (late.view["stalls"], scene["room"]["members"][1]["slot"]) == ({"0": "salt"}, 1)
    act(late, "sell", ware="fish")
    a.ask("leave")
    rig.wait(1)
    late.read()
    texts = [shape["text"] for shape in late.drawing["shapes"] if "text" in shape]
    assert (late.view["stalls"], texts) == ({"1": "fish"}, ["{player 1} sells fish"])


def test_the_schema_has_them_and_no_audience():
    shapes = codec.schema()["notices"]["$defs"]
    assert list(shapes["Event"]["properties"]) == ["name", "data", "text", "at"]
    assert list(shapes["Question"]["properties"]) == ["text", "choices", "schema"]
