"""What each protocol tells a player whose match is suspended, over sockets in memory."""

import json

from pydantic_core import to_json

from gameserver import TimeControl, action
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.native import codec
from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, Hello, Move, Params
from tests.codecs.gomokujson.test_adapter import Capturing, user
from tests.framework.lobby.test_deploys import DAY, SLOW, Doubling, begin
from tests.support.daemon import listen
from tests.support.rig import Rig, play
from tests.support.websocket import open_websocket


class Failing(Capturing):
    time_control = TimeControl(per_move=DAY)

    @action
    def put(self, turn, x: int, y: int):
        raise KeyError(x)


def test_native_has_no_entries_for_failures_and_edits():
    rig, (a, _) = begin(time=SLOW)
    a.send(play("add", number=9))
    rig = rig.restarted([Doubling])
    peer = open_websocket(rig, "web", json.loads, to_json, "/ws")
    move = {"type": "act", "action": "add", "args": {"number": 1}}
    peer.send({"type": "hello", "secret": "A"}, move)
    welcome, *news = peer.read()
    peer.send({"type": "history", "skip": 0})
    (page,) = peer.read()
    assert [each.kind for each in rig.stored().entries[2:]] == ["failed", "revised", "acted"]
    told = [each["entry"] for each in news if "entry" in each]
    for history in welcome["scene"]["history"] + told, page["history"]:
        assert [each["kind"] for each in history] == ["acted"] * 3
    shapes = codec.schema()["notices"]["$defs"].keys()
    assert shapes & {"Acted", "Suspended", "Failed", "Revised"} == {"Acted", "Suspended"}


def test_gomokujson_shows_a_toast():
    rig = Rig(listen("gomokujson", game="capturing", countdown=0), [Failing])
    black, white = user(rig, "black"), user(rig, "white")
    black.send(requests.CreateRoom(), requests.Prepare())
    white.send(requests.JoinRoom(roomId=1), requests.Prepare())
    white.read()
    black.send(requests.Drop(x=0, y=0))
    toast, gone = white.read()
    assert "suspended: a rule has failed" in toast.msg
    assert (type(toast), type(gone)) == (notices.Toast, notices.ExitedRoom)


def test_xmlbot_ends_as_suspended_and_refuses_a_resume_in_words():
    rig = Rig(listen("xmlbot", game="capturing"), [Failing])

    def bot(name, **fields):
        peer = rig.connect("xmlbot", MessageDecoder(rig.core.limits, "utf-8"), encode)
        peer.send(Hello(id=name, role="player", name=name, **fields))
        return peer

    first, second = bot("a"), bot("b")
    (params,) = [each for each in second.read() if isinstance(each, Params)]
    first.send(Confirmation("a"), Move("a", (0, 0)))
    assert second.read() == [GameOver("b", None, "suspended")]
    (answer,) = bot("b", resume=params.resume).read()
    assert "suspended: a rule has failed" in answer.refusal
