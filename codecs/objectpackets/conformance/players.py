"""The players that cases are written with, and how they come to be in a room or a match."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from random import randrange

from pydantic import Field

from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketDecoder, PacketWriter
from gameserver.codecs.objectpackets.messages import (
    ConnectPlayer,
    EntityColor,
    EntityPosition,
    GameStart,
    NewPlayer,
    Packet,
)
from gameserver.framework.conformance import (
    Blocked,
    Options,
    Peer,
    Such,
    Trial,
    Wire,
    check,
    like,
    matches,
    other_than,
)

SELF = -1
ENTITY = 5000  # far from any server's player ids
COLOUR = EntityColor(SELF, 0.25, 0.5, 0.75, 1.0)
LABELS = ("Ada", "Bo", "Cy")

_TIME_TO_ECHO = 0.5
_REMINDER = 0.0625
_DISRUPTERS = ("Jo", None)
_LEFTOVER = like(NewPlayer, name=Such("a disrupter's", lambda name: name in _DISRUPTERS))
_STRANGER = like(NewPlayer, name=other_than(*LABELS, *_DISRUPTERS))

WIRE: Wire[Packet] = Wire(
    lambda from_server: PacketDecoder(from_server=from_server), lambda _: PacketWriter().encode
)


class ObjectPacketsOptions(Options):
    room_size: int = Field(default=16, ge=3, le=200, description="How many players a room holds.")
    rooms: int = Field(default=1, ge=1, le=100, description="How many rooms the server opens.")
    match_time: float = Field(default=485, gt=0, description="The seconds that a match lasts.")
    greeting_time: float = Field(
        default=10, gt=0, description="Seconds allowed for the first packet."
    )


Run = Trial[ObjectPacketsOptions]


def recorded(name: str) -> bytes:
    """A client's whole stream, which opens with its header and a CONNECTPLAYER."""
    return (files(__package__) / "streams" / f"{name}.bin").read_bytes()


class Player(Peer[Packet]):
    id: int
    ignored: object = like(EntityColor, r=_REMINDER)
    leftovers: Sequence[Packet] = ()
    """The NEWPLAYER for each connection that a disruptive case has left behind on the server."""

    def __init__(self, trial: Run, label: str) -> None:
        trial.claim_lobby()
        super().__init__(trial, label, WIRE)

    def connect(self) -> None:
        self.send(STREAM_HEADER, ConnectPlayer(self.label))

    def join(self) -> list[Packet]:
        """Learn one's id as the game does, from one's own colour. Gives what came before that.

        The original server can read a colour before it has listed the sender, who then gets no
        echo. So the kit asks a second time, in a colour that other players ignore.
        """
        self.connect()
        self.send(COLOUR)
        own = like(EntityColor, r=COLOUR.r)
        if (echo := self.poll(_TIME_TO_ECHO, own)) is None:
            reminder = EntityColor(SELF, _REMINDER, randrange(2**20) / 2**20, 0, 1)
            self.send(reminder)
            again = like(EntityColor, r=reminder.r, g=reminder.g)
            echo = self.find(Such("its own colour", lambda p: matches(own, p) or matches(again, p)))
        assert isinstance(echo, EntityColor)
        self.id = echo.id
        return [packet for packet in self.forget() if not matches(self.ignored, packet)]

    def opens_room(self) -> None:
        self.leftovers = self.join()
        if any(matches(_STRANGER, packet) for packet in self.leftovers):
            raise Blocked("Someone else is in the server's room.")
        others = [packet for packet in self.leftovers if not matches(_LEFTOVER, packet)]
        check(f"what {self.label} got in an empty room", others, [])

    def paints(self, audience: list["Player"]) -> None:
        """This reaches everyone, and so shows that nothing else was on its way."""
        self.send(COLOUR)
        all_get(audience, replace(COLOUR, id=self.id))


def all_get(players: list[Player], *packets: object) -> None:
    for player in players:
        for packet in packets:
            player.expect(packet)


def arrive(t: Run, label: str, others: list[Player]) -> Player:
    player = Player(t, label)
    with t.setting_up("O"):
        if others:
            player.join()
        else:
            player.opens_room()
        all_get(others, like(NewPlayer, id=player.id), like(EntityColor, id=player.id))
    return player


def room(t: Run, count: int) -> list[Player]:
    players: list[Player] = []
    for label in LABELS[:count]:
        players.append(arrive(t, label, players))
    return players


def start(players: list[Player]) -> None:
    players[0].send(GameStart())
    all_get(players, GameStart())


def begin(players: list[Player]) -> None:
    """Start a match, and have everyone load it (OP-10)."""
    start(players)
    for player in players:
        player.send(EntityPosition(SELF, 0, 0, 0, 0))
        all_get([each for each in players if each is not player], like(EntityPosition))


def match(t: Run, count: int) -> list[Player]:
    players = room(t, count)
    with t.setting_up("O"):
        begin(players)
    return players
