"""Proves wins that are a few turns away, which random playouts see only by luck."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.position import Position
from gameserver.tools.bots.moves import Move, Moves, after, has_won

_LONG_TURN = 400
"""How many further steps are tried in one proof, where a turn can have several."""


class OutOfTime(Exception):
    pass


class Tactics:
    """The positions that it is given must not have `used_chance`: no proof may rest on luck."""

    def __init__(self, moves: Moves, deadline: float) -> None:
        self.deadline = deadline
        self.promising: Mapping[int, Sequence[Move]] = {}
        """For each seat, the only moves with which it is thought to prepare a win."""
        self._moves = moves
        self._killers: defaultdict[tuple[int, int], dict[Move, None]] = defaultdict(dict)
        self._steps_left = 0

    def winning_move(self, position: Position, seat: int, turns: int) -> Move | None:
        """One with which the seat wins within so many of its turns, whatever the others do."""
        self._steps_left = _LONG_TURN
        return self._attack(position, seat, turns)

    def is_safe(self, position: Position, seat: int, move: Move, turns: int) -> bool:
        """Whether the seat can go on from this move so that no rival wins in so many turns."""
        self._steps_left = _LONG_TURN
        reached = after(Checkpoint(position), seat, move)
        if reached is None or reached.outcome is not None:
            return reached is not None and _is_no_loss(reached, seat)
        team = position.game.team_of(seat)
        return not any(
            self._wins(reached, rival, turns, seat)
            for rival in reached.playing
            if rival != seat and (team is None or reached.game.team_of(rival) != team)
        )

    def _wins(self, position: Position, seat: int, turns: int, defender: int | None) -> bool:
        if position.used_chance or not position.on_turn:
            return not position.used_chance and has_won(position, seat)
        if seat in position.on_turn:
            return self._attack(position, seat, turns) is not None
        mover, is_proven = position.on_turn[0], False
        if defender not in (None, mover):
            return False  # it is for those who move sooner to stop this rival
        for move, reached in self._tries(position, mover, -turns):
            self._steps_left -= mover in reached.on_turn
            if self._steps_left < 0 or not self._wins(reached, seat, turns, defender):
                self._remember(mover, -turns, move)
                return False
            is_proven = True
        return is_proven

    def _attack(self, position: Position, seat: int, turns: int) -> Move | None:
        """Go through the ways to play this turn: the shortest first, and then a few long ones."""
        paths: deque[tuple[Move | None, Position]] = deque([(None, position)])
        threats: list[tuple[Move, Position]] = []
        while paths:
            first, here = paths.popleft() if self._steps_left > _LONG_TURN / 2 else paths.pop()
            self._steps_left -= first is not None
            for move, reached in self._tries(here, seat, 1):
                if reached.used_chance:
                    continue
                if has_won(reached, seat):
                    return self._remember(seat, 1, first or move)
                if reached.on_turn == (seat,):
                    paths.append((first or move, reached))
                elif turns > 1 and first is None and move in self.promising.get(seat, ()):
                    threats.append((move, reached))
            if self._steps_left <= 0:
                break
        threats.sort(key=lambda each: each[0] not in self._killers[seat, turns])
        wins = (move for move, reached in threats if self._wins(reached, seat, turns - 1, None))
        return next((self._remember(seat, turns, move) for move in wins), None)

    def _tries(self, position: Position, seat: int, kind: int) -> Iterator[tuple[Move, Position]]:
        """Each legal move, with where it leads. Those that settled a like question come first."""
        checkpoint, killers = Checkpoint(position), list(reversed(self._killers[seat, kind]))
        for move in killers:
            if (reached := self._try(checkpoint, seat, move)) is not None:
                yield move, reached
        for move in self._moves.open_to(position, seat):
            if move not in killers and (reached := self._try(checkpoint, seat, move)) is not None:
                yield move, reached

    def _try(self, checkpoint: Checkpoint, seat: int, move: Move) -> Position | None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        return after(checkpoint, seat, move)

    def _remember(self, seat: int, kind: int, move: Move) -> Move:
        killers = self._killers[seat, kind]
        killers.pop(move, None)
        killers[move] = None
        return move


def _is_no_loss(position: Position, seat: int) -> bool:
    assert position.outcome is not None
    return position.used_chance or position.outcome.results[seat] != "loss"
