"""A rule's handle on its match: who plays, chance, time, who moves next, and the result."""

import math
from collections.abc import Hashable, Iterable, Sequence
from random import Random
from typing import Protocol

from msgspec import Struct

from gameserver.framework.rules.entries import Timer
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.ranking import Ending
from gameserver.framework.rules.time_control import MAX_SECONDS

MAX_TIMER_NAME = 64


class _Position(Protocol):
    seat_count: int
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    timers: tuple[Timer, ...]
    now: int

    def chance(self, is_transient: bool) -> str: ...


class Table(Struct, eq=False, dict=True):
    """What every rule is given. It is good for one call, and takes effect if that call returns."""

    _position: _Position
    playing: tuple[int, ...]
    # What the rule has asked for, which the position reads afterwards.
    ending: Ending | None = None
    next_seats: tuple[int, ...] | None = None
    is_passed_openly: bool = False
    timers: tuple[Timer, ...] | None = None
    is_transient: bool = False
    generator: Random | None = None

    @property
    def seat_count(self) -> int:
        return self._position.seat_count

    @property
    def on_turn(self) -> tuple[int, ...]:
        """The seats that were on turn when this rule was called."""
        return self._position.on_turn

    @property
    def now(self) -> float:
        """Seconds since the match began, as the journal has them."""
        return self._position.now / 1000

    @property
    def random(self) -> Random:
        """The only source of chance that replays the same."""
        if self.generator is None:
            # A generator for each step leaves no state to snapshot, and none to infer.
            self.generator = Random(self._position.chance(self.is_transient))
        return self.generator

    def pass_to(self, *seats: int, public: bool = False) -> None:
        """Say who moves next. Several seats move at the same time, once each."""
        self.next_seats = self._checked(seats)
        self.is_passed_openly = bool(public)

    def set_timer(self, name: str, seconds: float, *, public: bool = False) -> None:
        """Have `on_timer` called after so long. Setting a name again moves it."""
        if not isinstance(name, str) or len(name) > MAX_TIMER_NAME:
            raise ValueError(f"a timer's name is text of {MAX_TIMER_NAME} characters at most")
        if not 0 <= seconds <= MAX_SECONDS:
            raise ValueError(f"a timer cannot be set to {seconds!r} seconds")
        timer = Timer(str(name), self._position.now + round(seconds * 1000), bool(public))
        self.timers = tuple(sorted((*self._other_timers(name), timer), key=lambda each: each.due))

    def cancel_timer(self, name: str) -> None:
        self.timers = self._other_timers(name)

    def eliminate(self, seat: int) -> None:
        """Take a seat out of play. The last seat or team that is left wins."""
        self._checked([seat])
        self.playing = tuple(other for other in self.playing if other != seat)

    def award(self, seat: int | Iterable[int], note: str = "") -> None:
        """End the match with this seat, or these seats, as the winners. With none, all lose."""
        winners = self._checked(seat if isinstance(seat, Iterable) else [seat])
        reason = Reason.WIN if winners else Reason.LOSS
        self.ending = Ending(reason, "win", winners, with_teams=False, note=note)

    def draw(self, note: str = "") -> None:
        """A draw between those who were playing when this rule was called."""
        self.ending = Ending(Reason.DRAW, "draw", self._position.playing, note=note)

    def finish(
        self, scores: Sequence[float], note: str = "", *, count_leavers: bool = False
    ) -> None:
        """End the match with a score for each seat. The highest wins, and a tie is a draw."""
        if len(scores) != self.seat_count or not all(map(math.isfinite, scores)):
            raise ValueError(f"finish() needs {self.seat_count} finite scores, not {scores!r}")
        self.ending = Ending(Reason.SCORE, "win", (), True, tuple(scores), count_leavers, note)

    def _other_timers(self, name: str) -> tuple[Timer, ...]:
        timers = self._position.timers if self.timers is None else self.timers
        return tuple(each for each in timers if each.name != name)

    def _checked(self, seats: Iterable[Hashable]) -> tuple[int, ...]:
        checked = set()
        for seat in seats:
            if not isinstance(seat, int) or not 0 <= seat < self.seat_count:
                raise ValueError(f"{seat!r} is not a seat: they are 0 to {self.seat_count - 1}")
            checked.add(int(seat))
        return tuple(sorted(checked))


class Turn(Table):
    """The table as one seat has it: the one that acts, joins, leaves or has run out of time."""

    seat: int = 0
    is_kept: bool = False
    is_dropping_out: bool = False

    def keep(self) -> None:
        """The same seat acts again, as part of the same turn."""
        self.is_kept = True

    def win(self, note: str = "") -> None:
        """This seat wins, and its team with it."""
        self.ending = Ending(Reason.WIN, "win", (self.seat,), note=note)

    def lose(self) -> None:
        self.eliminate(self.seat)
