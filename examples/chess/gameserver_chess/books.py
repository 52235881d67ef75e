"""Opening books in PGN, and in EPD or FEN."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import count

import chess
import chess.pgn

from gameserver import Action, BookOpening

_PGN = re.compile(r'^\s*(\[\s*\w+\s+"|[0-9]+\s*\.)', re.MULTILINE)
_EPD = re.compile(r"^\s*(\w+/){7}\w+", re.MULTILINE)
_FEN_COUNTERS = re.compile(r"((\S+\s+){4}[0-9]+(\s+[0-9]+)?)(\s|;|$)")


def read_book(text: str) -> Iterator[BookOpening] | None:
    """None if it is in neither format."""
    return _games(text) if _PGN.search(text) else _positions(text) if _EPD.search(text) else None


def playable(board: chess.Board) -> chess.Board:
    """Raises `ValueError` for a position that cannot be played from. Engines crash on some."""
    if board.chess960 or board.uci_variant != "chess":
        raise ValueError("only standard chess is played here")
    if status := board.status():
        faults = str(status.name).lower().replace("_", " ").replace("|", ", ")
        raise ValueError(f"the position is impossible: {faults}")
    if board.is_game_over():
        raise ValueError("the game is over in that position")
    return board


class _Strict(chess.pgn.GameBuilder[chess.pgn.Game]):
    def handle_error(self, error: Exception) -> None:
        raise error

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def end_variation(self) -> None:
        pass


def _games(text: str) -> Iterator[BookOpening]:
    """Each game's main line is one opening."""
    file = io.StringIO(text, newline=None)
    for where in (f"game {number}" for number in count(1)):
        try:
            if (game := chess.pgn.read_game(file, Visitor=_Strict)) is None:
                return
            opening = _opening(where, game.board(), game.mainline_moves())
            if not (opening.actions or "FEN" in game.headers):
                raise ValueError("it has no moves")
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from None
        yield opening


def _positions(text: str) -> Iterator[BookOpening]:
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            try:
                fen = _FEN_COUNTERS.match(line)
                board = chess.Board(fen[1]) if fen else chess.Board.from_epd(line)[0]
                opening = _opening(f"line {number}", board, ())
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
            yield opening


def _opening(where: str, board: chess.Board, moves: Iterable[chess.Move]) -> BookOpening:
    fen = playable(board).fen()
    actions = [Action("move", {"uci": move.uci()}) for move in moves]
    return BookOpening(where, actions, {"start": "" if fen == chess.STARTING_FEN else fen})
