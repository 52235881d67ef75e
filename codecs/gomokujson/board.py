"""One connection's picture of a running match, and the notices that are made from it."""

from collections.abc import Sequence
from typing import Final

from gameserver.codecs.gomokujson import notices
from gameserver.codecs.gomokujson.codec import drop_head, encode, turn_notice
from gameserver.codecs.gomokujson.notices import Notice
from gameserver.codecs.gomokujson.people import user_id
from gameserver.protocol import UNCHANGED, Entry, Json, MatchInfo, Rules, diff, entries, events

_START: Final = encode(notices.StartGame())
_TYPES: Final = [encode(notices.ChessType(type=seat)) for seat in range(2)]


class Board:
    def __init__(
        self, rules: Rules, match: MatchInfo, seat: int, view: Json, history: Sequence[Entry] = ()
    ) -> None:
        self.match = match
        self.seat = seat
        self._field = rules.grid
        self._moves = [len(each.actions) for each in history if isinstance(each, entries.Acted)]
        self._step = sum(self._moves)
        self._grid: Json = view[self._field]
        self._drops = [drop_head(each.name, user_id(each)) for each in match.players]
        self._turns = [turn_notice(each.name, user_id(each)) for each in match.players]

    def advance(self, entry: entries.Acted, view: Json) -> None:
        self._moves.append(len(entry.actions))
        self._step += len(entry.actions)
        if view is not None:
            self._grid = view[self._field]

    def go_back(self, moves: int, view: Json) -> None:
        self._step -= sum(self._moves[-moves:])
        del self._moves[-moves:]
        self._grid = view[self._field]

    def opening(self, on_turn: tuple[int, ...]) -> list[Notice | bytes]:  # GJ-21
        return [
            _START,
            self.chess_type(),
            self.chessboard(),
            *self.whose_turn(on_turn),
        ]

    def after_move(self, event: events.Recorded) -> list[Notice | bytes]:  # GJ-22
        """Ask before `advance`."""
        entry = event.entry
        assert isinstance(entry, entries.Acted)
        told: list[Notice | bytes] = []
        step, cells, head = self._step, self._grid["cells"], self._drops[entry.seat]
        placed: dict[int, int] = {}
        for action in entry.actions:
            step, x, y = step + 1, action.args["x"], action.args["y"]
            told.append(drop_notice(head, step, x, y))
            if (index := self._index(x, y)) is not None and cells[index] != entry.seat:
                placed[index] = entry.seat
        grid = self._grid if event.view is None else event.view[self._field]
        if diff(cells, grid["cells"]) != (placed or UNCHANGED):
            told.append(_chessboard(grid))
        return told + self.whose_turn(event.on_turn)

    def whose_turn(self, on_turn: tuple[int, ...]) -> list[bytes]:
        return [self._turns[seat] for seat in on_turn]

    def chess_type(self) -> bytes:
        return _TYPES[self.seat]  # GJ-26

    def chessboard(self) -> notices.Chessboard:
        return _chessboard(self._grid)

    def lattice(self, x: int, y: int) -> notices.RefreshLattice | None:
        if (index := self._index(x, y)) is None:
            return None
        return notices.RefreshLattice(x=x, y=y, type=int(_digit(self._grid["cells"][index])))

    def _index(self, x: int, y: int) -> int | None:
        width: int = self._grid["width"]
        return y * width + x if 0 <= x < width and 0 <= y < self._grid["height"] else None


def drop_notice(head: str, step: int, x: int, y: int) -> bytes:
    return f'{head},"step":"{step}","x":"{x}","y":"{y}"}}'.encode()


def _chessboard(grid: Json) -> notices.Chessboard:
    return notices.Chessboard(info="".join([_digit(cell) for cell in grid["cells"]]))


def _digit(cell: object) -> str:
    """GJ-24: the first seat is black."""
    return "0" if cell is None else "2" if cell == 0 else "1" if cell == 1 else "0"
