"""The manager's side of the Gomocup protocol."""

import re
from collections.abc import Sequence

from gameserver.protocol import (
    Action,
    Connection,
    EngineAdapter,
    Entry,
    MatchInfo,
    Question,
    entries,
)

GAME = "gomoku"

# The protocol's 0 for "no limit" makes some engines move without thinking.
_NO_LIMIT = 2**31 - 1
_MOVE = re.compile(r"(SUGGEST\s+)?(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})", re.IGNORECASE)

Stone = tuple[int, int, bool]
"""Its point, and whether it is the engine's own."""


class PbrainAdapter(EngineAdapter):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._options = self.listener.plan.options[GAME].model_dump()
        self._size: int = self._options["size"]
        self._known: list[Stone] = []  # the board as the engine has it
        self._is_set_up = False

    def encode(self, message: str) -> bytes:
        return super().encode(message)[:-1] + b"\r\n"

    def opened(self) -> None:
        self.send(f"START {self._size}")

    def farewell(self) -> bytes:
        return self.encode("END")  # real engines spin when their input merely closes

    def received(self, message: str) -> None:
        """Any other line is skipped: a banner, a remark, or UNKNOWN in answer to an INFO."""
        line = message.strip()
        if line.upper() == "OK":
            self.take_seat()
        elif line.upper().startswith("ERROR") and self.player is None:
            self.expel(f"It answered START with: {line[:200]}")
        elif line.upper().startswith("ERROR") and self.question:
            self.reject(f"It answered with no move: {line[:200]}")
        elif (move := _MOVE.fullmatch(line)) and self.question:
            x, y = int(move[2]), int(move[3])
            if move[1]:
                self.send(f"PLAY {x},{y}")  # which it answers with the move
            else:
                self._known.append((x, y, True))
                self.answer(Action("place", {"x": x, "y": y}))

    def begin(self, match: MatchInfo, seat: int, history: Sequence[Entry]) -> None:
        self._options, self._is_set_up = dict(match.options), False

    def ask(self, question: Question) -> None:
        stones = [
            (action.args["x"], action.args["y"], entry.seat == question.seat)
            for entry in question.history
            if isinstance(entry, entries.Acted)
            for action in entry.actions
        ]
        bank = _milliseconds(question.banks[question.seat] if question.banks else None)
        if not (self._is_set_up and stones and stones[:-1] == self._known):
            self._set_up(bank)
        self.send(
            f"INFO timeout_turn {_milliseconds(question.time_left)}", f"INFO time_left {bank}"
        )
        if not stones:
            self.send("BEGIN")
        elif stones[:-1] == self._known:
            self.send("TURN {},{}".format(*stones[-1]))
        else:
            self.send("BOARD", *(f"{x},{y},{1 if own else 2}" for x, y, own in stones), "DONE")
        self._known = stones

    def _set_up(self, bank: int) -> None:
        """For a new match, or after an undo. BOARD alone would not clear every engine's board."""
        if self._known or self._options["size"] != self._size:
            self._known, self._size = [], self._options["size"]
            self.opened()
        self._is_set_up = True
        self.send(f"INFO timeout_match {bank}", f"INFO rule {self._options['exactly_five']:d}")
        self.send(*(f"INFO {name} {_word(value)}" for name, value in self.settings.items()))


def _milliseconds(seconds: float | None) -> int:
    return _NO_LIMIT if seconds is None else min(max(1, round(seconds * 1000)), _NO_LIMIT)


def _word(value: object) -> object:
    return int(value) if isinstance(value, bool) else value
