"""One connection's picture of a running match, and the notices that are made from it."""

from collections.abc import Sequence

from gameserver.codecs.gomokujson import notices
from gameserver.codecs.gomokujson.codec import drop_template, encode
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
        users = [who(player) for player in match.players]
        self._drops = [drop_template(each["user"], each["userId"]) for each in users]
        self._turns = [encode(notices.PlayUser(**each)) for each in users]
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

    def opening(self, on_turn: Sequence[int]) -> list[Notice | bytes]:  # GJ-21
        return [
            notices.StartGame(),
            self.chess_type(),
            self.chessboard(),
            *self.whose_turn(on_turn),
        ]

    def after_move(self, event: Recorded) -> list[Notice | bytes]:  # GJ-22
        entry = event.entry
        assert isinstance(entry, Acted)
        told: list[Notice | bytes] = []
        expected, step = self._earlier["cells"].copy(), self._steps[-2]
        for action in entry.actions:
            x, y, step = action.args["x"], action.args["y"], step + 1
            told.append(self._drops[entry.seat] % (step, x, y))
            if (index := self._index(x, y)) is not None:
                expected[index] = entry.seat
        if expected != self._grid["cells"]:
            told.append(self.chessboard())
        return told + self.whose_turn(event.on_turn)

    def whose_turn(self, on_turn: Sequence[int]) -> list[bytes]:
        return [*map(self._turns.__getitem__, on_turn)]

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
