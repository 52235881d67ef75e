"""The players that cases are written with, and how they come to be in a room or a match."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.resources import files
from random import randrange

from pydantic import Field

from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketDecoder, PacketWriter
from gameserver.codecs.objectpackets.conformance.invariants import SELF as SELF
from gameserver.codecs.objectpackets.conformance.invariants import Member, ObjectPacketsInvariants
from gameserver.codecs.objectpackets.java import U16
from gameserver.codecs.objectpackets.messages import (
    LAYOUT_OF_PACKET,
    PACKET_TYPE,
    ConnectPlayer,
    EntityColor,
    EntityPosition,
    GameStart,
    NewPlayer,
    Packet,
)
from gameserver.framework.conformance import (
    ANYTHING,
    Blocked,
    Options,
    Skip,
    Trial,
    Wire,
    check,
    either,
    like,
    matches,
    other_than,
    show,
)

ENTITY = 5000  # far from any server's player ids
COLOUR = EntityColor(SELF, 0.25, 0.5, 0.75, 1.0)
LABELS = ("Ada", "Bo", "Cy")

_TIME_TO_ECHO = 0.5
_TIME_TO_SEAT = 0.05
_REMINDER = 0.0625
_OURS = re.compile(r"Ada|Bo|Cy|Di|Jo|(.* )?P\d+", re.DOTALL)


class ObjectPacketsOptions(Options):
    room_size: int = Field(default=16, ge=3, le=200, description="How many players a room holds.")
    rooms: int = Field(default=1, ge=1, le=100, description="How many rooms the server opens.")
    types_class: str = Field(
        default=PACKET_TYPE.name,
        pattern=r"^[\w.$]{1,200}$",
        description="The Java name of Packet.Types, with its package.",
    )
    echo: bool = Field(default=True, description="Whether a colour with id -1 comes back.")
    relays_all: bool = Field(
        default=True, description="Whether any player's packets go on, even before a match."
    )
    reopens: bool | None = Field(
        default=None, description="Whether the server serves new players after the first have left."
    )
    match_time: float = Field(default=485, gt=0, description="The seconds that a match lasts.")
    greeting_time: float = Field(
        default=10, gt=0, description="Seconds allowed for the first packet."
    )


Run = Trial[ObjectPacketsOptions]


def renamed(data: bytes, types_class: str) -> bytes:
    old, new = (name.encode() for name in (PACKET_TYPE.name, types_class))
    return data.replace(U16.pack(len(old)) + old, U16.pack(len(new)) + new)


def wire_for(types_class: str) -> Wire[Packet]:
    def encoder(_: bool) -> Callable[[Packet], bytes]:
        writer = PacketWriter()
        return lambda packet: renamed(writer.encode(packet), types_class)

    return Wire(lambda it: PacketDecoder(from_server=it, types_class=types_class), encoder)


WIRE = wire_for(PACKET_TYPE.name)


def recorded(name: str, types_class: str = PACKET_TYPE.name) -> bytes:
    """A client's whole stream, which opens with its header and a CONNECTPLAYER."""
    return renamed((files(__package__) / "streams" / f"{name}.bin").read_bytes(), types_class)


def has_the_games_classes(t: Run) -> bool:
    return t.options.types_class == PACKET_TYPE.name


def need_the_games_classes(t: Run) -> None:
    if not has_the_games_classes(t):
        raise Skip("Packets with other enums than Packet.Types need the game's own classes.")


def readable(t: Run, packets: Iterable[Packet]) -> list[Packet]:
    """The description does not list the other enums' constants, so a server's may be any."""
    return [
        packet
        for packet in packets
        if has_the_games_classes(t)
        or not any(kind.constants for kind in LAYOUT_OF_PACKET[type(packet)].fields)
    ]


class Player(Member):
    invariants = ObjectPacketsInvariants
    ignored: object = like(EntityColor, r=_REMINDER)
    has_connected = False

    def __init__(
        self, trial: Run, label: str, name: str | None = None, types_class: str | None = None
    ) -> None:
        trial.claim_lobby()
        options = trial.options
        if options.reopens is False and not trial.is_given("reopens"):
            raise Blocked(
                "The server must be started again for each case. Run each with --only, and "
                f"-o reopens=false -o echo={show(options.echo)} "
                f"-o relays_all={show(options.relays_all)} -o 'types_class={options.types_class}'."
            )
        self.name = name or label
        super().__init__(trial, label, wire_for(types_class or options.types_class))

    def connect(self) -> None:
        if not self.has_connected:
            self.has_connected = True
            self.send(STREAM_HEADER, ConnectPlayer(self.name))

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
            echo = self.find(either(own, like(EntityColor, r=reminder.r, g=reminder.g)))
        assert isinstance(echo, EntityColor)
        self.id = echo.id
        return [packet for packet in self.forget() if not matches(self.ignored, packet)]

    def meets(self, other: "Player") -> None:
        """It is told of the other, whose id is then known."""
        due = like(NewPlayer, name=other.name, id=ANYTHING if other.id == SELF else other.id)
        told = [each for each in self.heard if isinstance(each, NewPlayer) and matches(due, each)]
        other.id = (told[-1] if told else self.find(due)).id

    def moves(self, audience: list["Player"]) -> None:
        self.send(position := EntityPosition(SELF, len(self.heard), 0, 0, 0))
        with self.trial.judging("OP-4"):
            all_find(audience, replace(position, id=self.id))

    def paints(self, audience: list["Player"]) -> None:
        """This reaches everyone, and so shows that nothing else was on its way."""
        self.send(COLOUR)
        all_get(audience, replace(COLOUR, id=self.id))


def all_get(players: list[Player], *packets: object) -> None:
    for player in players:
        for packet in packets:
            player.expect(packet)


def all_find(players: list[Player], *packets: object) -> None:
    """For O cases, since the description does not forbid a server packets of its own."""
    for player in players:
        for packet in packets:
            player.find(packet)


def arrive(player: Player, others: list[Player], echo: bool | None = None) -> Player:
    """It joins, and all read what that causes."""
    t = player.trial
    echo = t.options.echo if echo is None else echo
    with t.setting_up("O"), t.judging("OP-3"):
        if echo:
            player.join()
        else:
            player.connect()
            player.poll(_TIME_TO_SEAT, other_than(ANYTHING))  # it only reads for a moment
        names = [each.name for each in player.heard if isinstance(each, NewPlayer)]
        if any(name and not _OURS.fullmatch(name) for name in names) and not others:
            raise Blocked("Someone else is in the server's room.")
        for other in others:
            other.meets(player)
            player.meets(other)
            check(f"{player.label}'s id", player.id, other_than(other.id))
    with t.setting_up("D"):
        all_find(others if echo and t.mark != "O" else [], like(EntityColor, id=player.id))
    for each in (*others, player):
        each.forget()
    return player


def gather(t: Run, count: int) -> list[Player]:
    players: list[Player] = []
    for label in LABELS[:count]:
        players.append(arrive(Player(t, label), players))
    return players


def room(t: Run, count: int) -> list[Player]:
    if t.mark != "O":
        need_the_games_classes(t)
        if not (t.options.echo and t.options.relays_all):
            raise Skip("It needs a server that sends packets on as the original does: see OP-4.")
    return gather(t, count)


def start(players: list[Player]) -> None:
    players[0].send(GameStart())
    all_get(players, GameStart())


def begin(players: list[Player]) -> None:
    """Start a match, and have everyone load it (OP-10)."""
    players[0].send(GameStart())
    with players[0].trial.judging("OP-4"):
        all_find(players[1:], GameStart())
    for player in players:
        player.moves([each for each in players if each is not player])
    for player in players:
        player.forget()


def match(t: Run, count: int) -> list[Player]:
    players = room(t, count)
    with t.setting_up("O"):
        begin(players)
    return players
