"""For each `superlab` case, a fault that it must notice."""

from dataclasses import replace

from gameserver.codecs.superlab.messages import Join, JoinReply, Leave, Map, Move, Start, Stop, Win
from gameserver.framework.conformance import either, like
from tests.conformance.proxy import (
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

ADA, BO, CY, DI, ED = range(5)
JOIN, REPLY, LEAVE, MAP, MOVE, WIN = map(like, (Join, JoinReply, Leave, Map, Move, Win))
REFUSAL = like(JoinReply, accepted=False)
KEEPS_MOVING = [Move(1, 2), 0.1] * 20


def relayed(move):
    return Move(move.x, move.y, 2)


PROOFS = {
    "SL-1.1": swap(REPLY, Map(0)),
    "SL-1.2": change(REPLY, admin=False),
    "SL-1.4": dies_of_split_writes(),
    "SL-1.5": dies_of_merged_writes(),
    "SL-2.1": change(REFUSAL, accepted=True),
    "SL-3.1": change(JOIN, on=CY, picture=0),
    "SL-4.1": drop(like(Join, name=b"Cy"), on=BO),
    "SL-5.1": drop(Map(2), on=CY),
    "SL-6.1": drop(Start(), on=CY),
    "SL-7.1": drop(like(Move, id=2), on=BO),
    "SL-7.3": dies_of_split_writes(),
    "SL-7.4": change(MOVE, id=1),
    "SL-7.5": swap(Start(), b"\x02\x09\x09\x09"),
    "SL-8.1": drop(WIN, on=BO),
    "SL-9.1": drop(Stop(), on=CY),
    "SL-10.1": change(LEAVE, on=CY, id=3),
    "SL-10.3": drop(LEAVE, on=ADA),
    "SL-11.1": change(LEAVE, on=CY, id=1),
    "SL-11.2": change(REPLY, on=DI, accepted=False),
    "SL-11.3": drop(LEAVE, on=BO),
    "SL-12.1": stays_open(on=CY),
    "SL-12.2": change(MAP, on=DI, number=2),
    "SL-13.1": always(swap(either(REPLY, JOIN), lambda it: replace(it, id=it.id - 1))),
    "SL-13.2": change(REPLY, on=DI, id=4),
    "SL-13.3": change(REPLY, nth=32, accepted=False),
    "SL-13.4": change(REFUSAL, id=3),
    "SL-14.1": after(REPLY, Map(0)),
    "SL-14.2": change(MAP, number=1),
    "SL-14.3": change(MAP, on=CY, number=0),
    "SL-14.4": change(JOIN, on=ED, nth=2, name=b"Di"),
    "SL-15.1": change(JOIN, on=ADA, name="T\ufffdnu\0\ufffd\r\n".encode()),
    "SL-16.1": upon(MOVE, Move(1, 1, 1)),
    "SL-16.2": upon(WIN, Win(1), to=BO),
    "SL-16.3": upon(Stop(), Stop(), to=BO),
    "SL-16.4": upon(Start(), Start(), nth=2, to=BO),
    "SL-16.5": change(MAP, on=CY, number=2),
    "SL-16.6": upon(Stop(), Stop(), to=ADA),
    "SL-17.1": stays_open(on=BO),
    "SL-17.2": stays_open(on=BO),
    "SL-17.3": upon(like(Join, name=b"Again"), JoinReply(3, accepted=True, admin=False)),
    "SL-17.4": stays_open(on=5),
    "SL-17.5": stays_open(on=1),
    "SL-18.1": change(REPLY, on=CY, accepted=False),
    "SL-18.2": change(like(Join, name=b"Di"), on=ADA, id=9),
    "SL-18.3": change(REPLY, on=ED, accepted=False),
    "SL-19.1": change(MOVE, x=0, y=0),
    "SL-19.2": drop(WIN, on=ADA),
    "SL-19.3": upon(MOVE, relayed, nth=2),
    "SL-19.4": upon(MOVE, relayed, nth=3),
    "SL-19.5": upon(MOVE, relayed, nth=2),
    "SL-19.6": upon(WIN, Win(2)),
    "SL-19.7": upon(Start(), Start(), to=BO),
    "SL-20.1": upon(Stop(), Stop()),
    "SL-1.C1": before(JOIN, Move(0, 0)),
    "SL-1.C2": repeat(JOIN),
    "SL-2.C1": upon(REFUSAL, Move(1, 2)),
    "SL-3.C1": dies_of_split_writes(),
    "SL-3.C2": dies_of_merged_writes(),
    "SL-6.C1": upon(MAP, Start()),
    "SL-8.C1": upon(WIN, *KEEPS_MOVING),
    "SL-9.C1": upon(Stop(), *KEEPS_MOVING),
    "SL-11.C1": stays_open(),
    "SL-15.C1": dies_of(like(Join, name=b"T\xf5nu")),
}
