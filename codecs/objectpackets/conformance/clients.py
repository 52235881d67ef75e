"""Cases for a client that joins as the game does, and sends its position once a match runs."""

from dataclasses import replace

from gameserver.codecs.objectpackets.codec import PREAMBLE, RESET, STREAM_HEADER, encode
from gameserver.codecs.objectpackets.conformance.players import SELF, WIRE, Run
from gameserver.codecs.objectpackets.conformance.relaying import ABOUT_ENTITIES, POSE
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import (
    Chat,
    ConnectPlayer,
    DisconnectPlayer,
    EntityColor,
    EntityPosition,
    GameStart,
    NewPlayer,
    Packet,
    Score,
)
from gameserver.framework.conformance import ANYTHING, Peer, Such, check, like

ME, OTHER = 1_000_000_001, 1_000_000_000
ROSTER = NewPlayer(OTHER, "Ada")
ITS_POSITION = like(EntityPosition, id=Such("-1 or its own", lambda n: n in (SELF, ME)))


def accepted(t: Run) -> Peer[Packet]:
    server = Peer(t, "server", WIRE)
    server.send(STREAM_HEADER)
    return server


def joining(t: Run) -> tuple[Peer[Packet], Packet]:
    """Gives the echo of its colour too, for the case to send."""
    with t.setting_up():
        server = accepted(t)
        server.expect(like(ConnectPlayer))
        return server, replace(server.find(like(EntityColor, id=SELF)), id=ME)


@case("OP-1.C1", "Its stream opens with Java's header", vital=True)
def _(t: Run) -> None:
    check("the header", accepted(t).expect_bytes(4), b"\xac\xed\x00\x05")


@case("OP-3.C1", "Its first packet is CONNECTPLAYER")
def _(t: Run) -> None:
    accepted(t).expect(like(ConnectPlayer))


@case("OP-4.C1", "It sends its colour with id -1, to learn its id")
def _(t: Run) -> None:
    server = accepted(t)
    server.find(like(EntityColor, id=SELF))


@case("OP-4.C2", "After GAMESTART it sends its position, under -1 or its own id")
def _(t: Run) -> None:
    server, echo = joining(t)
    server.send(ROSTER, EntityColor(OTHER, 1, 0, 0, 1), echo, GameStart())
    server.find(ITS_POSITION)


@case("OP-4.C3", "It reads every kind of packet, from one write")
def _(t: Run) -> None:
    server, echo = joining(t)
    about_ada = replace(POSE, id=OTHER), Score(OTHER, 3), Chat("Ada", "Hola")
    server.send(ROSTER, echo, *ABOUT_ENTITIES, *about_ada, GameStart())
    server.find(ITS_POSITION)


@case("OP-2.C1", "It reads packets from tiny writes")
def _(t: Run) -> None:
    server, echo = joining(t)
    server.trickle(ROSTER, echo, GameStart())
    server.find(ITS_POSITION)


@case("OP-2.C2", "It reads null and modified UTF-8")
def _(t: Run) -> None:
    server, echo = joining(t)
    server.send(NewPlayer(OTHER, "Żółw\0🐢"), echo, Chat("Ada", None), GameStart())
    server.find(ITS_POSITION)


@case("OP-2.C3", "It reads resets, and ignores a CONNECTPLAYER that only introduces classes")
def _(t: Run) -> None:
    server, echo = joining(t)
    server.send(PREAMBLE, encode(ROSTER), encode(echo), RESET, PREAMBLE, encode(GameStart()))
    server.find(ITS_POSITION)


@case("OP-5.C1", "It carries on when another player leaves")
def _(t: Run) -> None:
    server, echo = joining(t)
    farewell = DisconnectPlayer(OTHER), Chat("Servidor", "Ada se ha desconectado")
    server.send(ROSTER, echo, *farewell, GameStart())
    server.find(ITS_POSITION)


@case("OP-8.C1", "It hangs up when the server closes on it, as a full room does", "D")
def _(t: Run) -> None:
    server, _echo = joining(t)
    server.stop_sending()
    server.expect_close(allowing=ANYTHING)
