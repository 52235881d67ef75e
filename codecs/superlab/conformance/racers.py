"""The players that cases are written with, and how they come to be in a room or a race."""

from dataclasses import dataclass
from typing import Any

from pydantic import DirectoryPath, Field

from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.conformance.invariants import Member, SuperLabInvariants
from gameserver.codecs.superlab.messages import (
    Frame,
    Join,
    JoinReply,
    Leave,
    Map,
    Move,
    Start,
    Stop,
    Win,
)
from gameserver.framework.conformance import (
    Blocked,
    Mismatch,
    Options,
    Skip,
    Trial,
    Wire,
    check,
    in_any_order,
    like,
    other_than,
)
from gameserver.framework.conformance.subjects import Gone
from gameserver.framework.conformance.trial import Countdown

ADA = Join(b"Ada", 5)

_RULES = {
    Move: "SL-7",
    Win: "SL-8",
    Start: "SL-6",
    Stop: "SL-9",
    Join: "SL-4",
    Leave: "SL-10",
    Map: "SL-5",
    JoinReply: "SL-1",
}
_TIME_TO_END = 0.3
_TIME_TO_STOP = 1

WIRE: Wire[Frame] = Wire(
    lambda from_server: FrameDecoder(from_server=from_server), lambda _: encode
)


class SuperLabOptions(Options):
    room_size: int = Field(default=32, ge=3, le=127, description="How many players a room holds.")
    rooms: int = Field(default=1, ge=1, le=100, description="How many rooms the server opens.")
    reopens: bool | None = Field(
        default=None, description="Whether the server opens a new room after its admin has left."
    )
    maps: DirectoryPath | None = Field(
        default=None, description="The folder of maps by which the server referees."
    )
    map_width: int | None = Field(default=None, ge=1, description="Their width, if not square.")
    greeting_time: float = Field(default=10, gt=0, description="Seconds allowed for the join.")


Run = Trial[SuperLabOptions]


@dataclass
class Host:
    """A server may end when its admin leaves. Until it is known not to, O cases share one admin."""

    admin: "Racer | None" = None
    is_kept: bool = False
    """The admin is between two cases."""
    is_racing: bool = False
    joiners: int = 0
    """How many the admin has not seen leave."""
    is_deserted: bool = False
    """An admin has left."""
    ending: Skip | None = None

    def make_way(self, t: Run) -> None:
        """For a case that needs a new room."""
        if self.admin and self.is_kept:
            self.is_kept, self.is_deserted = False, True
            self.admin.carry_on(t)
            self.admin.leave()
        if self.is_deserted:
            self.is_deserted = False
            self.find_out(t)
        if self.ending:
            raise self.ending

    def find_out(self, t: Run) -> None:
        """What the server does now that its admin has left."""
        reply = self.next_reply(t) if t.options.reopens is None else None
        if t.options.reopens or (reply and reply.accepted and reply.admin):
            if reply:
                t.found("After its admin has left, the server opens a new room.", reopens=True)
        elif reply:
            self.ending = Blocked(
                "After its admin has left, the server makes no joiner the admin of a new room. "
                "If that is as you mean it, say so with -o reopens=false."
            )
        else:
            if t.options.reopens is None:
                t.found("The server ends when its admin leaves.", reopens=False)
            self.ending = Skip("The server has ended. Start it again to run a case with --only.")

    def next_reply(self, t: Run) -> JoinReply | None:
        """What a newcomer is told, if the server is still there."""
        t.sleep(0 if t.options.reopens else _TIME_TO_END)
        try:
            racer = Racer(t, "Next")
        except Gone:
            return None
        racer.send(Join(b"Next"))
        racer.poll(pattern=like(JoinReply))
        racer.leave()
        return racer.reply


class Racer(Member):
    invariants = SuperLabInvariants
    id: int
    has_left = False

    def __init__(self, trial: Run, label: str) -> None:
        trial.claim_lobby()
        self.host = trial.shared(Host)
        self.host.make_way(trial)
        self.roster = {}
        super().__init__(trial, label, WIRE)

    def join(self, name: bytes | None = None, picture: int = 0, **expected: Any) -> JoinReply:
        self.send(Join(self.label.encode() if name is None else name, picture))
        return self.is_accepted(**expected)

    def is_accepted(self, **expected: Any) -> JoinReply:
        return self.expect(like(JoinReply, accepted=True, **expected))

    def enter(self, others: list["Racer"], join: Join | None = None, rule: str = "SL-1") -> Map:
        """Join them, and read all that this causes. By `rule` no race runs."""
        self.send(join or Join(self.label.encode()))
        with self.trial.judging(rule):
            reply = self.is_accepted()
        with self.trial.judging("SL-1"):
            free = other_than(*(each.id for each in others))
            check(f"{self.label}'s reply", reply, like(JoinReply, admin=False, id=free))
        with self.trial.judging("SL-3"):
            ids = [self.expect(like(Join)).id for _ in others]
            check(f"the ids in {self.label}'s roster", ids, in_any_order(*(it.id for it in others)))
            told = self.expect(like(Map))
        for other in others:
            other.gets(like(Join, id=self.id), "SL-4")
            other.heeds_maps()
        return told

    def gets(self, frame: object, rule: str) -> None:
        """As the next one. A frame of another type breaks the rule about that type."""
        try:
            self.expect(frame)
        except Mismatch as mismatch:
            mismatch.rule = _RULES.get(type(mismatch.message), rule)
            raise

    def heeds_maps(self) -> None:
        if self.ignored:
            self.forget()
            self.ignored = None

    def moves(self, audience: list["Racer"], x: int = 3, y: int = 4) -> None:
        """In a race, this shows that nothing else was on its way to the audience."""
        self.send(Move(x, y))
        all_get(audience, Move(x, y, self.id))

    def send(self, *messages: Frame | bytes) -> None:
        self.has_left |= Leave() in messages
        if self is self.host.admin and (Start() in messages or Stop() in messages):
            self.host.is_racing = Start() in messages
        super().send(*messages)

    def arrived(self, message: Frame) -> None:
        host = self.host
        match message:
            case JoinReply():
                self.reply, self.id = message, message.id
                if message.accepted and message.admin:
                    host.admin, host.is_racing, host.joiners = self, False, 0
                    self.ignored = like(Map)  # that it gets none is only SL-14
                else:
                    host.joiners += message.accepted
            case Win():
                host.is_racing = False
            case Leave() if self is host.admin:
                host.joiners -= 1
        super().arrived(message)

    def goodbye(self) -> None:
        if self.heard and not self.has_left:
            self.send(Leave())

    def part(self, left: Countdown) -> None:
        """A race is stopped first, so that only the cases about that leave in the middle of one."""
        host, admin = self.host, self.host.admin
        if self is not admin:
            if admin and admin.is_present and self.is_present and host.is_racing:
                self.forget()
                admin.send(Stop())
                self.poll(min(left(), _TIME_TO_STOP), Stop())
        elif self._can_stay(left):
            host.is_kept = True
            self.trial.keep(self)
            return
        else:
            host.is_deserted = True
        super().part(left)

    @property
    def is_present(self) -> bool:
        return bool(self.reply and self.reply.accepted and not (self.has_left or self.ending))

    def _can_stay(self, left: Countdown) -> bool:
        t = self.trial
        if t.options.reopens or t.mark != "O" or t.has_gone_wrong or not self.is_present:
            return False
        while self.host.joiners and self.poll(left(), like(Leave)):
            pass
        self.forget()
        return not (self.host.joiners or self.host.is_racing or self.ending)


def all_get(racers: list[Racer], *frames: Frame) -> None:
    for racer in racers:
        for frame in frames:
            racer.gets(frame, _RULES[type(frame)])


def opens_room(t: Run) -> Racer:
    """An Ada who is there already is the kit's own, and the server has not let her go."""
    t.claim_lobby()
    host = t.shared(Host)
    if host.admin and host.is_kept and t.mark == "O":
        host.is_kept = False
        host.admin.carry_on(t)
        return host.admin
    ada = Racer(t, "Ada")
    with t.judging("SL-1"):
        reply = ada.join(ADA.name, ADA.picture)
        if not reply.admin and ada.poll(pattern=like(Join, name=other_than(ADA.name))):
            raise Blocked("Someone else is in the server's room.")
        check("the first joiner's reply", reply, like(JoinReply, admin=True))
    return ada


def room(t: Run, count: int) -> list[Racer]:
    """A waiting room, with the admin first."""
    with t.setting_up("O"):
        racers = [opens_room(t)]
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
