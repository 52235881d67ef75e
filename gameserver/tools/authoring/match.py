"""Plays a match with no sockets and no reactor, for `gameserver.testing` and `gameserver dev`."""

import keyword
import operator
import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import cache, partial
from random import Random
from typing import Any, Generic, Self, SupportsIndex, TypeVar, cast

from gameserver.framework.match.event_log import visible_events
from gameserver.framework.match.schedule import Abandoned, Schedule
from gameserver.framework.rules import guard, pickling, queries
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Called,
    Departed,
    Emitted,
    Entry,
    Ticked,
    TimedOut,
    TimeUp,
)
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import ANSWER, Call, Question
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import Json, JsonObject
from gameserver.tools.authoring import moves, stand_ins
from gameserver.tools.authoring.stand_ins import StandIns

G = TypeVar("G", bound=Game)
GivenOptions = Options | Mapping[str, Any] | None

declared = cache(Rules)


class Seat(int):
    """A seat's number, which has the game's actions as methods: `red.drop(3)`."""

    _match: "Match[Any]"

    def __new__(cls, number: int, match: "Match[Any]") -> Self:
        seat = super().__new__(cls, number)
        seat._match = match
        return seat

    def view(self) -> Json:
        return self._match._referee().view(int(self))

    def drawing(self) -> Drawing | None:
        return self._match._referee().drawing(int(self))

    def legal_actions(self) -> list[Action] | None:
        return self._match._referee().legal_actions(int(self))

    @property
    def question(self) -> Question | None:
        """What it is being asked."""
        return self._match._last.position.question_for(int(self))

    def answer(self, *values: object, **named: object) -> None:
        self._match.act(self, ANSWER, *values, **named)

    def events(self) -> list[Emitted]:
        """All that it has been told so far."""
        return list(visible_events(self._match._events, int(self)))

    @property
    def can_undo(self) -> bool:
        return self._match._last.position.undo_seat == self

    def undo(self) -> None:
        """Take back its last step, if the rules allow that."""
        match = self._match
        if not self.can_undo:
            raise IllegalMove("The rules do not allow that step to be taken back.")
        match._last, count = match._undoable.pop()
        del match._events[count:]

    def time_left(self) -> float:
        """The seconds that it has for its present turn, or else for its next."""
        position = self._match._last.position
        used = position.now - position.turn_began if self in position.on_turn else 0
        return position.allowance(int(self)) - used / 1000

    def hearers(self) -> tuple["Seat", ...]:
        """The seats that would hear its chat now."""
        match = self._match
        if not match._rules.steers_chat:
            return match.seats
        return match._seats(sorted(guard.run(queries.hearers, match.game, int(self))))

    def __getattr__(self, name: str) -> Callable[..., None]:
        actions = self._match._rules.actions
        if name not in actions:
            raise AttributeError(f"There is no action {name}. Try {', '.join(actions)}.")
        return partial(self._match.act, self, name)

    def __reduce__(self) -> tuple[type[int], tuple[int]]:
        """A test may put a seat into the game's state, where it is just its number."""
        return int, (int(self),)


class Match(Generic[G]):
    """What the rules refuse raises `IllegalMove`, and a failure in them `RuleError`."""

    def __init__(
        self,
        game: type[G],
        players: int | None = None,
        *,
        seed: int | str = 0,
        options: GivenOptions = None,
        lasting: Iterable[tuple[int, Action]] = (),
        time_control: TimeControl | None = None,
        identities: Iterable[str | None] = (),
        calls: StandIns | None = None,
    ) -> None:
        """`calls` stands in for functions that the rules call, each given by itself or its name.

        It has the result, an exception for a failure, or a function to run instead.
        """
        self._rules = rules = declared(game)
        players = players_for(rules, players)
        seed = operator.index(seed) if isinstance(seed, SupportsIndex) else seed
        self._random = Random(seed)
        self._move: tuple[int, Acted | TimedOut] | None = None  # with the position's step after it
        terms = options_for(rules, options), str(seed), players, lasting, time_control
        self._last = Referee.start(rules, *terms, identities=identities)
        self._events = list(self._last.position.events)
        self._undoable: list[tuple[Referee, int]] = []  # each with how many events there were
        self._calls = dict(calls or {})
        self._supply_calls()

    def __getstate__(self) -> tuple[Any, ...]:
        """Only plain values, since the core's compiled classes cannot be pickled."""
        earlier = [(_as_values(referee), count) for referee, count in self._undoable]
        return _as_values(self._last), earlier, self._random, self._move, self._events, self._calls

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        last, earlier, self._random, self._move, self._events, self._calls = state
        self._last = _from_values(*last)
        self._rules = self._last.rules
        self._undoable = [(_from_values(*values), count) for values, count in earlier]

    @property
    def game(self) -> G:
        """All of the state. A test may change it, to set up a position."""
        return cast(G, self._last.game)

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self._seats(range(self._last.position.seat_count))

    @property
    def playing(self) -> tuple[Seat, ...]:
        return self._seats(self._last.position.playing)

    @property
    def on_turn(self) -> tuple[Seat, ...]:
        return self._seats(self._last.position.on_turn)

    @property
    def outcome(self) -> Outcome | None:
        return self._last.position.outcome

    @property
    def winner(self) -> Seat | None:
        winner = self.outcome.winner if self.outcome else None
        return None if winner is None else Seat(winner, self)

    @property
    def now(self) -> float:
        return self._last.position.now / 1000

    @property
    def timers(self) -> dict[str, float]:
        """The seconds until each fires."""
        position = self._last.position
        now = position.now if position.wait is None else position.turn_began
        return {each.name: (each.due - now) / 1000 for each in position.timers}

    @property
    def call(self) -> Call | None:
        """The `function` and `args` of the call that a rule waits for."""
        return stand_ins.waiting_call(self._last.position)

    def finish_call(self, result: object = None) -> None:
        """Give that call its result. An exception makes it fail."""
        self._take(self._running(), stand_ins.as_entry(result))

    def events(self) -> list[Emitted]:
        """All that a watcher has been told so far."""
        return list(visible_events(self._events, None))

    def view(self) -> Json:
        """What a watcher sees."""
        return self._referee().view(None)

    def drawing(self) -> Drawing | None:
        return self._referee().drawing(None)

    def move_text(self) -> str | None:
        """The game's own words for the action or the timeout that has just happened."""
        position = self._last.position
        if self._move is None or self._move[0] != position.step:
            raise ValueError("Ask for move_text() straight after an action or a timeout.")
        if not self._rules.words_moves:
            return None
        return guard.run(queries.move_text, position, self._move[1])[0]

    def act(self, seat: int, action: str | Action, /, *values: object, **named: object) -> None:
        """The arguments pass through JSON, as a client's do."""
        if isinstance(action, Action):
            named, action = {**action.args, **named}, action.name
        if spec := self._rules.actions.get(action):
            by_position = dict(zip(spec.parameters, values, strict=False))
            if len(by_position) < len(values) or by_position.keys() & named:
                raise TypeError(f"Too many arguments for {action}({', '.join(spec.parameters)}).")
            named |= by_position
        call = Action(action, stand_ins.through_json(named))
        self._take(self._referee(), Acted(0, int(seat), (call,)))

    def play(self, action: str | Action, /, *values: object, **named: object) -> None:
        """Act as the seat that is on turn, or as the lowest of several."""
        if not (on_turn := self._running().position.on_turn):
            raise IllegalMove("Nobody is on turn.")
        self.act(on_turn[0], action, *values, **named)

    def play_out(self, steps: int = moves.STEPS) -> Outcome:
        """Play at random to the end. A game with a `match_time` runs out of it after `steps`."""
        referee, players = self._referee(), moves.Players(self._random)
        advance = partial(players.advance, referee, partial(self._take, referee))
        for _ in range(steps):
            if self.outcome or not advance():
                break
        for _ in range(moves.STEPS if self.game.match_time else 0):
            if self.outcome is None and referee.position.wait is None:
                self._take(referee, TimeUp(0))
            elif self.outcome or not advance():  # the end of time waits for a rule that waits
                break
        if self.outcome is None:
            raise AssertionError(f"Random play is stuck, or has not ended in {steps:,} steps.")
        return self.outcome

    def tick(self, times: int = 1) -> None:
        """Let `tick_time` pass so many times, or until the match ends."""
        if self.game.tick_time is None:
            raise TypeError(f"{self._rules.name} has no tick_time.")
        referee = self._running()
        while times and self.outcome is None:
            entry = Schedule(self._rules, limits=False).next(referee.position)
            if not isinstance(entry, Entry):
                raise IllegalMove("A rule is waiting for an answer, and ticks wait with it.")
            self._take(referee, entry)
            times -= isinstance(entry, Ticked)

    def wait(self, seconds: float) -> None:
        """Let timers, clocks and ticks run for so long, or until the match ends."""
        referee = self._running()
        end = referee.position.now + round(float(seconds) * 1000)
        while self.outcome is None:
            entry = Schedule(self._rules).next(referee.position)
            # A call fails only once some time has passed without its result.
            if entry is None or entry.at > end or (isinstance(entry, Called) and entry.at == end):
                referee.position.now = end
                return
            if isinstance(entry, Abandoned):
                referee.position.abandon(entry.at)
            else:
                self._take(referee, entry)

    def time_up(self) -> None:
        self._take(self._running(), TimeUp(0))

    def join(self) -> Seat:
        referee = self._running()
        if not self._rules.takes_latecomers:
            raise IllegalMove("The game has no on_join, so a running match cannot be joined.")
        if len(self.playing) >= self._rules.players[-1]:
            raise IllegalMove("The match is full.")
        self._take(referee, Arrived(0, len(self.seats)))
        return self.seats[-1]

    def leave(self, seat: int, reason: Reason = Reason.LEFT) -> None:
        referee = self._running()
        if seat not in self.playing:
            raise IllegalMove("That seat is not playing.")
        self._take(referee, Departed(0, int(seat), Reason(reason)))

    def _take(self, referee: Referee, step: Entry) -> None:
        before, count = referee.way_here(), len(self._events)
        now = referee.position.now
        try:
            entry = moves.take(referee, step)
        finally:  # a waiting rule is rebuilt from its entries, which lack the time since the last
            referee.position.now = max(now, referee.position.now)
        if isinstance(entry, Acted | TimedOut):
            self._move = referee.position.step, entry
        self._events += referee.position.events
        if referee.position.undo_seat < 0:
            self._undoable.clear()
        elif isinstance(entry, Acted) and not entry.transient:
            self._undoable.append((referee.from_checkpoint(*before), count))
        self._supply_calls()

    def _supply_calls(self) -> None:
        if (called := stand_ins.supplied(self._calls, self._last.position)) is not None:
            self._take(self._last, called)

    def _seats(self, numbers: Iterable[int]) -> tuple[Seat, ...]:
        return tuple(Seat(number, self) for number in numbers)

    def _referee(self) -> Referee:
        """A new one each time, so that a refusal does not roll back the test's own changes."""
        if self._last.position.wait is None:
            self._last = Referee(self._rules, self._last.position)
        return self._last

    def _running(self) -> Referee:
        if self.outcome is not None:
            raise IllegalMove("The match is over.")
        return self._referee()


def _as_values(referee: Referee) -> tuple[Any, ...]:
    checkpoint, line = referee.way_here() if referee.position.wait else (None, ())
    position = checkpoint.as_taken() if checkpoint else referee.position
    marks = {it.name: getattr(position, it.name) for it in fields(Position) if it.name != "game"}
    game, sets_up = position.game, bool(checkpoint and checkpoint.sets_up)
    return type(game), game.options, pickling.dumps(queries.contents(game)), marks, sets_up, line


def _from_values(
    kind: type[Game], options: Options, contents: bytes, marks: Any, sets_up: bool, line: Any
) -> Referee:
    game = queries.new_game(rules := declared(kind), options)
    queries.fill(game, *pickle.loads(contents))
    position = Position(game, **marks)
    return Referee(rules, position).from_checkpoint(Checkpoint(position, sets_up), line)


def players_for(rules: Rules, given: int | None) -> int:
    players = rules.players[0] if given is None else operator.index(given)
    if players not in rules.players:
        counts = " to ".join(map(str, sorted({rules.players[0], rules.players[-1]})))
        raise ValueError(f"{rules.name} is for {counts} players, not {players}.")
    return players


def options_for(rules: Rules, given: GivenOptions) -> Options:
    default = rules.default_options
    return default if given is None else type(default).model_validate(given)


def as_code(seat: str, action: str, args: JsonObject) -> str:
    """The line of a test in which `seat`, which is code too, takes the action."""
    given = [f"{k}={v!r}" if is_name(k) else f"**{ ({k: v})!r}" for k, v in args.items()]
    if is_name(action) and (action == ANSWER or not hasattr(Seat, action)):
        return f"{seat}.{action}({', '.join(given)})"
    return f"match.act({', '.join([seat, repr(action), *given])})"


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
