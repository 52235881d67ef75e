"""How the built-in bot does against simple opponents: `python -m benchmarks.strength --help`."""

import time
from collections import defaultdict
from collections.abc import Callable
from random import Random
from typing import Any

import click

from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.tools.bots.thinking import LEVELS, Thinker

Player = Callable[[Referee, int, Random], Action]

_WORTH = {(4, 2): 5000, (4, 1): 500, (3, 2): 400, (3, 1): 40, (2, 2): 30, (2, 1): 4, (1, 2): 2}
"""Of a run of stones, by its length and its open ends."""


def at_random(referee: Referee, seat: int, random: Random) -> Action:
    return random.choice(referee.legal_actions(seat) or ())


def fill_rows(referee: Referee, seat: int, _: Random) -> Action:
    return (referee.legal_actions(seat) or [])[0]


def by_patterns(referee: Referee, seat: int, random: Random) -> Action:
    """At Gomoku, the point that makes its own best runs and spoils the best of the opponent's."""
    game: Any = referee.game
    board = game.board

    def worth(x: int, y: int, owner: int) -> int:
        total = 0
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            length, ends = 1, 0
            for sign in 1, -1:
                point = x + sign * dx, y + sign * dy
                while point in board and board[point] == owner:
                    length, point = length + 1, (point[0] + sign * dx, point[1] + sign * dy)
                ends += point in board and board[point] is None
            total += 100_000 if length >= 5 else _WORTH.get((length, ends), 0)
        return total

    def merit(point: tuple[int, int]) -> float:
        return 1.2 * worth(*point, seat) + worth(*point, 1 - seat) + random.random()

    x, y = max(board.free_points(), key=merit)
    return Action("place", {"x": x, "y": y})


OPPONENTS: dict[str, Player] = {"random": at_random, "rows": fill_rows, "patterns": by_patterns}


def result(rules: Rules, bot: Player, opponent: Player, seed: int) -> str:
    """The bot's, which begins if the seed is even."""
    referee, random = Referee.start(rules, rules.default_options, "", 2), Random(seed)
    while (outcome := referee.position.outcome) is None:
        seat = referee.position.on_turn[0]
        referee.play(seat, [(bot if seat == seed % 2 else opponent)(referee, seat, random)])
    return outcome.results[seed % 2]


@click.command(context_settings={"show_default": True})
@click.argument("game")
@click.argument("opponent", type=click.Choice(list(OPPONENTS)))
@click.option("--games", default=20)
@click.option("--seed", default=0, help="That of the first game.")
@click.option("--level", type=click.Choice(list(LEVELS)), default="normal")
@click.option("--seconds", default=1.0, help="The time that it is allowed for a turn.")
def main(game: str, opponent: str, games: int, seed: int, level: str, seconds: float) -> None:
    """Play the built-in bot at GAME, on each side in turn."""
    thinker = Thinker(LEVELS[level], Random(seed))
    used: defaultdict[object, float] = defaultdict(float)

    def bot(referee: Referee, seat: int, _: Random) -> Action:
        turn, began = (referee, referee.position.turns), time.monotonic()
        action = thinker.choose(referee, seat, seconds - used[turn])
        used[turn] += time.monotonic() - began
        return action

    rules = Plugins.load().games[game]
    results = [result(rules, bot, OPPONENTS[opponent], each) for each in range(seed, seed + games)]
    click.echo(", ".join(f"{results.count(kind)} {kind}" for kind in ("win", "draw", "loss")))
    click.echo(f"The longest turn took {max(used.values()):.2f} s.")


if __name__ == "__main__":
    main()
