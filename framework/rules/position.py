"""A game's state with its order of play and its clocks, and what follows from a rule."""

from collections.abc import Hashable
from typing import Final, Self

from gameserver.framework.rules import guard
from gameserver.framework.rules.entries import Emitted, Opening, Timer
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.ranking import Ending, decide
from gameserver.framework.rules.requests import Question
from gameserver.framework.rules.sets import may_hold_sets, sort_sets
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.rules.turn import Table
from gameserver.framework.rules.waiting import Wait

_BANK_AFTER_TIMEOUT: Final = 1000
"""Milliseconds, so that seats which play on with empty banks do not time out in a tight loop."""


class Position:
    """Everything but `game` is replaced and never changed in place, so copies may share it.

    Times are in milliseconds of the match. It is no dataclass, which mypyc makes slowly.
    """

    game: Game
    seed: str
    seat_count: int
    time_control: TimeControl
    edition: int
    identities: list[str | None]  # shared with every copy
    holds_sets: bool = False
    has_begun: bool = False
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
    spent: tuple[int, ...] = ()  # of each seat's time for this turn, before a rule waited
    wait: Wait | None = None  # a position that has one cannot be copied

    def __init__(
        self,
        game: Game,
        seed: str,
        seat_count: int,
        time_control: TimeControl,
        edition: int,
        identities: list[str | None],
    ) -> None:
        self.game = game
        self.seed = seed
        self.seat_count = seat_count
        self.time_control = time_control
        self.edition = edition
        self.identities = identities

    @classmethod
    def new(
        cls, game: Game, seed: str, seat_count: int, time_control: TimeControl, edition: int
    ) -> Self:
        position = cls(game, seed, seat_count, time_control, edition, [])
        position.holds_sets = edition > 1 and may_hold_sets(game)
        position.sort_sets()
        return position

    def with_game(self, game: Game) -> "Position":
        twin = Position(
            game, self.seed, self.seat_count, self.time_control, self.edition, self.identities
        )
        twin.holds_sets = self.holds_sets
        twin.has_begun = self.has_begun
        twin.playing = self.playing
        twin.dropped = self.dropped
        twin.on_turn = self.on_turn
        twin.is_turn_secret = self.is_turn_secret
        twin.used_chance = self.used_chance
        twin.outcome = self.outcome
        twin.step = self.step
        twin.transient_draws = self.transient_draws
        twin.turns = self.turns
        twin.timeouts = self.timeouts
        twin.now = self.now
        twin.turn_began = self.turn_began
        twin.last_tick = self.last_tick
        twin.banks = self.banks
        twin.timers = self.timers
        twin.seat_times = self.seat_times
        twin.book_steps = self.book_steps
        twin.events = self.events
        twin.undo_seat = self.undo_seat
        twin.calls = self.calls
        twin.is_private = self.is_private
        twin.spent = self.spent
        return twin

    # What can be read

    @property
    def has_secrets(self) -> bool:
        return type(self.game).view is not Game.view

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
        return max(whole - spent / 1000, 0.0) if spent else whole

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

    # What a step does to it

    def open(self, opening: Opening) -> None:
        """Stand as after `setup`, without running it."""
        self.seat_times, self.book_steps = opening.seat_times, opening.book_steps
        self.seat_everyone()
        self.playing, self.on_turn, self.timers = opening.playing, opening.on_turn, opening.timers
        self.used_chance, self.is_turn_secret = opening.used_chance, opening.is_turn_secret
        self.events, self.is_private = opening.events, opening.is_private
        self.identities = list(opening.identities)

    def abandon(self, at: int) -> None:
        self.now, self.wait = at, None
        self.end(Ending(Reason.ABANDONED, "loss"))

    def seat_everyone(self) -> None:
        self.has_begun = True
        self.playing = tuple(range(self.seat_count))
        banks = tuple([self.full_bank(seat) for seat in self.playing])
        if any(banks) and self.game.pace != "realtime":
            self.banks = banks

    def _time_of(self, seat: int) -> TimeControl:
        return self.seat_times[seat] if seat < len(self.seat_times) else self.time_control

    def full_bank(self, seat: int) -> int:
        return round((self._time_of(seat).bank or 0) * 1000)

    def drop(self, seat: int) -> None:
        if seat not in self.dropped:
            self.dropped = (*self.dropped, seat)

    def refill_bank(self, seat: int) -> None:
        if self.banks and self.banks[seat] < _BANK_AFTER_TIMEOUT:
            self.banks = (*self.banks[:seat], _BANK_AFTER_TIMEOUT, *self.banks[seat + 1 :])

    def _spent_by(self, seat: int) -> int:
        return self.spent[seat] if seat < len(self.spent) else 0

    def take_events(self, table: Table) -> None:
        if table.events:
            self.events, table.events = (*self.events, *table.events), ()

    def sort_sets(self) -> None:
        if self.holds_sets:
            guard.run(sort_sets, self.game, {})

    def spend(self, seats: tuple[int, ...], ms: int) -> None:
        everyone = range(self.seat_count)
        self.spent = tuple([self._spent_by(s) + (ms if s in seats else 0) for s in everyone])

    # What follows from a rule

    def settle(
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
        self.take_events(table)
        self.sort_sets()
        self.used_chance = self.used_chance or table.generator is not None
        if (timers := table.timers) is not None:
            self.timers = timers
        before, self.playing = self.playing, table.playing
        ending = table.ending
        if ending is None and len(self.playing) < len(before):
            ending = self.last_standing(self.playing, cause)
        if ending is not None:
            self.end(ending)
        elif (pace := self.game.pace) == "realtime":
            self.on_turn = self.playing
        else:
            were_on_turn, was_secret, turns = self.on_turn, self.is_turn_secret, self.turns
            spent = self.spent
            self._pass_turn(pace, table, done)
            # Others would see a bank shrink, so a turn that they know nothing of is free.
            if self.banks and self.step > self.book_steps and (not was_secret or is_shown):
                is_over = self.turns != turns and not was_secret
                self.charge([s for s in were_on_turn if s == done or is_over], ms, done, spent)

    def charge(self, seats: list[int], ms: int, done: int | None, spent: tuple[int, ...]) -> None:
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

    def last_standing(self, playing: tuple[int, ...], cause: Reason | None) -> Ending | None:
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

    def end(self, ending: Ending) -> None:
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
            self.is_turn_secret = not table.is_passed_openly and self.has_secrets
        elif pace == "together":
            self.on_turn = playing
        else:
            self.on_turn = (next((seat for seat in playing if seat > last), playing[0]),)


def _team(game: Game, seat: int) -> Hashable:
    team = game.team_of(seat)
    hash(team)  # so that a list is the game's fault
    return team
