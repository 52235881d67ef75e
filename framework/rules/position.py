"""A game's state together with the order of play, and how one call of a rule moves both on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from gameserver.framework.rules import guard
from gameserver.framework.rules.entries import Opening
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.turn import Table, Turn


@dataclass(slots=True)
class Position:
    """Everything but `game` is replaced and never changed in place, so copies may share it."""

    game: Game
    seed: str
    seat_count: int
    has_begun: bool = True
    playing: tuple[int, ...] = ()
    on_turn: tuple[int, ...] = ()
    used_chance: bool = False
    outcome: Outcome | None = None
    step: int = 0  # rules run so far, transient actions aside
    turns: int = 0  # times that the turn has passed

    @classmethod
    def opened(cls, game: Game, opening: Opening) -> Self:
        return cls(
            game,
            opening.seed,
            opening.seat_count,
            playing=opening.playing,
            on_turn=opening.on_turn,
            used_chance=opening.used_chance,
        )

    def with_game(self, game: Game) -> "Position":
        return Position(
            game,
            self.seed,
            self.seat_count,
            self.has_begun,
            self.playing,
            self.on_turn,
            self.used_chance,
            self.outcome,
            self.step,
            self.turns,
        )

    def begin(self) -> None:
        self.has_begun = True
        self.playing = tuple(range(self.seat_count))
        self.on_turn = (0,) if self.game.pace == "turns" else self.playing
        table = Table(self.seat_count, self.playing, self.seed, -1)
        guard.run_refusable(self.game.setup, (table,))
        self._settle(table)
        self.step = self.turns = 0
        if self.outcome is not None:
            raise RuleError("setup ended the match before it began")

    def act(
        self, seat: int, rule: Callable[..., None], arguments: dict[str, Any], transient: bool
    ) -> bool:
        """Run an action, and say whether it ended the seat's turn."""
        turn = self._turn(seat)
        guard.run_refusable(rule, (self.game, turn), arguments)
        if transient or not self.has_begun:
            if turn.outcome or turn.next_seats or turn.is_kept or turn.playing != self.playing:
                raise RuleError(f"{rule.__name__} is transient or early, so it cannot steer play")
            return True
        is_kept = turn.is_kept and turn.next_seats is None and seat in turn.playing
        self._settle(turn, done=None if is_kept else seat)
        return not is_kept or self.outcome is not None

    def arrive(self) -> None:
        seat = self.seat_count
        self.seat_count += 1
        self.playing = (*self.playing, seat)
        turn = self._turn(seat)
        guard.run_refusable(self.game.on_join, (turn,))
        self._settle(turn)

    def depart(self, seat: int, cause: Reason) -> None:
        turn = self._turn(seat)
        turn.eliminate(seat)
        guard.run(self.game.on_leave, turn)
        self._settle(turn, cause=cause)

    def run_hook(self, hook: Callable[[Table], None], otherwise: Outcome | None = None) -> None:
        table = Table(self.seat_count, self.playing, self.seed, self.step)
        guard.run(hook, table)
        table.outcome = table.outcome or otherwise
        self._settle(table)

    def _turn(self, seat: int) -> Turn:
        turn = Turn(self.seat_count, self.playing, self.seed, self.step)
        turn.seat = seat
        return turn

    def _settle(self, table: Table, done: int | None = None, cause: Reason | None = None) -> None:
        """Carry out what a rule asked of the table. `done` is the seat whose turn it ended."""
        self.step += 1
        self.used_chance = self.used_chance or table.used_chance
        before, self.playing = self.playing, table.playing
        someone_is_out = len(self.playing) < len(before)
        self.outcome = table.outcome or (self._last_standing(cause) if someone_is_out else None)
        if self.outcome is not None:
            self.on_turn = ()
        elif (pace := self.game.pace) == "realtime":
            self.on_turn = self.playing
        else:
            self._pass_turn(pace, table.next_seats, done)

    def _last_standing(self, cause: Reason | None) -> Outcome | None:
        if not self.playing:
            return Outcome(Reason.ABANDONED if cause else Reason.LOSS)
        seats = self.game.seats
        goes_on_alone = cause and isinstance(seats, range) and 1 in seats
        if len(self.playing) == 1 and not goes_on_alone:
            return Outcome(cause or Reason.WIN, self.playing[0])
        return None

    def _pass_turn(self, pace: str, chosen: tuple[int, ...] | None, done: int | None) -> None:
        playing = self.playing
        if chosen is None:
            due = [seat for seat in self.on_turn if seat != done and seat in playing]
            if due:
                self.on_turn = tuple(due)
                return
            last = self.on_turn[-1] if done is None else done
        else:
            due = [seat for seat in chosen if seat in playing]
            last = chosen[-1]
        self.turns += 1
        if due:
            self.on_turn = tuple(due)
        elif pace == "together":
            self.on_turn = playing
        else:
            self.on_turn = (next((seat for seat in playing if seat > last), playing[0]),)
