"""A rule's handle on its match: who plays, chance, time, who moves next, and the result."""

import math
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from random import Random
from typing import Any, Protocol, TypeVar, overload

from msgspec import Struct
from pydantic_core import from_json, to_json

from gameserver.framework.rules.entries import Emitted, Timer
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.portable import portable
from gameserver.framework.rules.ranking import Ending
from gameserver.framework.rules.requests import NO_DEFAULT, Asking, Call, Questions, Request
from gameserver.framework.rules.time_control import MAX_SECONDS

T = TypeVar("T")

MAX_TIMER_NAME = 64
MAX_EVENTS = 1000
MAX_EVENT_BYTES = 16 * 1024

_NOT_AWAITED = "ask, ask_all and call must be awaited at once, in a rule that is `async def`"


class _Position(Protocol):
    seat_count: int
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    timers: tuple[Timer, ...]
    now: int

    def identity(self, seat: int) -> str | None: ...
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
    events: tuple[Emitted, ...] = ()
    request: Request | None = None  # until it is awaited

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

    @property
    def question(self) -> None:
        """While a rule runs, no question is open."""

    @overload
    def ask(
        self, seat: int, text: str, choices: type[T], default: T = ..., *, public: bool = ...
    ) -> Awaitable[T]: ...
    @overload
    def ask(
        self, seat: int, text: str, choices: Iterable[T], default: T = ..., *, public: bool = ...
    ) -> Awaitable[T]: ...
    @overload
    def ask(
        self, seat: int, text: str, choices: Any, default: Any = ..., *, public: bool = ...
    ) -> Awaitable[Any]: ...
    def ask(
        self, seat: int, text: str, choices: Any, default: Any = NO_DEFAULT, *, public: bool = False
    ) -> Awaitable[Any]:
        """Await a seat's answer: one of a list of values, or any value of a type."""
        asked = {self._checked([seat])[0]: Asking(text, choices, default)}
        return self._request(Questions(asked, bool(public), is_single=True))

    def ask_all(
        self,
        choices: Mapping[int, Any],
        text: str,
        default: Any = NO_DEFAULT,
        *,
        public: bool = False,
    ) -> Awaitable[dict[int, Any]]:
        """Await the answers of several seats, who do not see each other's."""
        asked = {seat: Asking(text, choices[seat], default) for seat in self._checked(choices)}
        return self._request(Questions(asked, bool(public), is_single=False))

    def call(self, function: Callable[..., Any], *args: Any) -> Awaitable[Any]:
        """Await the JSON result of a function, which runs off the reactor, at least once."""
        if not callable(function):
            raise TypeError("call takes a function and then its arguments, as in call(load, name)")
        return self._request(Call(function, deepcopy(args)))

    def identity(self, seat: int) -> str | None:
        """A lasting text for that seat's account, which is never public. A guest has None."""
        return self._position.identity(self._checked([seat])[0])

    def emit(
        self, name: str, data: Any = None, *, text: str = "", to: int | Iterable[int] | None = None
    ) -> None:
        """Tell these seats, or everyone, of something that happens in this step."""
        if not isinstance(name, str) or not isinstance(text, str):
            raise TypeError("an event's name and its text are text")
        written = to_json([name, data, text], inf_nan_mode="null")
        if len(written) > MAX_EVENT_BYTES or len(self.events) == MAX_EVENTS:
            raise ValueError(
                f"a step has {MAX_EVENTS:,} events of {MAX_EVENT_BYTES:,} bytes at most"
            )
        seats = None if to is None else self._checked(to if isinstance(to, Iterable) else [to])
        name, data, text = portable(from_json(written))
        self.events = (*self.events, Emitted(name, data, text, seats))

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

    def check_awaited(self, request: object) -> None:
        """The rule is awaiting this, or with None has returned."""
        if self.request is not request:
            raise TypeError(_NOT_AWAITED)
        self.request = None

    def _request(self, request: Request) -> Request:
        self.check_awaited(None)
        self.request = request
        return request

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
    is_undoable: bool = False

    def keep(self) -> None:
        """The same seat acts again, as part of the same turn."""
        self.is_kept = True

    def allow_undo(self) -> None:
        """During its turn, the seat may take this step back, unless it used chance or waited."""
        self.is_undoable = True

    def win(self, note: str = "") -> None:
        """This seat wins, and its team with it."""
        self.ending = Ending(Reason.WIN, "win", (self.seat,), note=note)

    def lose(self) -> None:
        self.eliminate(self.seat)
