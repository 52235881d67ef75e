"""One connection's picture of a running match, and the notices that are made from it."""

from collections.abc import Sequence
from typing import Final

from gameserver.codecs.gomokujson import notices
from gameserver.codecs.gomokujson.codec import drop_template, encode, turn_notice
from gameserver.codecs.gomokujson.notices import Notice
from gameserver.codecs.gomokujson.people import user_id
from gameserver.protocol import Entry, Json, MatchInfo, Rules, entries, events

_START: Final = encode(notices.StartGame())
_TYPES: Final = [encode(notices.ChessType(type=seat)) for seat in range(2)]


class Board:
    """Its cells are asked for seldom, so it places the stones of plain moves only then."""

    def __init__(
        self, rules: Rules, match: MatchInfo, seat: int, view: Json, history: Sequence[Entry] = ()
    ) -> None:
        self.match = match
        self.seat = seat
        self._field = rules.grid
        self._line = [entry for entry in history if isinstance(entry, entries.Acted)]
        self._step = _steps(self._line)
        self._is_plain = True  # whether the last move did no more than place its stones
        self._adopt(view)
        self._drops = [drop_template(each.name, user_id(each)) for each in match.players]
        self._turns = [turn_notice(each.name, user_id(each)) for each in match.players]

    def advance(self, entry: entries.Acted, view: Json) -> None:
        self._line.append(entry)
        self._step += len(entry.actions)
        self._is_plain = view is None or view[self._field]["cells"] == self._cells()
        if view is not None:
            self._adopt(view)

    def go_back(self, entries: int, view: Json) -> None:
        del self._line[-entries:]
        self._step = _steps(self._line)
        self._adopt(view)

    def opening(self, on_turn: tuple[int, ...]) -> list[Notice | bytes]:  # GJ-21
        return [
            _START,
            self.chess_type(),
            self.chessboard(),
            *self.whose_turn(on_turn),
        ]

    def after_move(self, event: events.Recorded) -> list[Notice | bytes]:  # GJ-22
        entry = event.entry
        assert isinstance(entry, entries.Acted)
        told: list[Notice | bytes] = []
        step = self._step - len(entry.actions)
        for action in entry.actions:
            step, args = step + 1, action.args
            told.append(self._drops[entry.seat] % (step, args["x"], args["y"]))
        if not self._is_plain:
            told.append(self.chessboard())
        return told + self.whose_turn(event.on_turn)

    def whose_turn(self, on_turn: tuple[int, ...]) -> list[bytes]:
        return [self._turns[seat] for seat in on_turn]

    def chess_type(self) -> bytes:
        return _TYPES[self.seat]  # GJ-26

    def chessboard(self) -> notices.Chessboard:
        return notices.Chessboard(info="".join([_digit(c) for c in self._cells()]))

    def lattice(self, x: int, y: int) -> notices.RefreshLattice | None:
        if (index := self._index(x, y)) is None:
            return None
        return notices.RefreshLattice(x=x, y=y, type=int(_digit(self._cells()[index])))

    def _index(self, x: int, y: int) -> int | None:
        return y * self._width + x if 0 <= x < self._width and 0 <= y < self._height else None

    def _adopt(self, view: Json) -> None:
        grid = view[self._field]
        self._width: int = grid["width"]
        self._height: int = grid["height"]
        self._shown: list[Json] = grid["cells"]
        self._shown_after = len(self._line)

    def _cells(self) -> list[Json]:
        cells = self._shown.copy()
        for entry in self._line[self._shown_after :]:
            for action in entry.actions:
                if (index := self._index(action.args["x"], action.args["y"])) is not None:
                    cells[index] = entry.seat
        self._shown, self._shown_after = cells, len(self._line)
        return cells


def _steps(line: list[entries.Acted]) -> int:
    return sum(len(entry.actions) for entry in line)


def _digit(cell: object) -> str:
    """GJ-24: the first seat is black."""
    return "0" if cell is None else "2" if cell == 0 else "1" if cell == 1 else "0"
