"""One connection's picture of a running match, and the notices that are made from it."""

from collections.abc import Iterator, Sequence

from gameserver.codecs.gomokujson import notices
from gameserver.codecs.gomokujson.notices import Notice
from gameserver.codecs.gomokujson.people import who
from gameserver.framework.rooms.events import Recorded
from gameserver.framework.rooms.snapshots import MatchInfo
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Entry
from gameserver.framework.values import Json

_DIGITS = {None: "0", 0: "2", 1: "1"}  # GJ-24: the first seat is black


class Board:
    def __init__(
        self, rules: Rules, match: MatchInfo, seat: int, view: Json, history: Sequence[Entry] = ()
    ) -> None:
        self.match = match
        self.seat = seat
        self._field = rules.grid
        self._grid = self._earlier = view[rules.grid]
        self._steps = [0]  # the count of moves after each entry that stands
        for entry in history:
            if isinstance(entry, Acted):
                self._steps.append(self._steps[-1] + len(entry.actions))

    def advance(self, entry: Acted, view: Json) -> None:
        self._steps.append(self._steps[-1] + len(entry.actions))
        self._earlier, self._grid = self._grid, view[self._field]

    def go_back(self, entries: int, view: Json) -> None:
        del self._steps[-entries:]
        self._grid = view[self._field]

    def opening(self, on_turn: Sequence[int]) -> list[Notice]:  # GJ-21
        return [
            notices.StartGame(),
            self.chess_type(),
            self.chessboard(),
            *self.whose_turn(on_turn),
        ]

    def after_move(self, event: Recorded) -> Iterator[Notice]:  # GJ-22
        entry = event.entry
        assert isinstance(entry, Acted)
        mover = who(self.match.players[entry.seat])
        expected = list(self._earlier["cells"])
        for step, action in enumerate(entry.actions, self._steps[-2] + 1):
            x, y = action.args["x"], action.args["y"]
            yield notices.Dropped(**mover, step=step, x=x, y=y)
            if (index := self._index(x, y)) is not None:
                expected[index] = entry.seat
        if expected != self._grid["cells"]:
            yield self.chessboard()
        yield from self.whose_turn(event.on_turn)

    def whose_turn(self, on_turn: Sequence[int]) -> list[Notice]:
        return [notices.PlayUser(**who(self.match.players[seat])) for seat in on_turn]

    def chess_type(self) -> notices.ChessType:
        return notices.ChessType(type=self.seat)  # GJ-26

    def chessboard(self) -> notices.Chessboard:
        return notices.Chessboard(info="".join([_DIGITS.get(c, "0") for c in self._grid["cells"]]))

    def lattice(self, x: int, y: int) -> notices.RefreshLattice | None:
        if (index := self._index(x, y)) is None:
            return None
        return notices.RefreshLattice(
            x=x, y=y, type=int(_DIGITS.get(self._grid["cells"][index], 0))
        )

    def _index(self, x: int, y: int) -> int | None:
        width: int = self._grid["width"]
        return y * width + x if 0 <= x < width and 0 <= y < self._grid["height"] else None
