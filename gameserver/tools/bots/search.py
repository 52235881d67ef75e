"""Chooses a move in any game without secrets: by proof where it can, and else by playouts."""

import math
import time
from contextlib import suppress
from random import Random

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.referee import Referee
from gameserver.tools.bots.moves import Move, Moves, on_turn_only
from gameserver.tools.bots.tactics import OutOfTime, Tactics
from gameserver.tools.bots.tree import Tree

_DEEP_PLAYOUTS = 200
"""With this many, it also looks for wins and losses that are two turns away."""
_PROMISING = 8
_CANDIDATES = 16
_SHARE_FOR_PLAYOUTS = 0.6


def search(
    referee: Referee,
    seat: int,
    random: Random,
    playouts: int,
    seconds: float = math.inf,
    limit: float = math.inf,
) -> Action:
    """With no `seconds`, the choice depends on `random` and `playouts` alone.

    It takes up to `limit` seconds rather than miss a win or a loss that is one turn away.
    """
    began, seconds = time.monotonic(), min(seconds, limit)
    if not (legal := referee.legal_actions(seat)):
        raise ValueError("the seat has no legal action")
    legal = on_turn_only(referee.rules, legal)
    if len(legal) == 1:
        return legal[0]
    position, moves = referee.checkpoint().restore(), Moves(referee.rules)
    position.used_chance = False
    choices = [moves.of(action) for action in legal]
    tactics = Tactics(moves, began + limit)
    with suppress(OutOfTime):
        if (win := tactics.winning_move(position, seat, 1)) is not None:
            return win.action

    tree = Tree(moves, position, seat, choices, random)
    tree.grow(playouts, began + seconds * _SHARE_FOR_PLAYOUTS)

    best, *_ = ranked = tree.ranked()
    with suppress(OutOfTime):
        safe = (move for move in ranked if tactics.is_safe(position, seat, move, 1))
        best = next(safe, best)
        if playouts >= _DEEP_PLAYOUTS:
            tactics.deadline = began + seconds
            tactics.promising = {
                each: tree.promising(each, _PROMISING) for each in position.playing
            }
            best = _look_deeper(tactics, position, seat, ranked[ranked.index(best) :]) or best
    return best.action


def _look_deeper(
    tactics: Tactics, position: Position, seat: int, ranked: list[Move]
) -> Move | None:
    if (win := tactics.winning_move(position, seat, 2)) is not None:
        return win
    # Where a rival would win is the likeliest place to stop it.
    blocks = [move for each in tactics.promising.values() for move in each if move in ranked]
    tries = dict.fromkeys([*ranked[:3], *blocks, *ranked[:_CANDIDATES]])
    return next((move for move in tries if tactics.is_safe(position, seat, move, 2)), None)
