"""A game's state with its order of play and its clocks, and how one rule moves them all on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from inspect import iscoroutine
from typing import Any, Final, Self

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import EDITION, Called, Emitted, Opening, Timer
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.ranking import Ending, decide
from gameserver.framework.rules.requests import Question
from gameserver.framework.rules.sets import may_hold_sets, sort_sets
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.rules.waiting import Wait

_BANK_AFTER_TIMEOUT: Final = 1000
"""Milliseconds, so that seats which play on with empty banks do not time out in a tight loop."""
_LEAST_TIME: Final = 1.0
"""Seconds that a seat has after a wait, for the same reason."""


@dataclass(slots=True)
class Position:
    """Everything but `game` is replaced and never changed in place, so copies may share it.

    Times are in milliseconds of the match.
    """

    game: Game
    seed: str
    seat_count: int
    time_control: TimeControl
    edition: int = EDITION
    holds_sets: bool = False
    has_begun: bool = True
    playing: tuple[int, ...] = ()
    dropped: tuple[int, ...] = ()  # those who left, resigned or ran out of time, in that order
    on_turn: tuple[int, ...] = ()
    is_turn_secret: bool = False
    used_chance: bool = False
    outcome: Outcome | None = None
    step: int = 0  # rules run so far, transient actions aside
    transient_draws: int = 0
    turns: int = 0  # times that the turn has passed
    timeouts: int = 0  # clocks that have run out since anybody last acted
    now: int = 0
    turn_began: int = 0
    last_tick: int = 0
    banks: tuple[int, ...] = ()
    timers: tuple[Timer, ...] = ()  # the soonest first
    seat_times: tuple[TimeControl, ...] = ()  # in place of `time_control`, if the seats' differ
    book_steps: int = 0
    events: tuple[Emitted, ...] = ()  # those of the last entry
    undo_seat: int = -1  # the one that may take the last step back by itself
    calls: int = 0  # those that have come back
    is_private: bool = False  # whether a rule has been given an identity or a call's result
    identities: list[str | None] = field(default_factory=list)  # shared with every copy
    spent: tuple[int, ...] = ()  # of each seat's time for this turn, before a rule waited
    wait: Wait | None = None  # a position that has one cannot be copied

    @classmethod
    def new(
        cls, game: Game, seed: str, seat_count: int, time_control: TimeControl, edition: int
    ) -> Self:
        holds_sets = edition > 1 and may_hold_sets(game)
        position = cls(game, seed, seat_count, time_control, edition, holds_sets, False)
        position._sort_sets()
        return position

    def with_game(self, game: Game) -> "Position":
        return Position(
            game,
            self.seed,
            self.seat_count,
            self.time_control,
            self.edition,
            self.holds_sets,
            self.has_begun,
            self.playing,
            self.dropped,
            self.on_turn,
            self.is_turn_secret,
            self.used_chance,
            self.outcome,
            self.step,
            self.transient_draws,
            self.turns,
            self.timeouts,
            self.now,
            self.turn_began,
            self.last_tick,
            self.banks,
            self.timers,
            self.seat_times,
            self.book_steps,
            self.events,
            self.undo_seat,
            self.calls,
            self.is_private,
            self.identities,
            self.spent,
        )

    # What can be read

    def on_turn_for(self, seat: int | None) -> tuple[int, ...]:
        """Who is on turn, as far as this seat, or with None the public, may know."""
        if not self.is_turn_secret:
            return self.on_turn
        return (seat,) if seat is not None and seat in self.on_turn else ()

    def question_for(self, seat: int | None) -> Question | None:
        if self.wait is None or seat is None or seat not in self.wait.asked:
            return None
        return self.wait.asked[seat].question

    def identity(self, seat: int) -> str | None:
        self.is_private = True
        return self.identities[seat] if seat < len(self.identities) else None

    def allowance(self, seat: int) -> float:
        """The seconds that this seat has for its present decision, or else for its next."""
        whole, spent = self.whole_allowance(seat), self._spent_by(seat)
        return max(whole - spent / 1000, min(whole, _LEAST_TIME)) if spent else whole

    def whole_allowance(self, seat: int) -> float:
        """For all of a turn."""
        control = self._time_of(seat)
        per_move = control.per_move
        if not self.banks or control.bank is None:
            return float(per_move or 0)
        bank = self.banks[seat] / 1000
        return bank if per_move is None else min(bank, float(per_move))

    def chance(self, is_transient: bool) -> str:
        """The seed for the rule that is running."""
        if self.edition > 1 and not self.has_begun:
            return f"{self.seed}/waiting/{self.step}"
        if self.edition > 1 and is_transient:
            return f"{self.seed}/{self.step}/{self.transient_draws}"
        return f"{self.seed}/{self.step}"

    # The rules that can be run

    def open(self, opening: Opening) -> None:
        """Stand as after `setup`, without running it."""
        self.seat_times, self.book_steps = opening.seat_times, opening.book_steps
        self._seat_everyone()
        self.playing, self.on_turn, self.timers = opening.playing, opening.on_turn, opening.timers
        self.used_chance, self.is_turn_secret = opening.used_chance, opening.is_turn_secret
        self.events, self.is_private = opening.events, opening.is_private
        self.identities = list(opening.identities)

    def begin(self) -> None:
        self._seat_everyone()
        self.on_turn = (0,) if self.game.pace == "turns" else self.playing
        self.step = -1
        table = Table(self, self.playing)
        result = guard.run_refusable(self.game.setup, (table,))
        if not self._waits(result, table, partial(self._settle, table), is_refusable=True):
            self._settle(table)
            if self.outcome is not None:
                raise RuleError("setup ended the match before it began")
        self.turns = 0

    def act(
        self, seat: int, spec: ActionSpec, arguments: dict[str, Any], transient: bool, ms: int
    ) -> bool:
        """Run an action, and say whether it ended the seat's turn, as a wait does."""
        turn = self._turn(seat)
        if transient or not self.has_begun:
            self._act_aside(turn, spec, arguments)
            return True
        result = guard.run_refusable(spec.rule, (self.game, turn), arguments)
        self.timeouts = 0
        may_wait = result is not None or turn.request is not None
        if may_wait and self._waits(result, turn, partial(self._acted, turn, spec), True, ms):
            return True
        turns, is_done = self.turns, self._acted(turn, spec, ms)
        if turn.is_undoable and turn.generator is None and not is_done:
            self.undo_seat = seat if self.turns == turns and seat in self.on_turn else -1
        return is_done

    def _acted(self, turn: Turn, spec: ActionSpec, ms: int) -> bool:
        seat = turn.seat
        is_kept = turn.is_kept and turn.next_seats is None and seat in turn.playing
        is_done = not is_kept and not spec.is_off_turn
        self._settle(turn, ms, seat if is_done else None, is_shown=spec.is_public)
        return is_done or self.outcome is not None

    def arrive(self, seat: int) -> None:
        """A new seat, or one that an earlier player has left."""
        self._check_not_waiting()
        if seat > self.seat_count or seat in self.playing:
            raise IllegalMove(f"Seat {seat} is not free.")
        self.seat_count = max(self.seat_count, seat + 1)
        self.playing = tuple(sorted((*self.playing, seat)))
        self.dropped = tuple(each for each in self.dropped if each != seat)
        if self.banks:
            self.banks = (*self.banks[:seat], self._full_bank(seat), *self.banks[seat + 1 :])
        turn = self._turn(seat)
        result = guard.run_refusable(self.game.on_join, (turn,))
        self._after_hook(result, turn, partial(self._settle, turn), is_refusable=True)

    def depart(self, seat: int, cause: Reason) -> None:
        if seat not in self.dropped:
            self.dropped = (*self.dropped, seat)
        if self.wait is not None:
            self._depart_from(self.wait, seat, cause)
            return
        turn = self._turn(seat)
        turn.eliminate(seat)
        result = guard.run(self.game.on_leave, turn)
        self._after_hook(result, turn, partial(self._settle, turn, cause=cause))

    def time_out(self, seat: int, ms: int) -> None:
        if seat not in self.on_turn:
            raise IllegalMove("That seat's clock is not running.")
        self.timeouts += 1
        if (wait := self.wait) is not None:
            wait.note_default(seat)
            self._answered(wait, seat, ms, is_refusable=False)
            self._refill_bank(seat)
        else:
            turn = self._turn(seat)
            result = guard.run(self.game.on_timeout, turn)
            self._after_hook(result, turn, partial(self._timed_out, turn), ms=ms)

    def _timed_out(self, turn: Turn, ms: int) -> None:
        if turn.is_dropping_out:
            self._take_events(turn)
            self.depart(turn.seat, Reason.TIMEOUT)
        else:
            self._settle(turn, ms, turn.seat)
            self._refill_bank(turn.seat)

    def fire(self, name: str, ms: int) -> None:
        self._check_not_waiting()
        others = tuple(each for each in self.timers if each.name != name)
        if len(others) == len(self.timers):
            raise IllegalMove("No such timer is set.")
        self.timers = others
        table = Table(self, self.playing)
        result = guard.run(self.game.on_timer, table, name)
        self._after_hook(result, table, partial(self._settle, table), ms=ms)

    def tick(self) -> None:
        self._check_not_waiting()
        self.last_tick = self.now
        table = Table(self, self.playing)
        self._after_hook(guard.run(self.game.on_tick, table), table, partial(self._settle, table))

    def time_up(self) -> None:
        self._check_not_waiting()
        table = Table(self, self.playing)
        result = guard.run(self.game.on_time_up, table)
        self._after_hook(result, table, partial(self._run_out, table))

    def _run_out(self, table: Table, _ms: int) -> None:
        table.ending = table.ending or Ending(Reason.TIME_UP, "draw", table.playing)
        self._settle(table)

    def abandon(self, at: int) -> None:
        self.now, self.wait = at, None
        self._end(Ending(Reason.ABANDONED, "loss"))

    def _after_hook(
        self,
        result: object,
        table: Table,
        finish: Callable[[int], object],
        is_refusable: bool = False,
        ms: int = 0,
    ) -> None:
        if not self._waits(result, table, finish, is_refusable, ms):
            finish(ms)

    def _act_aside(self, turn: Turn, spec: ActionSpec, arguments: dict[str, Any]) -> None:
        """A transient action, or one before the match."""
        turn.is_transient = True
        guard.run_refusable(spec.rule, (self.game, turn), arguments)
        guard.run(turn.check_awaited, None)
        self._take_events(turn)
        steers = turn.ending or turn.is_kept or turn.playing != self.playing
        if steers or turn.next_seats is not None or turn.timers is not None:
            raise RuleError(f"{spec.name} is transient or early, so it cannot steer play")
        if self.has_begun:
            self.transient_draws += int(turn.generator is not None)
        elif self.edition > 1:
            self.step += 1
        self._sort_sets()

    def _turn(self, seat: int) -> Turn:
        turn = Turn(self, self.playing)
        turn.seat = seat
        return turn

    def _seat_everyone(self) -> None:
        self.has_begun = True
        self.playing = tuple(range(self.seat_count))
        banks = tuple([self._full_bank(seat) for seat in self.playing])
        if any(banks) and self.game.pace != "realtime":
            self.banks = banks

    def _time_of(self, seat: int) -> TimeControl:
        return self.seat_times[seat] if seat < len(self.seat_times) else self.time_control

    def _full_bank(self, seat: int) -> int:
        return round((self._time_of(seat).bank or 0) * 1000)

    def _refill_bank(self, seat: int) -> None:
        if self.banks and self.banks[seat] < _BANK_AFTER_TIMEOUT:
            self.banks = (*self.banks[:seat], _BANK_AFTER_TIMEOUT, *self.banks[seat + 1 :])

    def _spent_by(self, seat: int) -> int:
        return self.spent[seat] if seat < len(self.spent) else 0

    def _take_events(self, table: Table) -> None:
        if table.events:
            self.events, table.events = (*self.events, *table.events), ()

    def _sort_sets(self) -> None:
        if self.holds_sets:
            guard.run(sort_sets, self.game, {})

    # Rules that wait

    def answer(self, seat: int, value: Any, ms: int) -> None:
        assert self.wait is not None
        self.timeouts = 0
        self.wait.note_answer(seat, value)
        self._answered(self.wait, seat, ms, is_refusable=True)

    def take_result(self, called: Called) -> None:
        if (wait := self.wait) is None or wait.call is None:
            raise IllegalMove("No rule is waiting for a call.")
        self.calls, self.is_private = self.calls + 1, True
        self.playing, self.on_turn, self.is_turn_secret = wait.turn
        wait.go_on_with(called)
        self._follow(wait)

    def _waits(
        self,
        result: Any,
        table: Table,
        finish: Callable[[int], object],
        is_refusable: bool,
        ms: int = 0,
    ) -> bool:
        """Whether the rule that gave this result has stopped at an await. If so, it is left to
        `finish` later, and the clocks of the seats that are on turn stand still until then."""
        if not iscoroutine(result):
            guard.run(table.check_awaited, None)
            return False
        wait = Wait(result, table, finish, (self.playing, self.on_turn, self.is_turn_secret))
        wait.begin(is_refusable)
        if wait.is_over:
            return False
        self._spend(self.on_turn, ms or self.now - self.turn_began)
        self._follow(wait)
        return True

    def _answered(self, wait: Wait, seat: int, ms: int, is_refusable: bool) -> None:
        if seat in wait.turn[1]:
            self._spend((seat,), ms)
        elif self.banks and not self.is_turn_secret:
            self._charge([seat], ms, None, ())
        if wait.asked:
            self.on_turn = tuple(wait.asked)
        else:
            self.playing, self.on_turn, self.is_turn_secret = wait.turn
            wait.go_on(is_refusable)
            self._follow(wait)

    def _depart_from(self, wait: Wait, seat: int, cause: Reason) -> None:
        wait.leavers.append((seat, cause))
        wait.table.eliminate(seat)
        self.playing = wait.table.playing
        if seat in wait.asked:
            wait.note_default(seat)
            self._answered(wait, seat, 0, is_refusable=False)
        if self.wait is wait and self._is_in_vain(wait):
            self._follow(wait)

    def _follow(self, wait: Wait) -> None:
        """The rule has come to an await, or to its end. Either way, a new clock begins."""
        if self._is_in_vain(wait):
            wait.drop()
        table = wait.table
        self.turns, self.turn_began, self.undo_seat = self.turns + 1, self.now, -1
        if wait.is_over:
            self._finish(wait)
            return
        self._take_events(table)
        self._sort_sets()
        self.used_chance = self.used_chance or table.generator is not None
        self.wait, self.playing, self.on_turn = wait, table.playing, tuple(wait.asked)
        is_public = wait.questions is not None and wait.questions.is_public
        self.is_turn_secret = not is_public and _has_secrets(self.game)

    def _is_in_vain(self, wait: Wait) -> bool:
        """Whether those who have left have ended the match, so that nobody need answer."""
        if not (wait.asked and wait.leavers) or wait.table.ending is not None:
            return False
        return self._last_standing(wait.table.playing, wait.leavers[-1][1]) is not None

    def _finish(self, wait: Wait) -> None:
        """All goes as if those who left meanwhile had left just after the rule."""
        self.wait, table = None, wait.table
        self.playing, self.on_turn, self.is_turn_secret = wait.turn
        table.playing = tuple(sorted([*table.playing, *[seat for seat, _ in wait.leavers]]))
        wait.finish(0)
        for seat, cause in wait.leavers:
            if self.outcome is None and seat in self.playing:
                self.depart(seat, cause)
            else:
                self.playing = tuple([each for each in self.playing if each != seat])

    def _spend(self, seats: tuple[int, ...], ms: int) -> None:
        everyone = range(self.seat_count)
        self.spent = tuple([self._spent_by(s) + (ms if s in seats else 0) for s in everyone])

    def _check_not_waiting(self) -> None:
        if self.wait is not None:
            raise IllegalMove("The game is waiting for an answer. Try again in a moment.")

    # What follows from a rule

    def _settle(
        self,
        table: Table,
        ms: int = 0,
        done: int | None = None,
        cause: Reason | None = None,
        is_shown: bool = False,
    ) -> None:
        """Carry out what a rule asked of the table. `done` is the seat whose turn it ended."""
        self.step += 1
        self.undo_seat = -1
        self._take_events(table)
        self._sort_sets()
        self.used_chance = self.used_chance or table.generator is not None
        if (timers := table.timers) is not None:
            self.timers = timers
        before, self.playing = self.playing, table.playing
        ending = table.ending
        if ending is None and len(self.playing) < len(before):
            ending = self._last_standing(self.playing, cause)
        if ending is not None:
            self._end(ending)
        elif (pace := self.game.pace) == "realtime":
            self.on_turn = self.playing
        else:
            were_on_turn, was_secret, turns = self.on_turn, self.is_turn_secret, self.turns
            spent = self.spent
            self._pass_turn(pace, table, done)
            # Others would see a bank shrink, so a turn that they know nothing of is free.
            if self.banks and self.step > self.book_steps and (not was_secret or is_shown):
                is_over = self.turns != turns and not was_secret
                self._charge([s for s in were_on_turn if s == done or is_over], ms, done, spent)

    def _charge(self, seats: list[int], ms: int, done: int | None, spent: tuple[int, ...]) -> None:
        banks = list(self.banks)
        for seat in seats:
            increment = round(self._time_of(seat).increment * 1000) if seat == done else 0
            used = ms + (spent[seat] if seat < len(spent) else 0)
            banks[seat] = max(0, banks[seat] - used) + increment
        self.banks = tuple(banks)

    def _teams(self) -> list[Hashable]:
        """A seat that has no team is one by itself."""
        teams = [guard.run(_team, self.game, seat) for seat in range(self.seat_count)]
        return [(True, seat) if team is None else (False, team) for seat, team in enumerate(teams)]

    def _last_standing(self, playing: tuple[int, ...], cause: Reason | None) -> Ending | None:
        if not playing:
            return Ending(Reason.ABANDONED if cause else Reason.LOSS, "loss")
        seats, teams = self.game.seats, self._teams()
        if cause and isinstance(seats, range) and 1 in seats:  # the game can be played alone
            return None
        if len(set(teams)) == 1:  # they all play together, and have nobody to outlast
            return Ending(cause, "loss") if cause and len(playing) == 1 else None
        if len({teams[seat] for seat in playing}) == 1:
            return Ending(cause or Reason.WIN, "win", playing)
        return None

    def _end(self, ending: Ending) -> None:
        self.on_turn, self.timers, self.is_turn_secret = (), (), False
        if ending.reason is Reason.ABANDONED:
            self.outcome = Outcome(ending.reason)
            return
        counts_all = self.edition == 1 and ending.scores is not None
        self.outcome = decide(ending, self._teams(), () if counts_all else self.dropped)

    def _pass_turn(self, pace: str, table: Table, done: int | None) -> None:
        playing, chosen = self.playing, table.next_seats
        if chosen is None:
            due = [seat for seat in self.on_turn if seat != done and seat in playing]
            if due or not self.on_turn:  # some have yet to move, or the game waits for nobody
                self.on_turn = tuple(due)
                return
            last = self.on_turn[-1] if done is None else done
        else:
            due = [seat for seat in chosen if seat in playing]
            last = chosen[-1] if chosen else -1
        self.turns += 1
        self.turn_began, self.spent = self.now, ()
        self.is_turn_secret = False
        if chosen is not None and (due or not chosen):
            self.on_turn = tuple(due)
            self.is_turn_secret = not table.is_passed_openly and _has_secrets(self.game)
        elif pace == "together":
            self.on_turn = playing
        else:
            self.on_turn = (next((seat for seat in playing if seat > last), playing[0]),)


def _team(game: Game, seat: int) -> Hashable:
    team = game.team_of(seat)
    hash(team)  # so that a list is the game's fault
    return team


def _has_secrets(game: Game) -> bool:
    return type(game).view is not Game.view
