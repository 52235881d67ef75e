"""The board as one side sees it: a piece, then its square, and for a pawn then its promotion."""

import chess

from gameserver import Action, Circle, Drawing, Image, Rect, Text

LIGHT, DARK, LAST_MOVE, CHECK, TARGET = "#eedfc0", "#b08a62", "#f5e04a70", "#e5484db0", "#1b5e3a90"
PROMOTIONS = (chess.QUEEN, chess.KNIGHT, chess.ROOK, chess.BISHOP)
BUTTONS = {
    "offer_draw": "Offer a draw",
    "accept_draw": "Accept the draw",
    "decline_draw": "Decline",
}


def draw(board: chess.Board, seat: int | None, buttons: list[str], notice: str) -> Drawing:
    side = chess.BLACK if seat == 1 else chess.WHITE
    shapes = squares(side)
    if board.move_stack:
        for square in (board.peek().from_square, board.peek().to_square):
            shapes.append(Rect(*corner(square, side), 1, 1, fill=LAST_MOVE))
    if board.is_check():
        shapes.append(Rect(*corner(board.king(board.turn), side), 1, 1, fill=CHECK))
    moves = list(board.legal_moves) if seat is not None and board.turn == side else []
    for square, piece in board.piece_map().items():
        own = [m for m in moves if m.from_square == square and m.promotion in (None, chess.QUEEN)]
        then = [shape for move in own for shape in target(board, move)]
        label = f"{name_of(piece)} on {chess.square_name(square)}"
        shapes.append(picture(piece, *corner(square, side), label=label, then=then or None))
    for place, name in enumerate(buttons):
        x, words = 4.1 - 2 * len(buttons) + 4 * place, BUTTONS[name]
        shapes.append(Rect(x, 8.6, 3.8, 0.6, fill="board", action=Action(name, {}), label=words))
        shapes.append(Text(x + 1.9, 8.9, words, size=0.3))
    if notice:
        shapes.append(Text(4, 8.3, notice, size=0.34, max_width=7.8))
    return Drawing(8, 8.6 if seat is None else 9.3, shapes)


def squares(side: chess.Color) -> list:
    shapes = [Rect(0, 0, 8, 8, fill=LIGHT)]
    for square in chess.SquareSet(chess.BB_DARK_SQUARES):
        shapes.append(Rect(*corner(square, side), 1, 1, fill=DARK))
    for line in range(8):
        x, y = corner(chess.square(line, line), side)
        shapes.append(Text(x + 0.9, 7.87, chess.FILE_NAMES[line], size=0.2, fill="#3b2a18"))
        shapes.append(Text(0.1, y + 0.14, chess.RANK_NAMES[line], size=0.2, fill="#3b2a18"))
    return shapes


def target(board: chess.Board, move: chess.Move) -> list:
    x, y = corner(move.to_square, board.turn)
    step = {"then": promotions(move, board.turn)} if move.promotion else {"action": play(move)}
    label = chess.square_name(move.to_square)
    if board.piece_at(move.to_square):
        mark = Circle(x + 0.5, y + 0.5, 0.45, stroke=TARGET, line_width=0.08)
    else:
        mark = Circle(x + 0.5, y + 0.5, 0.16, fill=TARGET)
    return [Rect(x, y, 1, 1, label=label, **step), mark]


def promotions(move: chess.Move, side: chess.Color) -> list:
    x, _ = corner(move.to_square, side)
    shapes = [Rect(x, 0, 1, 4, fill="#ffffff", stroke="accent")]
    for y, kind in enumerate(PROMOTIONS):
        click = play(chess.Move(move.from_square, move.to_square, kind))
        label = f"Promote to a {chess.piece_name(kind)}"
        shapes.append(picture(chess.Piece(kind, side), x, y, action=click, label=label))
    return shapes


def play(move: chess.Move) -> Action:
    return Action("move", {"uci": move.uci()})


def picture(piece: chess.Piece, x: int, y: int, **keywords) -> Image:
    return Image(x, y, 1, 1, f"{name_of(piece).replace(' ', '_')}.svg", **keywords)


def name_of(piece: chess.Piece) -> str:
    return f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}"


def corner(square: chess.Square, side: chess.Color) -> tuple[int, int]:
    file, rank = chess.square_file(square), chess.square_rank(square)
    return (file, 7 - rank) if side == chess.WHITE else (7 - file, rank)
