from typing import Annotated

from pydantic import Field

from gameserver import Game, Grid, IllegalMove, Turn, action


class ConnectFour(Game):
    """Drop discs into columns. Four in a line wins."""

    name = "connect4"
    seats = ("red", "yellow")

    board: Grid = Grid.empty(width=7, height=6)

    @action
    def drop(self, turn: Turn, x: Annotated[int, Field(ge=0, le=6)]) -> None:
        free = [y for y in range(6) if self.board[x, y] is None]
        if not free:
            raise IllegalMove("That column is full.")
        y = max(free)
        self.board[x, y] = turn.seat
        if self.board.longest_line(x, y) >= 4:
            turn.win()
        elif self.board.is_full():
            turn.draw()
