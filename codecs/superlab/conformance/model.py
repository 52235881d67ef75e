"""Random sessions in one room: joins, leaves and races, and frames that must not be obeyed."""

from dataclasses import replace
from itertools import count
from random import Random

from gameserver.codecs.superlab.conformance.racers import Racer, Run, all_get, on_trust, room
from gameserver.codecs.superlab.conformance.rules import case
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
from gameserver.framework.conformance import Model, check, like

NAMES = (
    b"Bo",
    b"Ada",
    b"",
    "Jüri Õun".encode(),
    "Tõnu".encode("latin-1"),
    b"\x05\x00\x00\x00",
    b" two words\r\n",
    "ż".encode() * 127 + b"!",
)
BYTES = 0, 1, 2, 10, 127, 128, 200, 255
MAX_PLAYERS = 5


@case.sessions("SL-20.1", "Random races, with awkward names, joins and leaves at any time")
class Races(Model):
    """Frames on two connections have no order. So each step ends in a frame that someone hears."""

    weights = {
        "join": 8,
        "leave": 4,
        "pick": 3,
        "start": 2,
        "move": 3,
        "win": 3,
        "stop": 2,
        "usurp": 1,
    }
    t: Run

    def __init__(self, trial: Run) -> None:
        super().__init__(trial)
        on_trust(trial)
        self.racers = room(trial, 1)
        self.admin = self.racers[0]
        self.serials = count(2)
        self.map: int | None = None
        self.is_racing = False
        self.waits_by = "SL-1"
        """The rule by which no race runs."""

    def join(self, random: Random) -> None:
        options = self.t.options
        if len(self.racers) == min(MAX_PLAYERS, options.room_size):
            return
        if self.is_racing and options.rooms > 1:
            return
        racer = Racer(self.t, f"P{next(self.serials)}")
        join = Join(random.choice(NAMES), random.choice(BYTES))
        if self.is_racing:
            racer.send(join)
            with self.t.judging("SL-2"):
                racer.expect(like(JoinReply, accepted=False))
            racer.hang_up()
            return
        told = racer.enter(self.racers, join, self.waits_by)
        self.racers.append(racer)
        self.waits_by = "SL-1"
        if self.map is not None:
            with self.t.judging("SL-3"):
                check(f"{racer.label}'s map", told, Map(self.map))

    def leave(self, random: Random) -> None:
        """The original does not say what becomes of a race with one player."""
        if len(self.racers) > 1 + self.is_racing:
            self._leaves(random.choice(self.racers[1:]))

    def pick(self, random: Random) -> None:
        if not self.is_racing:
            self._company(random)
            self.map = random.choice(BYTES)
            self._commands(Map(self.map))

    def start(self, random: Random) -> None:
        if not self.is_racing:
            self._company(random)
            self._commands(Start())
            self.is_racing = True

    def move(self, random: Random) -> None:
        self.start(random)
        racer = random.choice(self.racers)
        moves = [Move(*random.choices(BYTES, k=2)) for _ in range(random.choice((1, 1, 2, 20)))]
        racer.send(*moves)
        all_get(self.racers, *(replace(move, id=racer.id) for move in moves))

    def win(self, random: Random) -> None:
        """Often a second player then claims the win too."""
        self.start(random)
        winner, late = random.sample(self.racers, 2)
        winner.send(Win())
        all_get(self.racers, Win(winner.id))
        self.is_racing, self.waits_by = False, "SL-8"
        if late is not self.admin and random.random() < 0.6:
            self._leaves(late, Win())

    def stop(self, random: Random) -> None:
        self.start(random)
        self._commands(Stop())
        self.is_racing, self.waits_by = False, "SL-9"

    def usurp(self, random: Random) -> None:
        """A player sends what only the admin may. The server may ignore that, or close on it."""
        if self.is_racing:
            self.stop(random)
        self._company(random, 3)
        self._leaves(random.choice(self.racers[1:]), Map(77), Start())
        self._company(random, 3)
        self.start(random)
        self._leaves(random.choice(self.racers[1:]), Stop())
        self.stop(random)

    def finish(self) -> None:
        """One more frame to all shows that nothing else was on its way."""
        if self.is_racing:
            self.admin.moves(self.racers)
        elif self.racers[1:]:
            self._leaves(self.racers[-1])

    def _company(self, random: Random, size: int = 2) -> None:
        while len(self.racers) < size:
            self.join(random)

    def _commands(self, frame: Frame) -> None:
        self.admin.send(frame)
        all_get(self.racers[1:], frame)

    def _leaves(self, racer: Racer, *before: Frame) -> None:
        self.racers.remove(racer)
        racer.send(*before, Leave())
        all_get(self.racers, Leave(racer.id))
        racer.hang_up()
