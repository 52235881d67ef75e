"""Cases about how messages are written and read, and about errors."""

import json

from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    ANNOUNCEMENT,
    Run,
    User,
    game,
    owner,
    room,
    user,
)
from gameserver.framework.conformance import TEXT, Mismatch
from gameserver.framework.conformance.web import RawFrame, WebDecoder
from gameserver.protocol import drain

NOBODY = "999999999"
INFO = {"action": "userInfo"}


def after_a_game(t: Run) -> User:
    """Someone who has heard most of what a server says."""
    black, _white = game(t, (7, 7))
    with t.setting_up():
        black.do("getRoomList", page="1")
        black.do("getRoomSons", roomId=black.room)
        black.do("getChessboardXY", x="7", y="7")
        black.do("sendMsg", msg="12")
        black.do("concedeDefeat")
        black.gets("chessEnd")
    return black


@case("GJ-3.2", "A message may arrive a byte at a time")
def _(t: Run) -> None:
    ada = user(t)
    ada.trickle(INFO)
    ada.find(INFO)


@case("GJ-3.3", "Several messages may arrive in one write")
def _(t: Run) -> None:
    ada = user(t)
    ada.send(INFO, {"action": "getAnnouncement"}, {"action": "getRoomList", "page": "1"})
    for answer in (INFO, ANNOUNCEMENT, {"action": "roomList"}):
        ada.find(answer)


@case("GJ-3.4", "A message may arrive in fragments")
def _(t: Run) -> None:
    ada = user(t)
    ada.send_in_fragments(INFO)
    ada.find(INFO)


@case("GJ-4.3", "The server writes strict JSON")
def _(t: Run) -> None:
    def strictly(text: str) -> str:
        try:
            json.loads(text)
        except ValueError as error:
            raise Mismatch("strict JSON", f"{text} ({error})") from None
        return text

    decoder = WebDecoder(strictly, from_server=True)
    decoder.feed(bytes(after_a_game(t).raw))
    list(drain(decoder))


@case.each(
    {
        "GJ-4.4": ("JSON5 is read", "{action: 'getRoomSons', /* which */ roomId: '%s',}"),
        "GJ-4.5": ("A number is read as a number too", '{"action": "getRoomSons", "roomId": %s}'),
        "GJ-4.6": (
            "Unknown keys are ignored",
            '{"action": "getRoomSons", "roomId": "%s", "mood": {"is": [1, null]}}',
        ),
    }
)
def _(t: Run, template: str) -> None:
    ada = owner(t)
    ada.send(template % ada.room)
    ada.next_is("roomSons", nums=1)


@case(
    "GJ-4.7",
    "A message of 100 KiB is read, and one over 128 KiB closes the connection",
    disruptive=True,
)
def _(t: Run) -> None:
    ada = user(t)
    ada.send({**INFO, "pad": "x" * 100 * 1024})
    ada.expect(INFO)
    ada.send({**INFO, "pad": "x" * 129 * 1024})
    ada.expect_close(allowing={"action": "error"})


@case("GJ-7.1", "What is malformed or unknown gets 400, and the socket stays open", disruptive=True)
def _(t: Run) -> None:
    ada = user(t)
    for bad in (
        "{",
        "[]",
        "{action = 'userInfo'}",
        {"page": "1"},
        {"action": "dance"},
        {"action": "drop", "x": "1"},
        {"action": "drop", "x": "one", "y": "1"},
        RawFrame("BINARY", b'{"action": "userInfo"}'),
    ):
        ada.send(bad)
        ada.next_is("error", id="400", msg=TEXT)
    ada.hears_nothing()


@case("GJ-7.2", "Before the login, a request gets 401")
def _(t: Run) -> None:
    stranger = User(t, "Stranger")
    for action in ("getAnnouncement", "userInfo", "createRoom", "prepare", "getChessType"):
        stranger.is_refused(401, action, name="Mine")
    stranger.is_refused(401, "drop", x="1", y="1")


@case("GJ-7.3", "An unknown room or user gets 404")
def _(t: Run) -> None:
    ada = user(t)
    for action in ("joinRoom", "getRoomSons", "getRoomName"):
        ada.is_refused(404, action, roomId=NOBODY)
    with t.setting_up():
        ada.creates_room()
        ada.catch_up()
    for action in ("userInfo", "kick", "invite"):
        ada.is_refused(404, action, userId=NOBODY)


@case("GJ-7.4", "In no room, what needs one gets 409")
def _(t: Run) -> None:
    ada = user(t)
    for action in ("exitRoom", "prepare", "sendMsg", "kick", "invite"):
        ada.is_refused(409, action, msg="Hello", userId=ada.id)


@case("GJ-7.5", "In no game, what needs one gets 409")
def _(t: Run) -> None:
    ada, _bo = room(t)
    for action in ("drop", "getChessboardXY", "getChessboardData", "getChessType"):
        ada.is_refused(409, action, x="1", y="1")
    for action in ("concedeDefeat", "regretChess"):
        ada.is_refused(409, action)


@case("GJ-7.6", "A drop out of turn, on a taken cell or off the board gets 409")
def _(t: Run) -> None:
    black, white = game(t, (7, 7))
    for mover, x, y in (black, 1, 1), (white, 7, 7), (white, -1, 0), (white, 0, 999):
        mover.is_refused(409, "drop", x=str(x), y=str(y))
    white.drop(2, 2)
    black.next_is("drop", step="2", **white.who)


@case("GJ-7.9", "A full room gets 409, and hears nothing of it")
def _(t: Run) -> None:
    ada, _bo = room(t)
    user(t, "Cy").is_refused(409, "joinRoom", roomId=ada.room)
    ada.hears_nothing()


@case("GJ-8.1", "A userId in a request does not say who acts")
def _(t: Run) -> None:
    ada, bo = room(t)
    for action, notice in ("sendMsg", "msg"), ("prepare", "prepare"), ("exitRoom", "exitRoom"):
        bo.do(action, msg="Hello", **ada.who)
        ada.next_is(notice, **bo.who)


@case("GJ-8.2", "Nobody can drop for the opponent")
def _(t: Run) -> None:
    black, white = game(t)
    white.is_refused(409, "drop", x="1", y="1", **black.who)
    black.hears_nothing()
