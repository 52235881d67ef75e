"""Tree search for a game whose rules wait, so that its positions can be copied only by a replay."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.entries import Called
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.tools.authoring.moves import answers
from gameserver.tools.authoring.stand_ins import waiting_call
from gameserver.tools.bots.moves import has_won, on_turn_only

_EXPLORATION = 0.7
_LONGEST_PLAYOUT = 200
_DISCOUNT = 0.98
_MADE_UP = 16
"""How many answers it compares, of a type whose values cannot be listed."""
_GUESSED = Called(0, None, "a search makes no calls"), Called(0, None)
"""A call fails. If the rule cannot take that, it gets None."""


@dataclass(slots=True)
class _Node:
    count: int = 0
    total: float = 0
    children: dict[tuple[int, str], "_Node"] = field(default_factory=dict)


def search_asking(
    referee: Referee, seat: int, random: Random, playouts: int, seconds: float = math.inf
) -> Action | None:
    """None if the rules take nothing that it tries."""
    deadline, root = time.monotonic() + seconds, _Node()
    is_listed = referee.candidates(seat) is not None
    choices: list[Action] = []
    for action in _options(referee, seat, random):
        with suppress(IllegalMove):
            (trial := referee.copy()).play(seat, [action])
            if has_won(trial.position, seat) and not trial.position.used_chance:
                return action
            choices.append(action)
        is_enough = len(choices) >= _MADE_UP and not is_listed
        if choices and (is_enough or time.monotonic() > deadline):
            break
    while len(choices) > 1 and root.count < playouts and time.monotonic() < deadline:
        _Playout(referee.copy(), random, deadline).run(root, seat, choices)

    def merit(action: Action) -> tuple[int, float]:
        child = root.children.get((seat, repr(action)), _Node())
        return child.count, child.total

    return max(choices, key=merit, default=None)


def _options(referee: Referee, seat: int, random: Random) -> Iterator[Action]:
    """In a random order. The rules may refuse some."""
    if (question := referee.position.question_for(seat)) is not None:
        return answers(question, referee.view(seat), random)
    listed = on_turn_only(referee.rules, referee.candidates(seat) or [])
    return iter(random.sample(listed, len(listed)))


class _Playout:
    """Down the tree as far as a new move, and on from there at random."""

    def __init__(self, referee: Referee, random: Random, deadline: float) -> None:
        self._referee, self._random, self._deadline = referee, random, deadline
        self._is_reseeded = self._has_guessed = False
        self._length = 0

    def run(self, root: _Node, seat: int, choices: list[Action]) -> None:
        path: list[tuple[int, _Node]] = []
        try:
            self._play(root, seat, choices, path)
        except RuleError:
            if not self._has_guessed:  # or else the rules are not to blame
                raise
        root.count += 1
        for mover, node in path:
            node.count += 1
            node.total += self._reward(mover)

    def _play(
        self, root: _Node, seat: int, choices: list[Action], path: list[tuple[int, _Node]]
    ) -> None:
        node: _Node | None = root
        options = iter(choices)
        while self._length < _LONGEST_PLAYOUT:
            self._reseed()
            if node is not None:
                options = _by_promise(node, seat, options)
            if (action := next((it for it in options if self._takes(seat, it)), None)) is None:
                return
            self._length += 1
            if node is not None:
                child = node.children.setdefault((seat, repr(action)), _Node())
                path.append((seat, child))
                node = child if child.count else None
            self._pass_calls()
            position = self._referee.position
            can_judge = (
                node is None and position.wait is None and hasattr(position.game, "estimate")
            )
            if can_judge or not position.on_turn or time.monotonic() > self._deadline:
                return
            seat = position.on_turn[0]
            options = _options(self._referee, seat, self._random)
            if self._referee.position.wait is not None and self._referee.candidates(seat) is None:
                options = islice(options, _MADE_UP)

    def _reseed(self) -> None:
        """Chance falls anew in each playout, from where no waiting rule depends on the seed."""
        position = self._referee.position
        if not self._is_reseeded and position.wait is None:
            position.seed, self._is_reseeded = str(self._random.random()), True
            self._referee = Referee(self._referee.rules, position)

    def _takes(self, seat: int, action: Action) -> bool:
        try:
            self._referee.play(seat, [action])
        except IllegalMove:
            return False
        return True

    def _pass_calls(self) -> None:
        failure, nothing = _GUESSED
        while waiting_call(self._referee.position) is not None:
            self._has_guessed = True
            try:
                self._referee.apply(failure)
            except RuleError:
                self._referee.apply(nothing)

    def _reward(self, seat: int) -> float:
        position = self._referee.position
        if position.outcome is not None:
            value = {"win": 1, "draw": 0.5, "loss": 0}[position.outcome.results[seat]]
        elif (estimate := getattr(position.game, "estimate", None)) and position.wait is None:
            return float(guard.run(estimate, seat))
        else:
            value = 0.5 if seat in position.playing else 0
        return 0.5 + (value - 0.5) * _DISCOUNT**self._length


def _by_promise(node: _Node, seat: int, options: Iterator[Action]) -> Iterator[Action]:
    def promise(action: Action) -> float:
        if (child := node.children.get((seat, repr(action)))) is None:
            return math.inf
        bonus = _EXPLORATION * math.sqrt(math.log(node.count + 1) / child.count)
        return child.total / child.count + bonus

    return iter(sorted(options, key=promise, reverse=True))
