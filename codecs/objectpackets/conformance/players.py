"""The players that cases are written with, and how they come to be in a room or a match."""

from dataclasses import replace
from importlib.resources import files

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
from gameserver.framework.conformance import Options, Peer, Skip, Trial, Wire, like

SELF = -1
ENTITY = 5000  # far from any server's player ids
COLOUR = EntityColor(SELF, 0.25, 0.5, 0.75, 1.0)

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

    def __init__(self, trial: Run, label: str) -> None:
        trial.claim_lobby()
        super().__init__(trial, label, WIRE)

    def connect(self) -> None:
        self.send(STREAM_HEADER, ConnectPlayer(self.label))

    def join(self) -> list[Packet]:
        """Learn one's id as the game does, from one's own colour. Gives what came before that."""
        self.connect()
        self.send(COLOUR)
        self.id = self.find(like(EntityColor, r=COLOUR.r)).id
        return self.forget()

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
    with t.setting_up():
        if player.join() and not others:
            raise Skip("Someone else is in the server's room.")
        all_get(others, like(NewPlayer, id=player.id), like(EntityColor, id=player.id))
    return player


def room(t: Run, count: int) -> list[Player]:
    players: list[Player] = []
    for label in ("Ada", "Bo", "Cy")[:count]:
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
    with t.setting_up():
        begin(players)
    return players
