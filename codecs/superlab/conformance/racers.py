"""The players that cases are written with, and how they come to be in a room or a race."""

from typing import Any

from pydantic import DirectoryPath, Field

from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import Frame, Join, JoinReply, Leave, Map, Move, Start
from gameserver.framework.conformance import (
    Blocked,
    Options,
    Peer,
    Skip,
    Trial,
    Wire,
    check,
    like,
    other_than,
)

WIRE: Wire[Frame] = Wire(
    lambda from_server: FrameDecoder(from_server=from_server), lambda _: encode
)


class SuperLabOptions(Options):
    room_size: int = Field(default=32, ge=3, le=127, description="How many players a room holds.")
    rooms: int = Field(default=1, ge=1, le=100, description="How many rooms the server opens.")
    maps: DirectoryPath | None = Field(
        default=None, description="The folder of maps by which the server referees."
    )
    map_width: int | None = Field(default=None, ge=1, description="Their width, if not square.")
    greeting_time: float = Field(default=10, gt=0, description="Seconds allowed for the join.")


Run = Trial[SuperLabOptions]


class Racer(Peer[Frame]):
    id: int

    def __init__(self, trial: Run, label: str) -> None:
        trial.claim_lobby()
        super().__init__(trial, label, WIRE)

    def join(self, name: bytes | None = None, picture: int = 0, **expected: Any) -> JoinReply:
        self.send(Join(self.label.encode() if name is None else name, picture))
        return self.is_accepted(**expected)

    def opens_room(self) -> None:
        """An Ada who is there already is the kit's own, and the server has not let her go."""
        reply = self.join()
        if not reply.admin and self.poll(pattern=like(Join, name=other_than(b"Ada"))):
            raise Blocked("Someone else is in the server's room.")
        check("the first joiner's reply", reply, like(JoinReply, admin=True))

    def is_accepted(self, **expected: Any) -> JoinReply:
        reply = self.expect(like(JoinReply, accepted=True, **expected))
        self.id = reply.id
        if reply.admin:
            self.ignored = like(Map)  # that it gets none is only SL-14
        return reply

    def enter(self, others: list["Racer"]) -> Map:
        """Join them, and read all that this causes."""
        self.join(admin=False)
        for other in others:
            self.expect(like(Join))
            other.expect(like(Join, id=self.id))
            other.heeds_maps()
        return self.expect(like(Map))

    def heeds_maps(self) -> None:
        if self.ignored:
            self.forget()
            self.ignored = None

    def moves(self, audience: list["Racer"], x: int = 3, y: int = 4) -> None:
        """In a race, this shows that nothing else was on its way to the audience."""
        self.send(Move(x, y))
        all_get(audience, Move(x, y, self.id))

    def goodbye(self) -> None:
        if self.heard:
            self.send(Leave())


def all_get(racers: list[Racer], *frames: Frame) -> None:
    for racer in racers:
        for frame in frames:
            racer.expect(frame)


def room(t: Run, count: int) -> list[Racer]:
    """A waiting room, with the admin first."""
    racers = [Racer(t, "Ada")]
    with t.setting_up("O"):
        racers[0].opens_room()
        for label in ("Bo", "Cy")[: count - 1]:
            racer = Racer(t, label)
            racer.enter(racers)
            racers.append(racer)
    return racers


def start(racers: list[Racer]) -> None:
    racers[0].send(Start())
    all_get(racers[1:], Start())


def race(t: Run, count: int) -> list[Racer]:
    """A running race, in which any move will do."""
    on_trust(t)
    racers = room(t, count)
    with t.setting_up("O"):
        start(racers)
    return racers


def on_trust(t: Run) -> None:
    if t.options.maps:
        raise Skip("It needs a server that takes moves on trust, and this one referees.")
