"""A shared screen (NP-33)."""

import pytest

from gameserver import Game, action
from gameserver.framework.players import Traits
from gameserver.framework.rooms import commands, events
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.guests import Guest, guests
from tests.support.rig import Rig


class World(Game):
    name = "world"
    seats = range(1, 4)
    pace = "realtime"
    tick_time = 1

    def on_join(self, table, seat): ...

    def on_tick(self, table): ...

    @action
    def wave(self, turn): ...


@pytest.fixture
def rig():
    return Rig(listen("web"), GAMES)


def party(rig, game="dice", names="ABC"):
    screen, phones = Guest(rig, "TV"), guests(rig, names)
    code = screen.ask("create_room", game=game, play=False, code=True)["code"]
    for phone in phones:
        phone.ask("join", code=code)
    return screen, *phones


def test_it_holds_no_seat_and_alone_starts_the_match(rig):
    screen, a, b = party(rig, "adding", "AB")
    room = a.ask("look")["room"]
    assert ([it["name"] for it in room["members"]], room["screen"]["name"]) == (["A", "B"], "TV")
    a.ask("ready"), b.ask("ready")
    assert (a.refusal("start"), a.heard("started")) == ("forbidden", [])
    screen.ask("start")
    assert [each.heard("started")[0]["seat"] for each in (screen, a, b)] == [None, 0, 1]
    b.ask("resign")
    assert [each.name for each in rig.stored().summary.seats] == ["A", "B"]
    screen.ask("start")
    assert (a.refusal("stop"), screen.refusal("stop")) == ("forbidden", None)
    screen.ask("kick", player=a.id)
    assert screen.refusal("start") == "conflict"


def test_it_gets_just_what_a_watcher_gets(rig):
    screen, a, b, c = party(rig)
    (eye,) = guests(rig, "E")
    eye.ask("watch", room=1), screen.ask("start")
    a.act("roll", wish=1), b.ask("chat", text="psst"), b.act("fold", loudly=True), c.ask("resign")
    seen = [
        [each for kind in ("started", "entry", "view", "chat", "ended") for each in it.heard(kind)]
        for it in (screen, eye)
    ]
    assert seen[0] == seen[1]
    assert (len(seen[0]), screen.ask("look")) == (5, eye.ask("look"))
    refused = [
        screen.refusal("act", action="roll", args={"wish": 1}),
        screen.refusal("chat", text="hi"),
        screen.refusal("take_seat", seat=0),
    ]
    assert refused == ["forbidden"] * 3


def test_it_follows_a_game_with_secrets_when_nobody_else_watches():
    screen, a, *_ = party(Rig(listen("web"), GAMES, is_observed=False))
    screen.ask("start"), a.act("roll", wish=1)
    assert [each["view"] for each in screen.heard("entry")] == [{"mine": None}]


def test_the_match_goes_on_without_it_and_it_comes_back_as_the_host(rig):
    screen, a, b = party(rig, "adding", "AB")
    screen.ask("start"), screen.drop()
    rig.wait(200)
    assert a.heard("room")[-1]["change"] == "screen"
    a.act("add", number=1)
    screen, a, b = guests(rig := rig.restarted(downtime=0), ["TV", "A", "B"])
    a.ask("join", room=1), b.ask("join", room=1)
    b.act("add", number=1), b.ask("resign")
    rig.wait(200)
    assert screen.ask("inbox")["results"] == []
    assert [each["id"] for each in screen.ask("my_rooms")["rooms"]] == [1]
    screen.ask("join", room=1), screen.ask("start")
    assert len(a.heard("started")) == 1


def test_the_room_closes_when_it_leaves_or_stays_away(rig):
    screen, a = party(rig, names="A")
    screen.ask("leave")
    assert len(a.heard("closed")) == 1
    screen, b = party(rig, names="B")
    screen.drop()
    rig.wait(14 * 60)
    assert b.heard("closed") == []
    rig.wait(2 * 60)
    assert len(b.heard("closed")) == 1


def test_it_does_not_keep_a_deserted_match_going(rig):
    screen, a, b = party(rig, "adding", "AB")
    screen.ask("start"), a.drop(), b.drop()
    rig.wait(61)
    assert screen.heard("ended")[0]["outcome"]["reason"] == "abandoned"
    assert screen.ask("look")["room"]["members"] == []


def test_a_world_that_all_have_left_does_not_run_on_for_a_screen_that_has_gone():
    rig = Rig(listen("web"), [World])
    screen, a = party(rig, "world", "A")
    screen.ask("start"), screen.drop(), a.drop()
    rig.wait(61), rig.wait(61), rig.wait(16 * 60)
    assert rig.core.lobby.rooms == {}


def test_no_other_protocol_or_observer_takes_it_for_a_player(rig):
    screen, _ = party(rig, names="A")
    old = rig.player("Old", Traits(), "superlab")
    old.ok(commands.Join(1))
    screen.drop(), Guest(rig, "TV").ask("join", room=1)
    about = [getattr(each.event, "member", None) for each in (*rig.public, *old.envelopes)]
    assert {each.player.name for each in about if each} == {"A", "Old"}
    assert [each.screen.present for each in old.heard(events.ScreenChanged)] == [False, True]


def test_it_cannot_ask_for_a_seat(rig):
    assert Guest(rig, "TV").refusal("create_room", game="dice", play=False, seat=0) == "invalid"
    assert rig.core.lobby.rooms == {}
