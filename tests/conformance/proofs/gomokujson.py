"""For each `gomokujson` case, a fault that it must notice."""

import json

from gameserver.framework.conformance import like
from gameserver.framework.conformance.web import RawFrame, Request, Response
from tests.conformance.proxy import (
    ABSENT,
    CLOSE,
    after,
    always,
    before,
    change,
    dies_of,
    dies_of_merged_writes,
    dies_of_split_writes,
    drop,
    repeat,
    stays_open,
    swap,
    upon,
)

ADA, BO, CY = 1, 3, 5  # each logs in over a connection of its own first
PAGE, UPGRADE = like(Response, status=200), like(Response, status=101)
OK = {"action": "login", "type": "ok", "uuid": "0" * 32}
ERROR = {"action": "login", "type": "error", "msg": "No."}
A_DROP = {"action": "drop", "x": "0", "y": "0"}


def a(action, **fields):
    return {"action": action, **fields}


def replies(reply, nth=1):
    return change(PAGE, nth=nth, body=json.dumps(reply).encode())


def refuses(pattern, **where):
    return swap(pattern, a("error", id="400", msg="No."), **where)


def errs(nth=1):
    return change(a("error"), nth=nth, id="500")


def edits(pattern, key, edit, **where):
    return swap(pattern, lambda message: {**message, key: edit(message[key])}, **where)


def without_names(rooms):
    return [[{**sitter, "roomName": ""} for sitter in room] for room in rooms]


def inverted(digits):
    return digits.translate(str.maketrans("12", "21"))


NEVER_ENDS = drop(a("chessEnd"), on=ADA)

PROOFS = {
    "GJ-1.1": change(PAGE, body=b"<h1>It works</h1>"),
    "GJ-1.2": replies(ERROR, nth=2),
    "GJ-1.3": replies(OK, nth=2),
    "GJ-1.4": dies_of_split_writes(),
    "GJ-2.1": change(a("login"), isLogin="false"),
    "GJ-2.2": change(a("login"), isLogin="true"),
    "GJ-2.3": change(a("login"), isLogin="true"),
    "GJ-2.4": change(a("login"), isLogin="true"),
    "GJ-3.2": dies_of_split_writes(),
    "GJ-3.3": dies_of_merged_writes(a("getAnnouncement")),
    "GJ-3.4": dies_of(like(RawFrame)),
    "GJ-3.9": always(change(a("roomSons"), nums=2)),
    "GJ-4.1": change(PAGE, nth=3, status=401),
    "GJ-4.2": swap(UPGRADE, Response(404), nth=2),
    "GJ-4.3": swap(a("startGame"), "{action: 'startGame'}", on=ADA),
    "GJ-4.4": refuses(a("roomSons")),
    "GJ-4.5": refuses(a("roomSons")),
    "GJ-4.6": refuses(a("roomSons")),
    "GJ-4.7": stays_open(on=ADA),
    "GJ-5.1": replies(ERROR),
    "GJ-5.2": replies(OK),
    "GJ-5.3": replies(ERROR, nth=2),
    "GJ-5.4": replies(OK, nth=2),
    "GJ-5.5": replies(OK, nth=3),
    "GJ-5.6": replies(ERROR, nth=2),
    "GJ-5.7": change(like(Response, status=429), status=403),
    "GJ-6.1": change(a("login"), isLogin="false"),
    "GJ-6.2": edits(a("login"), "time", lambda seconds: f"{seconds}000"),
    "GJ-6.3": stays_open(on=ADA),
    "GJ-6.4": before(a("drop"), a("userDrop"), on=BO),
    "GJ-6.5": stays_open(),
    "GJ-7.1": after(a("error"), CLOSE, nth=8),
    "GJ-7.2": errs(6),
    "GJ-7.3": errs(6),
    "GJ-7.4": errs(5),
    "GJ-7.5": errs(6),
    "GJ-7.6": errs(4),
    "GJ-7.9": after(a("error"), a("joinRoom"), to=ADA),
    "GJ-8.1": upon(a("sendMsg"), lambda it: {**it, "action": "msg"}, to=ADA),
    "GJ-8.2": upon(a("drop"), lambda it: it, to=ADA),
    "GJ-9.1": drop(a("announcement"), nth=2),
    "GJ-9.2": change(a("announcement"), nth=3, text=ABSENT),
    "GJ-10.1": always(edits(a("roomList"), "list", lambda rooms: [each[:1] for each in rooms])),
    "GJ-10.2": always(edits(a("roomList"), "list", without_names)),
    "GJ-10.3": edits(a("roomList"), "list", lambda rooms: rooms[:9]),
    "GJ-11.1": change(a("userInfo"), user="Eve"),
    "GJ-11.2": change(a("userInfo"), on=ADA, nth=2, userName="Ada"),
    "GJ-11.3": change(a("userInfo", warRecord="3"), winningRat="67"),
    "GJ-11.4": change(a("userInfo", warRecord="11"), lv="1"),
    "GJ-12.1": refuses(a("joinRoom")),
    "GJ-12.2": drop(a("roomInfo")),
    "GJ-12.3": always(change(a("joinRoom"), roomId="1")),
    "GJ-13.1": change(a("refreshRoom"), on=BO, users=[]),
    "GJ-13.2": drop(a("joinRoom"), on=ADA, nth=2),
    "GJ-13.3": swap(a("error"), a("joinRoom")),
    "GJ-14.1": change(a("exitRoom"), on=ADA, action=""),
    "GJ-14.2": refuses(a("moveOut"), on=BO),
    "GJ-14.3": swap(a("error"), a("roomSons", nums=0)),
    "GJ-14.4": change(a("roomSons"), nums=2),
    "GJ-15.1": change(a("moveOut"), on=BO, outUser="Ada"),
    "GJ-15.2": drop(a("moveOut"), on=BO),
    "GJ-15.3": swap(a("error"), a("moveOut"), nth=2),
    "GJ-16.1": change(a("roomSons"), nums="2"),
    "GJ-17.1": refuses(a("roomInfo"), nth=2),
    "GJ-17.2": change(a("roomInfo"), on=BO, roomName=ABSENT),
    "GJ-18.1": change(a("onlineInfo"), nums="0"),
    "GJ-18.2": upon(a("userInfo"), a("onlineInfo", nums="2"), on=CY, nth=2),
    "GJ-19.1": change(a("Invitation"), roomId=ABSENT),
    "GJ-20.1": change(a("msg"), on=ADA, user="Ada"),
    "GJ-20.2": after(a("msg"), a("msg"), on=ADA, to=CY),
    "GJ-21.1": after(a("prepare"), a("startGame"), on=ADA),
    "GJ-21.2": drop(a("startGame"), on=BO),
    "GJ-21.3": after(a("countdown"), a("countdown", second="1"), on=BO),
    "GJ-21.4": change(a("chessType"), on=ADA, type="1"),
    "GJ-21.5": repeat(a("prepare"), on=ADA),
    "GJ-21.6": after(a("refreshRoom"), 1.0, a("startGame"), on=ADA, nth=3),
    "GJ-22.1": change(a("drop"), on=BO, x="8", y="3"),
    "GJ-22.2": change(a("drop", step="3"), step="2"),
    "GJ-22.3": before(a("chessEnd"), a("playUser"), on=ADA),
    "GJ-23.1": change(a("chessEnd"), on=BO, isWin="true"),
    "GJ-23.2": NEVER_ENDS,
    "GJ-23.3": NEVER_ENDS,
    "GJ-23.4": NEVER_ENDS,
    "GJ-23.5": NEVER_ENDS,
    "GJ-23.6": change(a("chessEnd"), isDraw=ABSENT),
    "GJ-23.7": after(a("prepare"), a("startGame"), on=BO, nth=3),
    "GJ-23.8": after(a("drop"), a("chessEnd", isWin="true"), on=BO, to=ADA),
    "GJ-23.9": after(a("chessEnd"), a("refreshRoom", users=[])),
    "GJ-24.1": edits(a("chessboard"), "info", inverted, on=ADA, nth=2),
    "GJ-24.2": edits(a("chessboard"), "info", lambda it: it[::-1], on=BO, nth=2),
    "GJ-25.1": change(a("refreshLattice"), type=0),
    "GJ-25.2": swap(a("error"), a("refreshLattice", type=0), nth=2),
    "GJ-26.1": change(a("chessType"), on=ADA, nth=2, type="2"),
    "GJ-27.1": drop(a("userEnd"), on=BO),
    "GJ-27.2": drop(a("userEnd"), on=ADA),
    "GJ-28.1": change(a("chessboard"), on=ADA, nth=3, info="212"),
    "GJ-28.2": change(a("drop", step="3"), on=ADA, nth=2, step="4"),
    "GJ-28.3": edits(a("chessboard"), "info", lambda it: it[:32] + "1" + it[33:], on=BO, nth=2),
    "GJ-28.4": drop(a("toast")),
    "GJ-28.5": swap(a("error"), a("chessboard")),
    "GJ-28.6": upon(a("regretChess"), a("toast")),
    "GJ-28.7": swap(a("error"), a("toast")),
    "GJ-28.8": swap(a("error"), a("toast")),
    "GJ-29.1": drop(a("userDrop")),
    "GJ-29.2": drop(a("startGame"), on=4),
    "GJ-29.3": after(a("userDrop"), a("chessEnd", isWin="true")),
    "GJ-29.4": change(a("userInfo", escapeRate="100"), escapeRate="0"),
    "GJ-29.5": change(a("userInfo"), on=1, nth=2, warRecord="1"),
    "GJ-29.6": drop(a("userDrop")),
    "GJ-30.1": change(a("joinRoom"), roomid=ABSENT),
    "GJ-1.C1": change(like(Request, method="POST"), body=b"type=login&user=Bot&pass=secret"),
    "GJ-1.C2": upon(PAGE, a("login2"), to=0),
    "GJ-2.C1": change(a("login2"), type=ABSENT),
    "GJ-2.C2": upon(a("login"), a("getRoomList")),
    "GJ-3.C1": dies_of_split_writes(),
    "GJ-3.C2": dies_of_merged_writes(a("startGame")),
    "GJ-3.C3": dies_of(like(RawFrame)),
    "GJ-21.C1": dies_of(a("onlineInfo")),
    "GJ-22.C1": change(a("drop"), x="15"),
    "GJ-22.C2": upon(a("playUser"), A_DROP),
    "GJ-22.C3": change(a("drop"), nth=3, x="7", y="7"),
    "GJ-23.C1": upon(a("chessEnd"), A_DROP),
}
