"""For each `objectpackets` case, a fault that it must notice."""

from dataclasses import replace

from gameserver.codecs.objectpackets.messages import (
    BlockState,
    Chat,
    ConnectPlayer,
    DamageEnemy,
    DisconnectPlayer,
    EntityColor,
    EntityPosition,
    GameStart,
    NewEntity,
    NewPlayer,
    PlayerState,
    RemoveEntity,
    Score,
)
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
    opens_with,
    stays_open,
    swap,
    upon,
)

ADA, BO, CY = range(3)
FIRST = 1_000_000_000
CHAT, COLOUR, POSITION, COIN = map(like, (Chat, EntityColor, EntityPosition, NewEntity))
NEW, GONE, REMOVAL, POSE = map(like, (NewPlayer, DisconnectPlayer, RemoveEntity, PlayerState))


def same(packet):
    return packet


PROOFS = {
    "OP-1.1": opens_with(b"\xac\xed\x00\x04"),
    "OP-2.1": dies_of_merged_writes(on=BO),
    "OP-2.2": dies_of_split_writes(on=BO),
    "OP-2.3": drop(REMOVAL, nth=2),
    "OP-2.4": swap(REMOVAL, DisconnectPlayer(FIRST + 1), nth=2),
    "OP-2.5": change(CHAT, name="null"),
    "OP-2.6": change(CHAT, text="\0??"),
    "OP-2.7": change(NEW, on=ADA, name="玩" * 21_845),
    "OP-2.8": change(CHAT, name="Ada"),
    "OP-2.9": before(POSITION, b"\x79", nth=1500),
    "OP-3.2": before(NEW, NewPlayer(FIRST + 2, "Cy"), on=CY),
    "OP-3.4": drop(CHAT),
    "OP-4.1": upon(REMOVAL, same),
    "OP-4.10": change(POSE, on=ADA, nth=2, id=5000),
    "OP-4.11": change(like(Score, score=400), id=5000),
    "OP-4.12": change(COLOUR, on=BO, nth=2, id=-1),
    "OP-4.13": drop(GameStart(), on=ADA),
    "OP-4.14": upon(GONE, same, to=ADA),
    "OP-4.16": change(like(NewEntity, kind="PLATOFRMRD"), kind="PLATFORMRU"),
    "OP-4.17": change(like(DamageEnemy), damage=0),
    "OP-5.1": change(GONE, on=CY, id=FIRST),
    "OP-5.2": change(CHAT, text="Ada has disconnected"),
    "OP-6.1": before(COLOUR, GameStart(), on=CY),
    **{f"OP-7.{number}": swap(GONE, Chat("Jo", "Hola")) for number in range(1, 9)},
    **{f"OP-7.{number}": stays_open() for number in range(9, 14)},
    "OP-8.1": always(swap(either(COLOUR, NEW, GONE), lambda it: replace(it, id=it.id + 1))),
    "OP-8.2": stays_open(on=16),
    "OP-8.3": upon(like(RemoveEntity, id=FIRST), same, to=ADA),
    "OP-8.4": drop(POSITION, on=CY),
    "OP-8.5": change(like(Score), id=FIRST),
    "OP-8.6": upon(like(DamageEnemy), same, to=ADA),
    "OP-8.7": upon(CHAT, same, to=ADA),
    "OP-8.8": upon(like(NewEntity, id=15_000), same, to=ADA),
    "OP-9.1": drop(GameStart(), on=BO),
    "OP-9.2": upon(GameStart(), same, nth=2),
    "OP-9.3": drop(GameStart(), on=CY),
    "OP-9.4": after(GameStart(), GameStart()),
    "OP-9.5": drop(GameStart(), on=CY),
    "OP-9.6": upon(GameStart(), same, on=CY),
    "OP-10.1": upon(CHAT, same, to=ADA),
    "OP-10.2": upon(CHAT, same, to=ADA),
    "OP-10.3": after(GONE, Chat("Servidor", "Bo se ha desconectado")),
    "OP-11.1": swap(GONE, EntityPosition(5000, 499, 0, 0, 0)),
    "OP-11.2": stays_open(),
    "OP-12.1": before(COLOUR, NewPlayer(FIRST, "Ada"), on=BO),
    "OP-12.2": change(NEW, on=CY, name="P2"),
    "OP-1.C1": opens_with(b"Bot\n"),
    "OP-2.C1": dies_of_split_writes(),
    "OP-2.C2": dies_of(like(Chat, text=None)),
    "OP-2.C3": dies_of(GameStart()),
    "OP-3.C1": swap(like(ConnectPlayer), GameStart()),
    "OP-4.C1": drop(COLOUR),
    "OP-4.C2": swap(POSITION, b"\x79", lambda it: replace(it, id=FIRST)),
    "OP-4.C3": dies_of(like(BlockState)),
    "OP-5.C1": dies_of(GONE),
    "OP-8.C1": stays_open(),
}
