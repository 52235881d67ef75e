"""A bot for @GAME@. Run it as `python3 bot.py HOST PORT`."""

import random

from gameserver.contests.entrant import Board, main


def choose(board: Board) -> None:
    """Called on each of our turns. Take steps on the board until the turn is over.

    `board.game` is the game's state, and `board.copy()` gives a board to try things on.
    """
    while board.is_my_turn:
        steps = board.legal_steps()
        winning = [step for step in steps if board.after(step).winner == board.seat]
        board.take(random.choice(winning or steps))


if __name__ == "__main__":
    main("@NAME@", "@GAME@", choose)
