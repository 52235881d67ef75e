"""The rules: another library's object in the state, a clock with an increment, and draw offers."""

from collections.abc import Iterator
from typing import Annotated

import chess
from pydantic import Field, field_validator

from gameserver import (
    Action,
    AsJson,
    BookOpening,
    Drawing,
    Game,
    IllegalMove,
    Options,
    Table,
    TimeControl,
    Turn,
    action,
    player_name,
)
from gameserver_chess import books
from gameserver_chess.drawing import draw

WORTH = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 0), strict=True))


class ChessOptions(Options):
    start: str = Field(default="", max_length=100, exclude_if=lambda fen: not fen)
    """A position to start from, in FEN."""

    @field_validator("start")
    @classmethod
    def _is_playable(cls, fen: str) -> str:
        return fen and books.playable(chess.Board(fen)).fen()


class Chess(Game):
    """Checkmate the other king. Each side has five minutes, plus three seconds a move."""

    name = "chess"
    seats = ("white", "black")
    time_control = TimeControl(bank=300, increment=3)
    how_to_play = """
        Choose a piece and then a square, or drag the piece there. To castle, move the king
        two squares. A threefold repetition, or fifty moves each with no capture and no pawn move,
        is a draw at once.
    """

    options: ChessOptions = ChessOptions()
    board: Annotated[chess.Board, AsJson(chess.Board.fen, chess.Board)] = chess.Board()
    moves: list[str] = []
    last_move: str = ""
    draw_offer: int | None = None
    declined_offer: int | None = None
    """The seat whose offer was declined, until its next move."""
    may_offer: list[bool] = [True, True]

    @classmethod
    def read_book(cls, text: str, options: ChessOptions) -> Iterator[BookOpening] | None:
        return books.read_book(text)

    def setup(self, table: Table) -> None:
        if self.options.start:
            self.board = chess.Board(self.options.start)
            table.pass_to(chess.COLORS.index(self.board.turn))

    @action(checks_first=True)
    def move(self, turn: Turn, uci: Annotated[str, Field(max_length=5)]) -> None:
        """Move a piece, as in e2e4. A promotion names the new piece, as in e7e8q."""
        move = next((each for each in self.board.legal_moves if each.uci() == uci), None)
        if move is None:
            raise IllegalMove("That is not a legal move. Write it as in e2e4 or e7e8q.")
        self.last_move = self.board.san_and_push(move)
        self.moves.append(uci)
        self.may_offer[turn.seat] = True
        if self.declined_offer == turn.seat:
            self.declined_offer = None
        if self.draw_offer == 1 - turn.seat:
            self.decline_draw(turn)
            turn.emit(
                "draw_declined", text=f"{player_name(turn.seat)} plays on, which declines the draw"
            )
        if self.board.is_checkmate():
            turn.win("Checkmate.")
        elif self.board.is_stalemate():
            turn.draw("Stalemate.")
        elif self.board.is_insufficient_material():
            turn.draw("Neither side can mate.")
        elif self.board.is_repetition():
            turn.draw("Threefold repetition.")
        elif self.board.is_fifty_moves():
            turn.draw("The fifty-move rule.")

    @action(off_turn=True)
    def offer_draw(self, turn: Turn) -> None:
        """The offer stands until the other side answers it or moves."""
        if self.draw_offer is not None:
            raise IllegalMove("A draw is on offer already.")
        if not self.may_offer[turn.seat]:
            raise IllegalMove("Make a move before you offer a draw again.")
        self.draw_offer, self.declined_offer = turn.seat, None
        self.may_offer[turn.seat] = False

    @action(off_turn=True)
    def accept_draw(self, turn: Turn) -> None:
        self.close_offer(turn.seat)
        turn.draw("By agreement.")

    @action(off_turn=True)
    def decline_draw(self, turn: Turn) -> None:
        self.close_offer(turn.seat)
        self.declined_offer = 1 - turn.seat

    def close_offer(self, seat: int) -> None:
        if self.draw_offer != 1 - seat:
            raise IllegalMove("The other side has not offered a draw.")
        self.draw_offer = None

    def on_timeout(self, turn: Turn) -> None:
        if self.board.has_insufficient_material(not self.board.turn):
            turn.draw("Time ran out, but the other side cannot mate.")
        else:
            super().on_timeout(turn)

    def legal_actions(self, seat: int) -> list[Action]:
        moves = [Action("move", {"uci": move.uci()}) for move in self.board.legal_moves]
        return moves + [Action(name, {}) for name in self.draw_actions(seat)]

    def draw_actions(self, seat: int) -> list[str]:
        if self.draw_offer == 1 - seat:
            return ["accept_draw", "decline_draw"]
        return ["offer_draw"] if self.draw_offer is None and self.may_offer[seat] else []

    def estimate(self, seat: int) -> float:
        """The seat's chance of winning, by material alone, for the built-in bot."""
        lead = sum(
            WORTH[piece.piece_type] * (1 if piece.color == chess.COLORS[seat] else -1)
            for piece in self.board.piece_map().values()
        )
        return 1 / (1 + 10 ** (-lead / 4))

    def move_text(self, seat: int, action: Action) -> str:
        if action.name == "move":
            return self.last_move
        return f"{action.name.removesuffix('_draw')}s a draw"

    def drawing(self, seat: int | None) -> Drawing:
        buttons = [] if seat is None else self.draw_actions(seat)
        return draw(self.board, seat, buttons, self.offer_in_words(seat))

    def offer_in_words(self, seat: int | None) -> str:
        if self.draw_offer is not None:
            is_own = self.draw_offer == seat
            return (
                "Your offer of a draw stands"
                if is_own
                else f"{player_name(self.draw_offer)} offers a draw"
            )
        if self.declined_offer is not None:
            decliner = 1 - self.declined_offer
            return f"{'You' if decliner == seat else player_name(decliner)} declined the draw"
        return ""
