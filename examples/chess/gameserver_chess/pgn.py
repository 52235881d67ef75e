"""An observer that adds each finished game of chess to `games.pgn` in the data folder."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import chess
import chess.pgn

from gameserver.protocol import JournalObserver, Milestone, Reason, entries, sql

_RESULTS = {("win", "loss"): "1-0", ("loss", "win"): "0-1", ("draw", "draw"): "1/2-1/2"}
_TERMINATIONS = {
    Reason.TIMEOUT: "time forfeit",
    Reason.LEFT: "abandoned",
    Reason.DISCONNECTED: "abandoned",
    Reason.EXPELLED: "rules infraction",
}
_MATCH = re.compile(r'^\[Match "(\w+)"\]$', re.MULTILINE)


class PgnWriter(JournalObserver):
    name = "pgn"
    batch = 1000
    reads_history = True

    _written: set[str] | None = None

    async def handle(self, milestones: Sequence[Milestone]) -> None:
        ended = [each.match for each in milestones if each.kind == "ended"]
        ids = [it.id for it in ended if it.game == "chess" and it.status == "finished"]
        if ids:  # in a reader's thread, so that the file holds up no move
            await self.core.database.read(partial(self._append, self.core.data / "games.pgn", ids))

    def _append(self, path: Path, ids: Sequence[str], db: sql.Connection) -> None:
        if self._written is None:  # after a crash, a milestone can come again
            self._written = set(_MATCH.findall(path.read_text("utf-8")) if path.exists() else ())
        for match in ids:
            if match not in self._written and (game := to_pgn(db, match)):
                with path.open("a", encoding="utf-8") as file:
                    file.write(f"{game.accept(chess.pgn.StringExporter())}\n\n")
                self._written.add(match)


def to_pgn(db: sql.Connection, match: str) -> chess.pgn.Game | None:
    if (stored := sql.load_match(db, match)) is None or (outcome := stored.summary.outcome) is None:
        return None
    board = chess.Board(stored.opening.options.get("start", chess.STARTING_FEN))
    for entry in entries.standing(stored.entries):
        for action in entry.actions if isinstance(entry, entries.Acted) else ():
            if action.name == "move":
                board.push_uci(action.args["uci"])
    game = chess.pgn.Game.from_board(board)
    white, black = (_escaped(seat.name) for seat in stored.summary.seats)
    number = re.fullmatch(r"Round ([\d.]+)", stored.room.name)
    game.headers.update(
        Date=f"{datetime.fromtimestamp(stored.summary.started_at, UTC):%Y.%m.%d}",
        Round=number[1] if number else "-",
        White=white,
        Black=black,
        Result=_RESULTS.get(outcome.results, "*"),
        Termination=_TERMINATIONS.get(outcome.reason, "normal"),
        Match=match,
    )
    return game


def _escaped(name: str) -> str:
    """python-chess writes a tag's value as it is given."""
    return " ".join(name.split()).replace("\\", "\\\\").replace('"', '\\"')
