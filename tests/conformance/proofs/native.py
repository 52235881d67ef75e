"""For each `native` case, a fault that it must notice."""

import msgspec

from gameserver.codecs.native.conformance.decisions import NUMBER
from gameserver.codecs.native.conformance.fake_room import FakeRoom
from gameserver.framework.conformance import like
from gameserver.framework.conformance.web import RawFrame, Response
from tests.conformance.proxy import (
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

ADA, BO, THIRD, FOURTH = range(4)
SOMEONE = {"id": "x", "name": "Someone", "protocol": "native", "guest": True}
CHAT = {"type": "chat", "player": SOMEONE, "text": "Between us"}
AN_ACT = {"type": "act", "action": "place", "args": {"x": 0, "y": 0}}
FAULTED = {"kind": "faulted", "at": 0, "seat": 0, "reason": "There is no such action."}
QUESTION = {"text": "Pay how much?", "choices": [1, 2]}
SECRET = [{"name": "choose", "args": {"sign": "rock"}}]


def a(kind, **fields):
    return {"type": kind, **fields}


def accepts(nth=1, **where):
    return swap(a("refused"), lambda it: a("ok", id=it["id"]), nth=nth, **where)


def refuses(pattern, **where):
    return swap(
        pattern, lambda it: a("refused", id=it["id"], code="conflict", reason="No."), **where
    )


def lists(edit):
    return always(swap(a("rooms"), lambda it: {**it, "rooms": edit(it["rooms"])}))


def reveals_the_next_room(request):
    room = FakeRoom().answer(request)["rooms"][0] | {"id": request["after"] + 1}
    return a("rooms", id=request["id"], rooms=[room], more=False)


PROOFS = {
    "NP-1.1": drop(a("games")),
    "NP-1.2": change(a("rooms", id="7"), id=7),
    "NP-1.3": repeat(a("games")),
    "NP-1.4": drop(a("ok", id=None), on=ADA),
    "NP-1.5": dies_of_split_writes(),
    "NP-1.6": dies_of(like(RawFrame)),
    "NP-1.7": change(a("drawing"), drawing=None),
    "NP-1.8": change(a("invited"), key=None),
    "NP-1.9": stays_open(),
    "NP-2.1": after(a("refused"), CLOSE, nth=4),
    "NP-2.2": change(a("refused"), nth=2, code="not_found"),
    **{f"NP-2.{number}": accepts() for number in range(3, 7)},
    "NP-2.7": change(a("refused"), nth=4, code="invalid"),
    "NP-2.8": accepts(7),
    "NP-3.1": accepts(),
    "NP-3.2": accepts(),
    "NP-3.3": stays_open(),
    "NP-4.1": change(a("welcome"), player={"guest": False}),
    "NP-4.2": change(a("welcome"), on=THIRD, player={"guest": True}),
    "NP-4.3": accepts(2),
    "NP-4.4": accepts(),
    "NP-4.5": accepts(),
    "NP-5.1": change(a("scene"), scene={"room": {"members": []}}),
    "NP-5.2": drop(a("room", change="joined"), on=ADA, nth=2),
    "NP-5.3": change(a("started"), on=BO, seat=0),
    "NP-5.4": refuses(a("ok"), on=BO, nth=2),
    "NP-5.5": refuses(a("ok"), on=BO),
    "NP-5.6": drop(a("started"), on=ADA),
    "NP-6.1": swap(a("started"), CLOSE, on=BO),
    "NP-6.2": refuses(a("scene"), on=THIRD),
    "NP-6.3": swap(a("closed"), CLOSE, on=BO),
    "NP-6.4": change(a("scene"), on=THIRD, scene={"room": {"id": 0}}),
    "NP-6.5": change(a("scene"), on=THIRD, scene={"room": {"id": 0}}),
    "NP-6.6": change(a("scene"), on=BO, scene={"room": {"id": 0}}),
    "NP-7.1": lists(lambda rooms: rooms[::-1]),
    "NP-7.2": change(a("rooms"), more=False),
    "NP-7.3": lists(lambda rooms: [each for each in rooms if each["policy"] != "hosted"]),
    "NP-7.4": upon(a("list_rooms"), reveals_the_next_room),
    "NP-7.5": change(a("refused"), code="forbidden"),
    "NP-8.1": accepts(3),
    "NP-8.2": accepts(2),
    "NP-9.1": drop(a("entry"), on=ADA),
    "NP-9.2": change(a("refused"), code="illegal"),
    "NP-9.3": accepts(),
    "NP-9.4": change(a("refused"), code="not_found"),
    "NP-9.5": change(a("refused"), code="failed"),
    "NP-9.6": drop(a("entry"), on=BO, nth=9),
    "NP-10.1": change(a("entry"), on=THIRD, entry={"actions": SECRET}),
    "NP-10.2": always(change(a("scene"), scene={"view": "everything"})),
    "NP-10.3": upon(
        a("act"), a("entry", entry=FAULTED, player=None, on_turn=[0], view=None), to=BO
    ),
    "NP-10.4": always(
        change(a("entry"), on=THIRD, entry={"actions": [{"name": "choose", "args": {}}]})
    ),
    "NP-11.1": change(a("scene"), on=THIRD, scene={"history": []}),
    "NP-11.2": always(change(a("scene"), on=THIRD, scene={"history": []})),
    "NP-11.3": accepts(2),
    "NP-11.4": upon(a("chat"), CHAT, to=THIRD),
    "NP-11.5": change(a("history"), history=[]),
    "NP-12.1": change(a("ended"), on=ADA, outcome={"winner": 1}),
    "NP-12.2": change(a("ended"), on=ADA, status="aborted"),
    "NP-13.1": drop(a("undo_asked"), on=BO),
    "NP-13.2": change(a("entry", entry={"kind": "undone"}), entry={"count": 1}),
    "NP-13.3": accepts(),
    "NP-13.4": drop(a("undo_declined"), on=ADA),
    "NP-13.5": change(a("undo_asked"), on=ADA, type="undo_declined"),
    "NP-13.6": accepts(),
    "NP-13.7": accepts(),
    "NP-13.8": accepts(),
    "NP-14.1": upon(a("chat"), CHAT, to=THIRD),
    "NP-14.2": accepts(),
    "NP-14.3": always(change(a("scene"), on=BO, scene={"chat": []})),
    "NP-14.4": change(a("scene"), on=THIRD, scene={"chat": [{"player": SOMEONE, "text": "Hm"}]}),
    "NP-15.1": change(a("room", change="away"), change="lost"),
    "NP-15.2": change(a("welcome"), on=THIRD, scene={"history": []}),
    "NP-15.3": change(a("welcome"), on=THIRD, scene=None),
    "NP-15.4": refuses(a("welcome"), on=FOURTH),
    "NP-15.5": stays_open(on=ADA),
    "NP-15.6": change(a("ended"), outcome={"winner": None}),
    "NP-15.7": change(a("welcome"), on=THIRD, scene=None),
    "NP-15.8": after(a("room", change="away"), lambda it: {**it, "change": "lost"}),
    "NP-15.9": change(a("welcome"), on=FOURTH, scene=None),
    "NP-16.1": change(a("room", change="kicked"), on=BO, change="left"),
    "NP-16.2": accepts(2),
    "NP-16.3": accepts(2),
    "NP-16.4": accepts(),
    "NP-16.5": change(a("refused"), code="not_found"),
    "NP-17.1": swap(like(Response), Response(101, {"upgrade": "websocket"}), nth=3),
    "NP-17.2": swap(like(Response), Response(403)),
    "NP-17.3": swap(like(Response), Response(403)),
    "NP-18.1": change(a("entry"), on=THIRD, nth=2, patch={}),
    "NP-18.2": change(a("entry"), on=THIRD, patch={}),
    "NP-18.3": change(a("view"), on=THIRD, on_turn=[]),
    "NP-19.1": swap(
        a("ended"), lambda it: RawFrame("BINARY", msgspec.msgpack.encode(it)), on=THIRD
    ),
    "NP-20.1": change(a("entry", entry={"kind": "acted"}), view={}),
    "NP-20.2": always(change(a("view"), at=0)),
    "NP-20.3": change(a("ok", id="input 33"), id="input 32"),
    "NP-21.1": drop(a("redrawn"), nth=2),
    "NP-22.1": always(change(a("scene"), on=BO, scene={"clocks": None})),
    "NP-22.2": accepts(8),
    "NP-22.3": change(a("scene"), on=FOURTH, scene={"room": {"id": 0}}),
    "NP-23.1": lists(lambda rooms: rooms[1:]),
    "NP-24.1": drop(a("superseded")),
    "NP-25.1": drop(a("invited")),
    "NP-26.1": change(a("started"), on=BO, decision=None),
    "NP-26.2": accepts(),
    "NP-26.3": refuses(a("ok"), on=THIRD),
    "NP-26.4": refuses(a("ok", decision=NUMBER), nth=2),
    "NP-26.5": change(a("entry", entry={"kind": "undone"}), on=ADA, decision=None),
    "NP-27.1": always(change(a("scene"), on=THIRD, scene={"question": QUESTION})),
    "NP-27.2": accepts(),
    "NP-28.1": always(change(a("entry"), events=[])),
    "NP-29.1": change(a("entry", entry={"kind": "undone"}), on=ADA, entry={"alone": False}),
    "NP-30.1": change(a("scene"), on=BO, scene={"view": None}),
    "NP-31.1": change(a("started"), on=ADA, nth=2, seat=0),
    "NP-31.2": accepts(),
    "NP-32.1": refuses(a("scene"), on=BO),
    "NP-33.1": change(a("started"), on=ADA, seat=0),
    "NP-33.2": change(a("room", change="screen"), on=BO, change="away"),
    "NP-34.1": change(a("room", change="declined"), on=ADA, change="left"),
    "NP-35.1": always(change(a("scene"), scene={"missed": []})),
    "NP-35.2": change(a("inbox"), results=[]),
    "NP-1.C1": dies_of_split_writes(),
    "NP-1.C2": dies_of_merged_writes(a("started")),
    "NP-1.C3": dies_of(like(RawFrame)),
    "NP-1.C4": dies_of(a("chat")),
    "NP-2.C1": stays_open(),
    "NP-3.C1": before(a("hello"), a("list_rooms")),
    "NP-4.C1": upon(a("refused"), a("quick_match", game="gomoku")),
    "NP-6.C1": upon(a("scene"), AN_ACT),
    "NP-9.C1": change(a("act"), args={"x": 15}),
    "NP-9.C2": upon(a("started"), AN_ACT),
    "NP-9.C3": change(a("act"), nth=3, args={"x": 7, "y": 7}),
    "NP-12.C1": upon(a("ended"), AN_ACT),
}
