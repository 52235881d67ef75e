"""`gameserver searcher`: the tree-search bot as an `xmlbot` player, to enter in tournaments."""

import time
from random import Random

import click

from gameserver.codecs.xmlbot.notation import Notation
from gameserver.contests.entrant import Board, enter
from gameserver.tools.bots.search import search

# A turn can have many steps, so each gets only a share of the time that is left.
_SHARE_PER_STEP = 0.6


@click.command(context_settings={"show_default": True})
@click.argument("host", default="127.0.0.1")
@click.argument("port", type=click.IntRange(1, 65535), default=8402)
@click.option("--game", envvar="GAMESERVER_GAME", default="paper_soccer")
@click.option("--name", default="Searcher")
@click.option("--playouts", type=click.IntRange(1), default=2000, help="The most for one step.")
@click.option(
    "--move-time",
    type=click.FloatRange(0, min_open=True),
    envvar="GAMESERVER_MOVE_TIME",
    default=2.0,
    metavar="SECONDS",
    help="It thinks for under half of this.",
)
@click.option("--seed", type=int)
def searcher(
    host: str, port: int, game: str, name: str, playouts: int, move_time: float, seed: int | None
) -> None:
    """Play one match over xmlbot, by tree search. A tournament sets the game and the time."""
    random = Random(seed)

    def choose(board: Board) -> None:
        deadline = time.monotonic() + move_time / 2
        notation = Notation(board.referee.rules)
        while board.is_my_turn:
            seconds = (deadline - time.monotonic()) * _SHARE_PER_STEP
            action = search(board.referee, board.seat, random, playouts, seconds)
            board.take(notation.values([action]))

    enter((host, port), name, game, choose)
