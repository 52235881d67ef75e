"""Monte Carlo tree search, for games without secrets."""

import math
import time
from dataclasses import dataclass, field
from random import Random

from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.referee import Referee

_EXPLORATION = 1.0
_LONGEST_PLAYOUT = 2000


@dataclass(slots=True)
class _Node:
    """An action in the tree, and how its seat has fared after it."""

    seat: int
    action: Action
    visits: int = 0
    reward: float = 0
    children: dict[str, "_Node"] = field(default_factory=dict)


def search(
    referee: Referee, seat: int, random: Random, playouts: int, seconds: float = math.inf
) -> Action:
    """The best action that this many playouts find, or as many as fit in the time."""
    deadline = time.monotonic() + seconds
    choices = referee.legal_actions(seat)
    if not choices:
        raise ValueError("the seat has no legal action")
    roots: dict[str, _Node] = {}
    for _ in range(playouts if len(choices) > 1 else 0):
        trial = referee.copy()
        trial.position.seed = str(random.random())  # chance falls anew each time
        path = _descend(trial, roots, seat, random)
        _play_out(trial, random, deadline)
        for node in path:
            node.visits += 1
            node.reward += _reward(trial, node.seat)
        if time.monotonic() > deadline:
            break
    best = max(roots.values(), key=lambda node: (node.visits, node.reward), default=None)
    return best.action if best else choices[0]


def _descend(trial: Referee, children: dict[str, _Node], seat: int, random: Random) -> list[_Node]:
    """Follow the most promising actions down the tree, and add one that is untried."""
    path: list[_Node] = []
    while actions := trial.legal_actions(seat):
        # Keyed by action rather than by state, since chance may lead anywhere.
        keys = {f"{seat} {action}": action for action in actions}
        if untried := [key for key in keys if key not in children]:
            key = random.choice(untried)
            node = children[key] = _Node(seat, keys[key])
        else:
            node = _most_promising([children[key] for key in keys])
        trial.play(seat, [node.action])
        path.append(node)
        if untried or not trial.position.on_turn:
            break
        children, seat = node.children, trial.position.on_turn[0]
    return path


def _most_promising(nodes: list[_Node]) -> _Node:
    log_total = math.log(sum(node.visits for node in nodes))
    return max(
        nodes, key=lambda n: n.reward / n.visits + _EXPLORATION * math.sqrt(log_total / n.visits)
    )


def _play_out(trial: Referee, random: Random, deadline: float) -> None:
    for _ in range(_LONGEST_PLAYOUT):
        if not trial.position.on_turn or time.monotonic() > deadline:
            return
        if not _play_at_random(trial, trial.position.on_turn[0], random):
            return


def _play_at_random(trial: Referee, seat: int, random: Random) -> bool:
    # Trying candidates until one is taken is much cheaper than first finding all that would be.
    candidates = list(trial.candidates(seat) or ())
    while candidates:
        try:
            trial.play(seat, [candidates.pop(random.randrange(len(candidates)))])
        except IllegalMove:
            continue
        return True
    return False


def _reward(trial: Referee, seat: int) -> float:
    outcome = trial.position.outcome
    if outcome is None or outcome.winner is None:
        return 1 / trial.position.seat_count if seat in trial.position.playing else 0
    return float(outcome.winner == seat)
