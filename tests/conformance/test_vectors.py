"""The codecs against bytes that our encoders did not make: written from the specs, or by a JVM."""

import json

import pytest

from gameserver.codecs.gomokujson import codec as gomoku
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.native import codec as native
from gameserver.codecs.native import notices as news
from gameserver.codecs.native import requests as asks
from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketDecoder, PacketWriter
from gameserver.codecs.objectpackets.conformance.players import recorded
from gameserver.codecs.superlab import codec as superlab
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot import codec as xmlbot
from gameserver.codecs.xmlbot import messages as xml
from gameserver.framework.refusals import Code
from tests.support.streams import decode

PITCH = {"width": 10, "height": 8, "goal": 2}


@pytest.mark.parametrize(
    ("from_server", "data", "frame"),
    [
        (False, "00 00 05 c8", frames.Move(x=5, y=200)),
        (False, "01 00 00 00", frames.Win()),
        (False, "02 00 00 00", frames.Start()),
        (False, "03 00 00 00", frames.Stop()),
        (False, "04 00 03 07 41 64 61", frames.Join(name=b"Ada", picture=7)),
        (False, "05 00 00 00", frames.Leave()),
        (False, "06 00 09 00", frames.Map(number=9)),
        (True, "00 02 05 06", frames.Move(id=2, x=5, y=6)),
        (True, "01 02 00 00", frames.Win(id=2)),
        (True, "04 03 02 01 42 6f", frames.Join(id=3, name=b"Bo", picture=1)),
        (True, "05 02 00 00", frames.Leave(id=2)),
        (True, "07 02 01 00", frames.JoinReply(id=2, accepted=True, admin=False)),
        (True, "07 01 01 01", frames.JoinReply(id=1, accepted=True, admin=True)),
    ],
)
def test_superlab(from_server, data, frame):
    assert superlab.encode(frame) == bytes.fromhex(data)
    decoder = superlab.FrameDecoder(from_server=from_server)
    assert decode(decoder, bytes.fromhex(data)) == ([frame], None)


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        (
            "hello",
            "<mod-type>player</mod-type><name>Żółw &amp; co</name>",
            xml.Hello("7", role="player", name="Żółw & co"),
        ),
        ("confirmation", "<accepted/>", xml.Confirmation("7")),
        ("confirmation", "<refused>No.</refused>", xml.Confirmation("7", refusal="No.")),
        (
            "params",
            '<map width="10" height="8" goal="2"/><attack side="-1" begin="true"/>',
            xml.Params("7", PITCH, side=-1, begin=True),
        ),
        ("move", "<type>1</type><type>2</type><type>3</type>", xml.Move("7", values=(1, 2, 3))),
        ("game-over", "<name>Ada</name>", xml.GameOver("7", winner="Ada")),
        (
            "games",
            "<name>A vs. B</name><name>C vs. D</name>",
            xml.Games("7", ("A vs. B", "C vs. D")),
        ),
        ("game", "<name>A vs. B</name>", xml.Pick("7", title="A vs. B")),
        (
            "log",
            '<name>A</name><name>B</name><map width="10" height="8" goal="2"/><begin>A</begin>'
            '<move time="0:01.50"><type>2</type></move><error name="B">Oops</error>'
            "<winner>A</winner>",
            xml.Log(
                "7",
                entries=(xml.Move("0", (2,), time="0:01.50"), xml.LoggedError("B", "Oops")),
                names=("A", "B"),
                map=PITCH,
                begin="A",
                winner="A",
            ),
        ),
    ],
)
def test_xmlbot(kind, content, message):
    data = f'<message type="{kind}" id="7">{content}</message>\n'.encode()
    assert xmlbot.encode(message) == data
    assert decode(xmlbot.MessageDecoder(), data) == ([message], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{"action":"login2","userName":"玩家","type":"json","uuid":"u"}',
            requests.Login2(userName="玩家", uuid="u"),
        ),
        ('{"action":"getRoomList","page":"2"}', requests.GetRoomList(page=2)),
        ('{"action":"drop","x":"3","y":"14"}', requests.Drop(x=3, y=14)),
        ('{"action":"dialogReply","id":"1","ok":"false"}', requests.DialogReply(id=1, ok=False)),
        ('{"action":"roomSons","nums":2}', notices.RoomSons(nums=2)),
        ('{"action":"onlineInfo","nums":"2"}', notices.OnlineInfo(nums=2)),
        ('{"action":"chessEnd","isWin":"true"}', notices.ChessEnd(isWin=True)),
        (
            '{"action":"refreshLattice","x":"1","y":"0","type":2}',
            notices.RefreshLattice(x=1, y=0, type=2),
        ),
        (
            '{"action":"refreshRoom","users":[{"user":"A","userId":"1","isPrepare":"false"}]}',
            notices.RefreshRoom(users=[notices.Sitter(user="A", userId=1, isPrepare=False)]),
        ),
        (
            '{"user":"A","userId":"1","action":"moveOut","outUser":"B","OutUserId":"2"}',
            notices.MoveOut(user="A", userId=1, outUser="B", OutUserId=2),
        ),
    ],
)
def test_gomokujson(text, message):
    is_request = isinstance(message, requests.Request)
    assert gomoku.encode(message) == text.encode()
    assert (gomoku.decode_request if is_request else gomoku.decode_notice)(text) == message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{"id":7,"type":"act","action":"place","args":{"x":7,"y":8}}',
            asks.Act(id=7, action="place", args={"x": 7, "y": 8}),
        ),
        (
            '{"id":null,"type":"quick_match","game":"gomoku","options":{},"time_control":null}',
            asks.QuickMatch(game="gomoku"),
        ),
        ('{"id":"a","type":"answer_undo","agree":true}', asks.AnswerUndo(id="a", agree=True)),
        ('{"id":7,"type":"ok","decision":5}', news.Ok(id=7, decision=5)),
        (
            '{"id":7,"type":"refused","code":"out_of_turn","reason":"Wait.","hint":{}}',
            news.Refused(id=7, code=Code.OUT_OF_TURN, reason="Wait."),
        ),
        ('{"type":"countdown","seconds":3}', news.Countdown(seconds=3)),
        ('{"type":"superseded"}', news.Farewell(type="superseded")),
    ],
)
def test_native(text, message):
    is_request = isinstance(message, asks.Request)
    assert json.loads(native.encode(message)) == json.loads(text)
    assert (native.decode_request if is_request else native.decode_notice)(text) == message


@pytest.mark.parametrize(
    ("stream", "sent"),
    [
        ("modified_utf8", [packets.ConnectPlayer("Jo"), packets.Chat("Żółw", "\0🐢")]),
        ("long_string", [packets.ConnectPlayer("玩" * 22_000)]),
        (
            "nulls",
            [
                packets.ConnectPlayer(None),
                packets.Chat(None, None),
                packets.PlayerState(-1, None, flip_x=False, state="IDLE", power=None),
            ],
        ),
    ],
)
def test_objectpackets(stream, sent):
    assert STREAM_HEADER + b"".join(map(PacketWriter().encode, sent)) == recorded(stream)
    assert decode(PacketDecoder(), recorded(stream)) == (sent, None)
