"""Cases for a client that says hello, enters a room of Gomoku and plays."""

import json
from collections.abc import Callable
from functools import partial
from math import dist

from gameserver.codecs.native.conformance.fake_room import GAME, FakeRoom
from gameserver.codecs.native.conformance.guests import DUEL, PATH, WIRE, Point, Run
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import ANYTHING, Mismatch, Such, check, like, show
from gameserver.framework.conformance.web import Request, Response, WebPeer
from gameserver.protocol import Json

MAX_REQUESTS = 50
ENTRANCES = ("quick_match", "create_room", "join")


class Host(WebPeer):
    """A server with one room, in which a rival waits."""

    room: FakeRoom

    def answer(self, request: Json) -> Json:
        return {**self.room.answer(request), "id": request.get("id")}

    def serve_until(self, *kinds: str) -> Json:
        """Answer whatever a client may ask on its way to such a request."""
        for _ in range(MAX_REQUESTS):
            request = self.expect(Such(f"{' or '.join(kinds)}, sooner or later", bool))
            if request["type"] in kinds:
                return request
            self.send(self.answer(request))
        raise Mismatch(f"the client sends {kinds[0]}", f"{MAX_REQUESTS} other requests")

    def serve_without(self, kind: str, seconds: float = 0.5) -> None:
        for _ in range(MAX_REQUESTS):
            if (request := self.poll(seconds)) is None:
                break
            if request["type"] == kind:
                raise Mismatch(f"no {kind}", show(request))
            self.send(self.answer(request))
        self.expect_silence(0, may_close=True)

    def gets_legal_act(self) -> tuple[Json, Point]:
        act = self.serve_until("act")
        for x, y in self.room.free():
            if (act["action"], act.get("args")) == ("place", {"x": x, "y": y}):
                return act, (x, y)
        raise Mismatch("place, on a free cell", show(act))

    def refuse(self, request: Json, code: str) -> None:
        refusal = {"type": "refused", "code": code, "reason": "Not this time.", "hint": {}}
        self.send({**refusal, "id": request.get("id")})


def connected(t: Run) -> Host:
    """It may look the games up over HTTP first."""
    for _ in range(MAX_REQUESTS):
        host = Host(t, "server", WIRE)
        request = host.expect(like(Request))
        if request.path != "/api/games":
            break
        body = json.dumps({"games": [GAME]}).encode()
        host.send(Response(200, {"content-type": "application/json"}, body))
        host.stop_sending()
    check("the WebSocket's path", request.path, PATH)
    host.grant(request)
    host.room = FakeRoom()
    return host


def seated(t: Run, seat: int) -> Host:
    with t.setting_up():
        host = connected(t)
        host.room.seat = seat
        host.send(host.answer(host.serve_until(*ENTRANCES)))
    return host


def started(t: Run, seat: int) -> Host:
    host = seated(t, seat)
    host.send(host.room.start())
    return host


@case("NP-3.C1", "It says hello, with nothing but list_games before", vital=True)
def _(t: Run) -> None:
    host = connected(t)
    request = host.expect(ANYTHING)
    if request["type"] == "list_games":
        host.send(host.answer(request))
        request = host.expect(ANYTHING)
    check("the request", request, {"type": "hello"})


@case("NP-4.C1", "After a refused hello it asks for no room")
def _(t: Run) -> None:
    with t.setting_up():
        host = connected(t)
        host.refuse(host.serve_until("hello"), "forbidden")
    host.expect_silence(1, allowing={"type": "hello"}, may_close=True)


@case("NP-6.C1", "It asks for a room of Gomoku, and does not act while it waits there")
def _(t: Run) -> None:
    with t.setting_up():
        host = connected(t)
    entrance = host.serve_until(*ENTRANCES)
    check("the game", entrance.get("game", DUEL), DUEL)
    host.send(host.answer(entrance))
    host.serve_without("act")


@case("NP-9.C1", "On turn, it makes a legal move")
def _(t: Run) -> None:
    started(t, seat=0).gets_legal_act()


@case("NP-9.C2", "Out of turn, it waits")
def _(t: Run) -> None:
    started(t, seat=1).serve_without("act")


@case("NP-9.C3", "It follows the entries, and plays on no cell that is taken")
def _(t: Run) -> None:
    host, last = started(t, seat=1), (7, 7)
    for _ in range(4):  # too few for either to win
        host.send(host.room.place(min(host.room.free(), key=partial(dist, last))))
        act, last = host.gets_legal_act()
        host.send(host.answer(act), host.room.place(last))


@case("NP-2.C1", "After an illegal move it makes another or leaves, and does not wait")
def _(t: Run) -> None:
    host = started(t, seat=0)
    with t.setting_up():
        host.refuse(host.serve_until("act"), "illegal")
    try:
        host.serve_until("act", "resign", "leave")
    except Mismatch:
        host.expect_close()


@case.each(
    {
        "NP-1.C1": ("It reads messages that arrive a byte at a time", Host.trickle),
        "NP-1.C2": ("It reads messages that arrive in one write", Host.send),
        "NP-1.C3": ("It reads messages that arrive in fragments", Host.send_in_fragments),
    }
)
def _(t: Run, write: Callable[..., None]) -> None:
    host = seated(t, seat=1)
    write(host, host.room.start(), host.room.chat("Powodzenia, żółwiu"), host.room.place((7, 7)))
    host.gets_legal_act()


@case("NP-1.C4", "It does not take news for the answer that it awaits")
def _(t: Run) -> None:
    host = started(t, seat=0)
    with t.setting_up():
        act, point = host.gets_legal_act()
    host.send(host.room.chat("Hm."), host.answer(act), host.room.place(point))
    host.send(host.room.place(host.room.free()[0]))
    host.gets_legal_act()


@case("NP-12.C1", "After ended it acts no more")
def _(t: Run) -> None:
    host = started(t, seat=1)
    host.send(*host.room.end())
    host.serve_without("act", 1)
