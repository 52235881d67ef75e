"""Cases about the object stream. Most send bytes that a JVM wrote."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gameserver.codecs.objectpackets.codec import STREAM_HEADER
from gameserver.codecs.objectpackets.conformance.players import (
    ENTITY,
    SELF,
    WIRE,
    Player,
    Run,
    all_find,
    all_get,
    arrive,
    match,
    need_the_games_classes,
    recorded,
    room,
)
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import (
    BlockState,
    Chat,
    ConnectPlayer,
    DamageEnemy,
    DisconnectPlayer,
    EnemyState,
    EntityColor,
    EntityPosition,
    NewEntity,
    NewPlayer,
    Packet,
    PlayerState,
    RemoveEntity,
    Score,
)
from gameserver.framework.conformance import Peer, Skip, Such, check, like

REMOVAL = RemoveEntity(ENTITY)
EVERY_PACKET = (
    EntityPosition(5000, 12.5, -3.25, 0, 1),
    NewEntity(5001, "PLATOFRMRD", 1, 2, 3, 4, flip_x=True),
    RemoveEntity(5001),
    EnemyState(5002, "ATTACK", 0.75, flip_x=False),
    DamageEnemy(5002, 1, 0.5, -0.5, 5),
    like(PlayerState, animation="RUN", flip_x=True, state="RUN", power="SWORD"),
    BlockState(5003, "BREAK"),
    like(Score, score=300),
    EntityColor(5002, 1, 0.5, 0.25, 1),
    Chat("Jo", "Hola"),
)
REFERENCES = Chat("Jo", "Jo"), DamageEnemy(ENTITY, ENTITY, 0, 0, 0), REMOVAL, REMOVAL
OLD = (REMOVAL, *(EntityPosition(ENTITY, x, 0, 0, 0) for x in range(500)), Chat("Jo", "Still me"))


def listeners(t: Run, stream: str) -> list[Player]:
    """Who hears a recorded stream, which starts no match before its packets."""
    if stream == "every_packet":
        need_the_games_classes(t)
    if not t.options.relays_all:
        raise Skip("It needs a server that sends any player's packets on before a match.")
    return room(t, 1)


@case("OP-1.1", "The server writes its stream header before any packet is sent", vital=True)
def _(t: Run) -> None:
    ada = Player(t, "Ada")
    ada.send(STREAM_HEADER)
    check("the header", ada.expect_bytes(4), b"\xac\xed\x00\x05")


@case.each(
    {
        "OP-2.1": ("Every packet is read, from one write", "every_packet", "Jo", *EVERY_PACKET),
        "OP-2.3": (
            "References to a string, a number and a whole packet are read",
            "references",
            "Jo",
            *REFERENCES,
        ),
        "OP-2.4": ("Resets are read", "reset", "Jo", REMOVAL, REMOVAL, Chat("Jo", "Jo")),
        "OP-2.6": (
            "Modified UTF-8 is read and written",
            "modified_utf8",
            "Jo",
            like(Chat, text="\0🐢"),
        ),
        "OP-2.8": ("A reference to a string from long ago is read", "old_references", "Jo", *OLD),
    }
)
@case.each(
    {
        "OP-2.5": (
            "Null is read and sent on",
            "nulls",
            None,
            Chat(None, None),
            like(PlayerState, animation=None, power=None),
        ),
        "OP-2.7": (
            "A string of over 65,535 bytes is read and written",
            "long_string",
            "玩" * 22_000,
        ),
    },
    "D",
)
def _(t: Run, stream: str, name: str | None, *packets: object) -> None:
    players = listeners(t, stream)
    Player(t, "Jo").send(recorded(stream, t.options.types_class))
    all_find(players, like(NewPlayer, name=name), *packets)


@case("OP-2.2", "Packets are read from tiny writes")
def _(t: Run) -> None:
    players = listeners(t, "references")
    Player(t, "Jo").trickle(recorded("references", t.options.types_class))
    all_find(players, like(NewPlayer, name="Jo"), *REFERENCES)


@case("OP-2.9", "The server's stream is still readable after thousands of packets")
def _(t: Run) -> None:
    ada, bo = match(t, 2)
    for batch in range(5):
        positions = [EntityPosition(SELF, batch, y, 0, 0) for y in range(1, 501)]
        bo.send(*positions)
        all_find([ada], *(replace(each, id=bo.id) for each in positions))


def with_unknown_constant() -> bytes:
    return recorded("reset").replace(b"REMOVEENTITY", b"REMOVEPLANET")


@case.each(
    {
        ident: (f"{what} closes the connection", partial(recorded, stream))
        for ident, what, stream in (
            ("OP-7.1", "A HashMap", "other_class"),
            ("OP-7.2", "A Long", "other_number"),
            ("OP-7.3", "A packet that is no array", "no_array"),
            ("OP-7.4", "A nested array", "nested_array"),
            ("OP-7.5", "A missing field", "too_few_fields"),
            ("OP-7.6", "A surplus field", "too_many_fields"),
            ("OP-7.7", "A field of the wrong type", "wrong_field"),
        )
    }
    | {"OP-7.8": ("An unknown constant closes the connection", partial(with_unknown_constant))},
    disruptive=True,
)
def _(t: Run, stream: Callable[[], bytes]) -> None:
    players, jo = room(t, 1), Player(t, "Jo")
    jo.send(stream())
    jo.expect_close(allowing=like(NewPlayer))
    all_get(players, like(NewPlayer), like(DisconnectPlayer))


@case.each(
    {
        "OP-7.9": ("A packet before CONNECTPLAYER closes the connection", STREAM_HEADER, REMOVAL),
        "OP-7.10": (
            "A second CONNECTPLAYER closes the connection",
            STREAM_HEADER,
            ConnectPlayer("Jo"),
            ConnectPlayer("Jo"),
        ),
        "OP-7.11": ("A stream without Java's header closes the connection", b"GET / HTTP/1.0\r\n"),
        "OP-7.12": (
            "A packet over 128 KiB closes the connection",
            STREAM_HEADER,
            ConnectPlayer("x" * 129 * 1024),
        ),
    },
    disruptive=True,
)
def _(t: Run, *stream: Packet | bytes) -> None:
    jo = Player(t, "Jo")
    jo.send(*stream)
    jo.expect_close()


@case("OP-7.13", "No CONNECTPLAYER in greeting_time closes the connection")
def _(t: Run) -> None:
    t.takes(t.options.greeting_time)
    mute = Peer(t, "Mute", WIRE)
    mute.send(STREAM_HEADER)
    mute.expect_close(mute.opened_at + t.options.greeting_time)


@case(
    "OP-11.1", "A reference to a packet from long ago is read rightly, or closes", disruptive=True
)
def _(t: Run) -> None:
    (ada,) = room(t, 1)
    Player(t, "Jo").send(recorded("old_references"))
    with t.setting_up():
        all_get([ada], like(NewPlayer), *OLD)
    is_sound = Such(
        f"{REMOVAL} or DisconnectPlayer",
        lambda packet: packet == REMOVAL or isinstance(packet, DisconnectPlayer),
    )
    ada.expect(is_sound)


@case(
    "OP-11.2", "A reference to a handle that was never given closes the connection", disruptive=True
)
def _(t: Run) -> None:
    jo = arrive(Player(t, "Jo"), [])
    jo.send(b"\x71\x00\x7f\xff\xff")
    jo.expect_close()
