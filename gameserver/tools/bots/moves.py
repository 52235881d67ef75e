"""Tries moves on copies of a position, with none of the referee's bookkeeping."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gameserver.framework.rules import guard, queries, steps
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.savepoint import Savepoint
from gameserver.framework.rules.specs import ActionSpec


@dataclass(slots=True, eq=False)
class Move:
    """One for each distinct action, so that what is learnt of it holds in every position."""

    action: Action
    spec: ActionSpec
    arguments: dict[str, Any] | None
    """None if they must be bound each time, since a rule could change them."""
    point: tuple[int, int] | None
    """Its arguments x and y, which by convention name a cell of the game's grid."""


class Moves:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._known: dict[Hashable, Move] = {}

    def open_to(self, position: Position, seat: int) -> list[Move]:
        """The legal moves. If the game does not list them, some may yet be refused."""
        rules = self._rules
        listed = guard.run(queries.listed_actions, position, seat) if rules.lists_actions else None
        if listed is None:
            return self._candidates.copy()
        return [self.of(action) for action in on_turn_only(rules, listed)]

    @cached_property
    def _candidates(self) -> list[Move]:
        actions = [action for action, _, _ in self._rules.tries]
        return [self.of(action) for action in on_turn_only(self._rules, actions)]

    def nearby(self, position: Position, moves: list[Move], reach: int) -> list[Move]:
        """On a grid, the points that are near a piece, or with no pieces near the middle."""
        grid = getattr(position.game, self._rules.grid or "", None)
        if not isinstance(grid, Grid):
            return moves
        width, steps = grid.width, range(-reach, reach + 1)
        taken = [(i % width, i // width) for i, cell in enumerate(grid.cells) if cell is not None]
        centres = taken or [(width // 2, grid.height // 2)]
        near = {(x + dx, y + dy) for x, y in centres for dx in steps for dy in steps}
        return [each for each in moves if each.point is None or each.point in near] or moves

    def attempt(self, position: Position, seat: int, move: Move) -> tuple[Position, bool]:
        """The position after a move that is open or `checks_first`, and whether it was taken."""
        if self._rules.lists_actions or move.spec.checks_first:
            return position, _play(position, seat, move)
        savepoint = Savepoint(position)
        if _play(tried := savepoint.to_try(), seat, move):
            return tried, True
        savepoint.roll_back()
        return position, False

    def of(self, action: Action) -> Move:
        key: Hashable = (action.name, *action.args.items())
        try:
            move = self._known.get(key)
        except TypeError:
            move = self._known.get(key := repr(action))
        if move is None:
            spec = self._rules.actions[action.name]
            arguments = spec.reusable_arguments(action)
            x, y = action.args.get("x"), action.args.get("y")
            point = (x, y) if isinstance(x, int) and isinstance(y, int) else None
            move = self._known[key] = Move(action, spec, arguments, point)
        return move


def on_turn_only(rules: Rules, actions: list[Action]) -> list[Action]:
    """Actions out of turn, such as offers of a draw, count only if there are no others."""
    off_turn = rules.off_turn_actions
    return (off_turn and [each for each in actions if each.name not in off_turn]) or actions


def _play(position: Position, seat: int, move: Move) -> bool:
    """False if it is refused. The position is then spoilt, unless the action `checks_first`."""
    try:
        arguments = move.arguments or move.spec.bind(move.action.args)[0]
        steps.act(position, seat, move.spec, arguments, False, 0)
    except IllegalMove:
        return False
    return True


def after(checkpoint: Checkpoint, seat: int, move: Move) -> Position | None:
    position = checkpoint.restore()
    return position if _play(position, seat, move) else None


def has_won(position: Position, seat: int) -> bool:
    return position.outcome is not None and position.outcome.results[seat] == "win"
