"""A bot's own copy of its match, played by the game's rules, in the numbers that `xmlbot` uses."""

from collections.abc import Sequence
from typing import Any, Self

from gameserver.codecs.xmlbot.notation import Notation
from gameserver.framework.rules.referee import Referee

Step = tuple[int, ...]


class Board:
    """A step is one action's arguments: `(direction,)` in paper soccer, `(x, y)` in Gomoku."""

    def __init__(self, referee: Referee, seat: int) -> None:
        self.referee = referee
        self.seat = seat
        self.taken: list[int] = []
        """The values of every step taken on this board, which make up the move."""
        self._notation = Notation(referee.rules)

    @property
    def game(self) -> Any:
        """The state, as the game's class defines it."""
        return self.referee.game

    @property
    def is_my_turn(self) -> bool:
        return self.seat in self.referee.position.on_turn

    @property
    def is_over(self) -> bool:
        return self.referee.position.outcome is not None

    @property
    def winner(self) -> int | None:
        outcome = self.referee.position.outcome
        return outcome.winner if outcome else None

    def legal_steps(self) -> list[Step]:
        """For whoever is on turn."""
        actions = self.referee.legal_actions(self._mover)
        if actions is None:
            raise ValueError(f"{self.referee.rules.name} does not list its legal actions")
        return [self._notation.values([action]) for action in actions]

    def take(self, values: Sequence[int]) -> None:
        """Take one step or several for whoever is on turn, or raise `IllegalMove`."""
        self.referee.play(self._mover, self._notation.actions(tuple(values)))
        self.taken += values

    def copy(self) -> Self:
        return type(self)(self.referee.copy(), self.seat)

    def after(self, step: Step) -> Self:
        """A copy on which the step has been taken."""
        twin = self.copy()
        twin.take(step)
        return twin

    @property
    def _mover(self) -> int:
        return min(self.referee.position.on_turn, default=self.seat)
