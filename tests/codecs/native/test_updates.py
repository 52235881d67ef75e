"""Patches, MessagePack and drawings, as a client gets them."""

import json
from random import Random

import pytest

from gameserver import Circle, Drawing, Game, action
from gameserver.codecs.native.codec import unpack
from gameserver.protocol import apply_patch
from tests.support.daemon import listen
from tests.support.rig import Rig
from tests.support.shifting import Hiding, Shifting
from tests.support.websocket import open_websocket


class Drifting(Game):
    name = "drifting"
    seats = range(1, 3)
    pace = "realtime"
    tick_time = 0.1

    x: int = 0
    pushes: int = 0

    def on_join(self, turn):
        pass

    def on_tick(self, table):
        self.x += 1

    def drawing(self, seat):
        return Drawing(9, 9, [Circle(self.x, 0, 1), Circle(0, 0, 2)])

    @action
    def push(self, turn):
        self.pushes += 1


GAMES = [Shifting, Hiding, Drifting]


class Client:
    """It keeps its view as NP-18 says."""

    def __init__(self, rig, **hello):
        self.news, self.view, self.drawing = [], None, None
        self.peer = open_websocket(rig, "web", json.loads, lambda m: json.dumps(m).encode(), "/ws")
        self.secret = self.ask("hello", **hello)["secret"]

    def ask(self, kind, **fields):
        self.peer.send({"type": kind, **fields})
        answer = next(each for each in self.read() if "id" in each)
        assert answer["type"] != "refused", answer
        return answer

    def read(self):
        frames = self.peer.read()
        news = [f if isinstance(f, dict) else unpack(f.data) for f in frames]
        for notice in news:
            if notice["type"] == "redrawn":
                self.drawing = apply_patch(self.drawing, notice["patch"])
            elif "patch" in notice:
                self.view = apply_patch(self.view, notice["patch"])
            elif (whole := (notice.get("scene") or notice).get("view")) is not None:
                self.view = whole
        self.news += news
        return news


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", ["shifting", "hiding"])
def test_patches_rebuild_each_view_through_undos_reconnects_and_restarts(game, seed):
    rig, random = Rig(listen("web"), GAMES), Random(seed)
    form = {"patches": True, "msgpack": bool(seed % 2)}
    players, watcher = [Client(rig, **form), Client(rig, **form)], None
    for each in players:
        each.ask("quick_match", game=game)
    moves = 0
    for _ in range(150):
        what, seat = random.random(), random.randrange(2)
        if what < 0.03:
            rig, watcher = rig.restarted(), None
            players = [Client(rig, secret=each.secret, **form) for each in players]
        elif what < 0.1:
            players[seat] = Client(rig, secret=players[seat].secret, **form)
        elif what < 0.15:
            (watcher := Client(rig, **form)).ask("watch", room=1)
        elif what < 0.3 and game == "shifting" and moves:
            moves -= 1
            players[moves % 2].ask("undo")
            players[1 - moves % 2].ask("undo")
        else:
            players[moves % 2].ask("act", action="shift", args={"seed": random.randrange(10**6)})
            moves += 1
        referee = rig.core.lobby.rooms[1].match.referee
        for viewer, client in (*enumerate(players), *[(None, watcher)] * bool(watcher)):
            client.read()
            assert json.dumps(client.view, sort_keys=True) == json.dumps(
                referee.view(viewer), sort_keys=True
            )
            assert not any(f"hand-{other}-" in str(client.news) for other in {0, 1} - {viewer})
            assert not any(
                each.get("view") for each in client.news if each["type"] in ("entry", "view")
            )


@pytest.fixture
def world():
    rig = Rig(listen("web"), GAMES)
    patched, whole = Client(rig, patches=True, drawings=True), Client(rig)
    patched.ask("quick_match", game="drifting")
    patched.ask("ready")
    whole.ask("quick_match", game="drifting")
    patched.read()
    return rig, patched, whole


def test_inputs_wait_for_no_answer_and_are_answered_before_the_view_that_has_them(world):
    rig, patched, whole = world
    pushes = [{"type": "act", "action": "push", "id": number} for number in range(3)]
    patched.peer.send(*pushes, {"type": "list_games", "id": 3}, pushes[0] | {"id": 4})
    rig.wait(0.11)
    news = [each for each in patched.read() if each["type"] != "redrawn"]
    assert [each.get("id") for each in news] == [0, 1, 2, 3, None, 4]
    assert news[4] == {"type": "view", "patch": {"x": 1, "pushes": 3}, "at": 100}
    told = [(each["entry"]["kind"], each["view"]) for each in whole.read()]
    assert told[:4] == [("acted", None)] * 3 + [("ticked", {"x": 1, "pushes": 3})]


def test_a_slow_client_skips_to_the_newest_view_and_drawing(world):
    rig, patched, _ = world
    patched.peer.transport.producer.pauseProducing()
    rig.wait(20.05)
    patched.peer.transport.producer.resumeProducing()
    rig.wait(0.1)
    assert [each["patch"] for each in patched.read() if each["type"] == "view"] == [{"x": 201}]
    rig.wait(1)
    patched.read()
    assert [shape["x"] for shape in patched.drawing["shapes"]] == [patched.view["x"], 0]
    assert patched.news[-1] == {"type": "redrawn", "patch": {"shapes": {"0": {"x": 211}}}}
