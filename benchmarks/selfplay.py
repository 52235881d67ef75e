"""The referee's speed with no server: random play as a PettingZoo environment, and playouts."""

import math
import time
from collections.abc import Callable
from random import Random
from typing import Any

from benchmarks.bench import Bench, Figures
from examples.connect4 import ConnectFour
from gameserver import Action, Game
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.pettingzoo import env
from gameserver.tools.bots.moves import Moves
from gameserver.tools.bots.tree import Tree

_PLAYOUTS = 200


class ListedConnectFour(ConnectFour):
    def legal_actions(self, seat: int) -> list[Action]:
        return [Action("drop", {"x": x}) for x in range(7) if self.board[x, 0] is None]


def ours(game: type[Game], bench: Bench) -> Figures:
    return _random_play(env(game), bench)


def pettingzoo(bench: Bench, *, wrapped: bool) -> Figures:
    from pettingzoo.classic import connect_four_v3  # it loads pygame, which nothing else needs

    return _random_play(connect_four_v3.env() if wrapped else connect_four_v3.raw_env(), bench)


def playouts(bench: Bench) -> Figures:
    """The built-in bot's tree search, from the empty board."""
    rules, random = Rules(ConnectFour), Random(0)
    referee, moves = Referee.start(rules, rules.default_options, "", 2), Moves(rules)
    choices = [moves.of(action) for action in referee.legal_actions(0) or ()]

    def search() -> int:
        Tree(moves, referee.position, 0, choices, random).grow(_PLAYOUTS, math.inf)
        return _PLAYOUTS

    return _rate(search, bench)


def _random_play(environment: Any, bench: Bench) -> Figures:
    random = Random(0)

    def play_game() -> int:
        """Gives the number of moves. The steps that only remove an agent are not counted."""
        moves = 0
        environment.reset()
        for _ in environment.agent_iter():
            observation, _, terminated, truncated, _ = environment.last()
            if terminated or truncated:
                environment.step(None)
            else:
                environment.step(random.choice(observation["action_mask"].nonzero()[0].tolist()))
                moves += 1
        return moves

    return _rate(play_game, bench)


def _rate(work: Callable[[], int], bench: Bench) -> Figures:
    def repeat(seconds: float) -> float:
        began, count = time.process_time(), 0
        while (spent := time.process_time() - began) < seconds:
            count += work()
        return count / spent

    repeat(bench.warm_up / 3)
    return {"rate_hz": repeat(bench.seconds / 2)}
