"""`gameserver searcher`: the built-in bot, to enter in tournaments."""

import sys
import time
from dataclasses import replace
from random import Random

import click

from gameserver.codecs.xmlbot.notation import Notation
from gameserver.contests.entrant import Board, enter, known_games
from gameserver.tools.bots.piped import answers
from gameserver.tools.bots.thinking import LEVELS, Thinker


@click.command(context_settings={"show_default": True})
@click.argument("host", default="127.0.0.1")
@click.argument("port", type=click.IntRange(1, 65535), default=8402)
@click.option("--stdio", is_flag=True, help="Play on standard input and output.")
@click.option("--level", type=click.Choice(list(LEVELS)), default="normal")
@click.option("--playouts", type=click.IntRange(1), help="The most for a step, not the level's.")
@click.option("--seed", type=int)
@click.option("--game", envvar="GAMESERVER_GAME", default="paper_soccer", help="For xmlbot.")
@click.option("--name", default="Searcher", help="For xmlbot.")
@click.option(
    "--move-time",
    type=click.FloatRange(0, min_open=True),
    envvar="GAMESERVER_MOVE_TIME",
    default=2.0,
    metavar="SECONDS",
    help="For xmlbot, which tells it of no clock.",
)
def searcher(
    host: str,
    port: int,
    stdio: bool,
    level: str,
    playouts: int | None,
    seed: int | None,
    game: str,
    name: str,
    move_time: float,
) -> None:
    """Play as the built-in bot: any game with --stdio, or else one match over xmlbot.

    A tournament sets the game and the time.
    """
    random, effort = Random(seed), LEVELS[level]
    thinker = Thinker(replace(effort, playouts=playouts or effort.playouts), random)

    def choose(board: Board) -> None:
        deadline = time.monotonic() + move_time
        notation = Notation(board.referee.rules)
        while board.is_my_turn:
            action = thinker.choose(board.referee, board.seat, deadline - time.monotonic())
            board.take(notation.values([action]))

    if stdio:
        for line in answers(sys.stdin, known_games(), thinker, random):
            click.echo(line)
    else:
        enter((host, port), name, game, choose)
