"""Gomoku, freestyle by default."""

from collections.abc import Iterator

from pydantic import Field

from gameserver import (
    Action,
    BookOpening,
    Drawing,
    Game,
    Grid,
    IllegalMove,
    Options,
    Table,
    Turn,
    action,
)
from gameserver.games.drawings.gomoku import draw_board
from gameserver.games.gomoku_books import read_gomocup_book


class GomokuOptions(Options):
    open_to_players = ("size", "exactly_five")

    size: int = Field(default=15, ge=5, le=100, title="Board size")
    exactly_five: bool = Field(default=False, title="Six or more in a line do not win")


class Gomoku(Game):
    """Place stones in turn. Five in a line wins, and a full board is a draw."""

    name = "gomoku"
    seats = ("black", "white")
    how_to_play = """
        Click a free point to place a stone. Five in a row, a column or a diagonal wins.
    """

    options: GomokuOptions = GomokuOptions()
    board: Grid = Grid.empty(width=0, height=0)
    last: tuple[int, int] | None = None

    def setup(self, table: Table) -> None:
        self.board = Grid.empty(self.options.size, self.options.size)

    @action(checks_first=True)
    def place(self, turn: Turn, x: int, y: int) -> None:
        """Put a stone in column x of row y, counted from 0 at the top left."""
        board = self.board
        if (x, y) not in board:
            raise IllegalMove(f"That is off the board: x and y run from 0 to {board.width - 1}.")
        if board[x, y] is not None:
            raise IllegalMove(f"There is a stone at ({x}, {y}) already.")
        board[x, y] = turn.seat
        self.last = x, y
        if board.longest_line(x, y) >= 5 and self._winning_lines(x, y):
            turn.win()
        elif board.is_full():
            turn.draw()

    def legal_actions(self, seat: int) -> Iterator[Action]:
        return (Action("place", {"x": x, "y": y}) for x, y in self.board.free_points())

    @classmethod
    def read_book(cls, text: str, options: GomokuOptions) -> Iterator[BookOpening] | None:
        return read_gomocup_book(text, options.size)

    def drawing(self, seat: int | None) -> Drawing:
        won = self._winning_lines(*self.last) if self.last else []
        return draw_board(
            self.board, self.last, won, () if seat is None else self.legal_actions(seat)
        )

    def _winning_lines(self, x: int, y: int) -> list[list[tuple[int, int]]]:
        longest = 5 if self.options.exactly_five else self.options.size
        return [line for line in self.board.lines(x, y) if 5 <= len(line) <= longest]
