"""Cases for a client that logs in, enters or creates a room, gets ready and plays Gomoku."""

import json
import re
from collections.abc import Callable
from functools import partial
from math import dist
from urllib.parse import parse_qsl

from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import LOGIN_PATH, WIRE, Point, Run, stones
from gameserver.framework.conformance import TEXT, Mismatch, Such, check, like, show
from gameserver.framework.conformance.web import Request, Response, WebPeer
from gameserver.protocol import Json

UUID = "4f6c0a52-conformance"
ROOM = {"roomId": "7", "roomName": "Practice"}
RIVAL = {"user": "Rival", "userId": "2"}
NO_DROP = Such("anything but a drop", lambda message: message["action"] != "drop")
NUMBER = Such("a number", lambda value: str(value).isdecimal())
MAX_REQUESTS = 50


def notice(action: str, **fields: object) -> Json:
    return {"action": action, **fields}


class Host(WebPeer):
    """A server with one room, in which a rival waits."""

    def __init__(self, t: Run) -> None:
        super().__init__(t, "server", WIRE)
        self.request_made = self.expect(like(Request))
        self.name, self.colour = "", "0"
        self.stones: dict[str, list[Point]] = {"black": [], "white": []}

    @property
    def me(self) -> dict[str, str]:
        return {"user": self.name, "userId": "1"}

    def serve_until(self, action: str) -> Json:
        """Answer whatever a client may ask on its way to that request."""
        for _ in range(MAX_REQUESTS):
            request = self.expect(Such(f"{action}, or a request that leads to it", bool))
            if request["action"] == action:
                return request
            self.send(*self.answers(request))
        raise Mismatch(f"the client sends {action}", f"{MAX_REQUESTS} other requests")

    def answers(self, request: Json) -> list[Json]:
        rival, me = {**RIVAL, "isPrepare": "true"}, {**self.me, "isPrepare": "false"}
        match request["action"]:
            case "getAnnouncement":
                return [notice("announcement", msg="Welcome.")]
            case "getRoomList":
                check("getRoomList", request, {"page": NUMBER})
                return [notice("roomList", list=[[rival | ROOM]], page="1", pages="1")]
            case "userInfo":
                record = dict.fromkeys(["lv", "winningRat", "escapeRate", "warRecord"], "1")
                return [notice("userInfo", **self.me, userName=self.name, icon="", **record)]
            case "createRoom" | "joinRoom":
                if request["action"] == "joinRoom":
                    check("joinRoom", request, {"roomId": NUMBER})
                return [
                    notice("joinRoom", **self.me, **ROOM),
                    notice("roomInfo", userList=[RIVAL, self.me]),
                    notice("refreshRoom", users=[rival, me]),
                ]
            case "getRoomSons":
                return [notice("roomSons", nums=1)]
            case "getRoomName":
                return [notice("roomInfo", userList=[RIVAL], **ROOM)]
            case "getChessType":
                return [notice("chessType", type=self.colour)]
            case "getChessboardData":
                return [notice("chessboard", info=stones(self.trial, **self.stones))]
            case "sendMsg":
                return [notice("msg", **self.me, msg=request.get("msg"))]
        raise Mismatch("a request that can be met now", show(request))

    def opening(self, colour: str) -> list[Json]:
        self.colour = colour
        return [
            notice("prepare", **self.me),
            notice("countdown", roomId="7", second="1"),
            notice("startGame"),
            notice("chessType", type=colour),
            notice("chessboard", info=stones(self.trial)),
            notice("playUser", **(self.me if colour == "0" else RIVAL)),
        ]

    def dropped(self, point: Point, by_client: bool) -> list[Json]:
        step = sum(map(len, self.stones.values())) + 1
        self.stones["black" if step % 2 else "white"].append(point)
        mover, waiter = (self.me, RIVAL) if by_client else (RIVAL, self.me)
        drop = notice("drop", step=str(step), **mover, x=str(point[0]), y=str(point[1]))
        return [drop, notice("playUser", **waiter)]

    def free(self) -> list[Point]:
        side, taken = range(self.trial.options.size), self.stones["black"] + self.stones["white"]
        return [(x, y) for y in side for x in side if (x, y) not in taken]

    def gets_legal_drop(self) -> Point:
        drop = self.serve_until("drop")
        for x, y in self.free():
            if (str(x), str(y)) == (str(drop.get("x")), str(drop.get("y"))):
                return x, y
        raise Mismatch("a drop on a free cell", show(drop))


def posting(t: Run) -> tuple[Host, dict[str, str], Host | None]:
    """The login POST, its form, and the WebSocket if the client has opened that first."""
    http, websocket = Host(t), None
    if "upgrade" in http.request_made.headers:
        http.grant(http.request_made)
        http, websocket = Host(t), http
    check("the request", http.request_made, like(Request, method="POST", path=LOGIN_PATH))
    body = http.request_made.body.decode(errors="replace")
    parts = re.findall(r'name="(\w+)"\r\n(?:.+\r\n)*\r\n(.*)\r\n', body)
    return http, dict(parts or parse_qsl(body)), websocket


def reply(http: Host, **fields: str) -> None:
    headers = {"content-type": "application/json", "access-control-allow-origin": "*"}
    http.send(Response(200, headers, json.dumps(notice("login", **fields)).encode()))
    http.stop_sending()


def connected(t: Run) -> Host:
    with t.setting_up():
        http, form, host = posting(t)
        reply(http, type="ok", uuid=UUID)
        if host is None:
            host = Host(t)
            host.grant(host.request_made)
    host.name = form.get("user", "")
    return host


def logged_in(t: Run) -> Host:
    host = connected(t)
    with t.setting_up():
        host.expect({"action": "login2"})
    host.send(notice("login", isLogin="true", time="1700000000", msg="Hello.", userId="1"))
    return host


def ready(t: Run) -> Host:
    host = logged_in(t)
    with t.setting_up():
        host.serve_until("prepare")
    return host


@case("GJ-1.C1", "It posts type=login, its name, and 32 hex digits for the password", vital=True)
def _(t: Run) -> None:
    digest = Such("md5(md5(password))", re.compile("[0-9a-fA-F]{32}").fullmatch)
    check("the form", posting(t)[1], {"type": "login", "user": TEXT, "pass": digest})


@case("GJ-1.C2", "After a refused login it sends no login2")
def _(t: Run) -> None:
    with t.setting_up():
        http, _form, host = posting(t)
    reply(http, type="error", msg="The password is wrong.")
    if host is None:
        try:
            host = Host(t)
        except Mismatch:
            return  # it has not come back
        if "upgrade" not in host.request_made.headers:
            return  # it is trying the login again
        host.grant(host.request_made)
    host.expect_silence(1, may_close=True)


@case("GJ-2.C1", "Its first message is login2, with its name and the uuid")
def _(t: Run) -> None:
    host = connected(t)
    host.expect(notice("login2", userName=host.name, type="json", uuid=UUID))


@case("GJ-2.C2", 'It takes isLogin "false" for a refusal')
def _(t: Run) -> None:
    host = connected(t)
    with t.setting_up():
        host.expect({"action": "login2"})
    host.send(notice("login", isLogin="false", msg="That uuid has expired."))
    host.expect_silence(1, allowing={"action": "login2"}, may_close=True)


@case("GJ-21.C1", "It enters a room and gets ready, whatever news comes meanwhile")
def _(t: Run) -> None:
    host = logged_in(t)
    host.send(notice("announcement", msg="Welcome."), notice("onlineInfo", nums="2"))
    host.serve_until("prepare")


@case("GJ-22.C1", "As black, it drops when playUser names it")
def _(t: Run) -> None:
    host = ready(t)
    host.send(*host.opening("0"))
    host.gets_legal_drop()


@case("GJ-22.C2", "As white, it waits for its turn")
def _(t: Run) -> None:
    host = ready(t)
    host.send(*host.opening("1"))
    host.expect_silence(0.5, allowing=NO_DROP)


@case("GJ-22.C3", "It drops on no cell that either player has taken")
def _(t: Run) -> None:
    host = ready(t)
    host.send(*host.opening("1"))
    last = t.options.size // 2, t.options.size // 2
    for _ in range(4):  # too few for either to win
        nearest = min(host.free(), key=partial(dist, last))
        host.send(*host.dropped(nearest, by_client=False))
        last = host.gets_legal_drop()
        host.send(*host.dropped(last, by_client=True))


@case.each(
    {
        "GJ-3.C1": ("It reads messages that arrive a byte at a time", Host.trickle),
        "GJ-3.C2": ("It reads messages that arrive in one write", Host.send),
        "GJ-3.C3": ("It reads messages that arrive in fragments", Host.send_in_fragments),
    }
)
def _(t: Run, write: Callable[..., None]) -> None:
    host = ready(t)
    chat = notice("msg", **RIVAL, msg="Powodzenia, żółwiu")
    write(host, *host.opening("1"), chat, *host.dropped((7, 7), by_client=False))
    host.gets_legal_drop()


@case("GJ-23.C1", "After chessEnd it drops no more")
def _(t: Run) -> None:
    host = ready(t)
    with t.setting_up():
        host.send(*host.opening("0"))
        host.send(*host.dropped(host.gets_legal_drop(), by_client=True))
    host.send(notice("userEnd", **RIVAL), notice("chessEnd", isWin="true"))
    host.expect_silence(1, allowing=NO_DROP, may_close=True)
