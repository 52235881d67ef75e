"""A game for the trials of long matches: it never ends, and allows undo and latecomers."""

from gameserver import Game, Grid, Turn, action

SIZE = 15


class Endless(Game):
    """Put a stone on a cell, or take away the one that is there."""

    name = "endless"
    seats = range(2, 9)

    board: Grid = Grid.empty(SIZE, SIZE)

    @action
    def flip(self, turn: Turn, x: int, y: int) -> None:
        self.board[x, y] = turn.seat if self.board[x, y] is None else None

    def on_join(self, turn: Turn) -> None:
        pass
