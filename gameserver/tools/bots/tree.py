"""Monte Carlo tree search, which also credits a move for every playout that it appears in.

That is RAVE (Gelly and Silver, 2007). It lets a few hundred playouts judge a few hundred moves.
"""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random

from gameserver.framework.rules import guard
from gameserver.framework.rules.checkpoint import Checkpoint
from gameserver.framework.rules.position import Position
from gameserver.tools.bots.moves import Move, Moves

_EXPLORATION = 0.5
_LONGEST_PLAYOUT = 400
_DISCOUNT = 0.98
"""For each move of a playout. The further off a result is, the more of it is luck."""
_WIDE = 30
"""From this many moves on, it keeps near the pieces, and its playouts often try a favourite."""
_REACH = 1
_FAVOURITES = 12
_MISSES = 12

Line = list[tuple[int, Move]]


@dataclass(slots=True)
class _Score:
    count: int = 0
    total: float = 0

    @property
    def mean(self) -> float:
        return (self.total + 0.5) / (self.count + 1)


@dataclass(slots=True)
class _Node:
    """A move in the tree. Children go by move and not by state, since chance may lead anywhere."""

    own: _Score = field(default_factory=_Score)
    children: dict[tuple[int, Move], "_Node"] = field(default_factory=dict)
    later: defaultdict[tuple[int, Move], _Score] = field(
        default_factory=lambda: defaultdict(_Score)
    )
    """How each move has fared, when it was played at any time after this one."""


class Tree:
    def __init__(
        self, moves: Moves, position: Position, seat: int, choices: list[Move], random: Random
    ) -> None:
        self._moves, self._seat, self._random = moves, seat, random
        self._is_wide = len(choices) >= _WIDE
        near = moves.nearby(position, choices, _REACH) if self._is_wide else choices
        self._choices = random.sample(near, len(near))
        self._others = [move for move in choices if move not in near]
        self._start = Checkpoint(position)
        self._root = _Node()
        self._deadline = math.inf
        self._favourites: list[Move] = []
        self._estimate = getattr(type(position.game), "estimate", None)

    def ranked(self) -> list[Move]:
        """The choices, best first."""

        def merit(move: Move) -> tuple[int, float]:
            child = self._root.children.get((self._seat, move))
            return child.own.count if child else 0, self._root.later[self._seat, move].mean

        return sorted(self._choices, key=merit, reverse=True) + self._others

    def promising(self, seat: int, count: int) -> list[Move]:
        """The moves that have served a seat best, whenever it played them."""
        scores = {move: it.mean for (who, move), it in self._root.later.items() if who == seat}
        return sorted(scores, key=scores.__getitem__, reverse=True)[:count]

    def grow(self, playouts: int, deadline: float) -> None:
        self._deadline = deadline
        while self._root.own.count < playouts and time.monotonic() < deadline:
            self._run_playout()

    def _run_playout(self) -> None:
        position = self._start.restore()
        position.seed = str(self._random.random())  # chance falls anew each time
        if self._root.own.count % 16 == 15 and self._is_wide:
            best = (move for seat in position.playing for move in self.promising(seat, _FAVOURITES))
            self._favourites = [move for move in best if move.spec.checks_first]
        line: Line = []
        position, path = self._descend(position, line)
        if self._estimate is None:
            position = self._play_out(position, line)
        rewards = [self._reward(position, seat, len(line)) for seat in range(position.seat_count)]
        self._root.own.count += 1
        for depth, node in enumerate(path):
            if depth:
                node.own.count += 1
                node.own.total += rewards[line[depth - 1][0]]
            if node.children and self._estimate is None:
                for step in dict.fromkeys(line[depth:]):
                    score = node.later[step]
                    score.count += 1
                    score.total += rewards[step[0]]

    def _descend(self, position: Position, line: Line) -> tuple[Position, list[_Node]]:
        """Follow the most promising moves down the tree, as far as one that is new."""
        path, seat, choices = [self._root], self._seat, list(self._choices)
        while choices:
            node = path[-1]
            move = self._select(node, seat, choices)
            position, is_taken = self._moves.attempt(position, seat, move)
            if not is_taken:
                choices.remove(move)
                continue
            line.append((seat, move))
            path.append(node.children.setdefault((seat, move), _Node()))
            if not (path[-1].own.count and position.on_turn):
                break
            seat = position.on_turn[0]
            choices = self._open_to(position, seat)
        return position, path

    def _open_to(self, position: Position, seat: int) -> list[Move]:
        moves = self._moves.open_to(position, seat)
        return self._moves.nearby(position, moves, _REACH) if self._is_wide else moves

    def _select(self, node: _Node, seat: int, choices: list[Move]) -> Move:
        is_wide = self._is_wide and self._estimate is None
        bonus = _EXPLORATION * math.sqrt(math.log(node.own.count + 1)) * (0.05 if is_wide else 1)
        later = node.later if node.own.count >= len(choices) else self._root.later
        trust = len(choices)  # the visits after which a move's own record counts as much

        def promise(move: Move) -> float:
            guess = later[seat, move].mean
            if (child := node.children.get((seat, move))) is None:
                return guess + bonus if is_wide else 2 + guess
            own = child.own
            value = (own.total + trust * guess * is_wide) / (own.count + trust * is_wide)
            return value + bonus / math.sqrt(own.count + 1)

        return max(choices, key=promise)

    def _play_out(self, position: Position, line: Line) -> Position:
        """Play at random. Listing is slow on a wide board, so an old list serves while it can."""
        random, pool, misses = self._random, list[Move](), 0
        is_wide = False
        while position.on_turn and len(line) < _LONGEST_PLAYOUT:
            seat = position.on_turn[0]
            if not pool or (is_wide and misses >= _MISSES):
                if time.monotonic() > self._deadline:
                    break
                if (misses and not is_wide) or not (pool := self._open_to(position, seat)):
                    break
                is_wide = self._is_wide and all(each.spec.checks_first for each in pool)
                is_wide, misses = is_wide and misses < _MISSES, 0
            if is_wide and self._favourites and not misses and random.random() < 0.6:
                move = random.choice(self._favourites)
            else:
                index = random.randrange(len(pool))
                pool[index], pool[-1] = pool[-1], pool[index]
                move = pool.pop()
            position, is_taken = self._moves.attempt(position, seat, move)
            misses = 0 if is_taken else misses + 1
            if is_taken:
                line.append((seat, move))
                pool = pool if is_wide else []
        return position

    def _reward(self, position: Position, seat: int, length: int) -> float:
        if position.outcome is not None:
            value = {"win": 1, "draw": 0.5, "loss": 0}[position.outcome.results[seat]]
        elif self._estimate is not None:
            return float(guard.run(self._estimate, position.game, seat))
        else:
            value = 0.5 if seat in position.playing else 0
        return 0.5 + (value - 0.5) * _DISCOUNT**length
