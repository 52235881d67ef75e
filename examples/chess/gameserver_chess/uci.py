"""The Universal Chess Interface, which Stockfish and most other engines speak."""

import re
from collections.abc import Sequence

from gameserver.protocol import (
    Action,
    Connection,
    EngineAdapter,
    Entry,
    MatchInfo,
    Question,
    Rules,
    engine_protocol,
)

_RANGE = re.compile(r"\bmin (-?[0-9]{1,20}) max (-?[0-9]{1,20})\b")
_NUMBER = re.compile(r"-?[0-9]+(\.0)?")


class UciAdapter(EngineAdapter):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._options: dict[str, list[str]] = {}  # the words after "type"
        self._start = "startpos"
        self._name = "Engine"
        self._has_played = False

    def opened(self) -> None:
        self.send("uci")

    def farewell(self) -> bytes:
        return self.encode("quit")

    def received(self, message: str) -> None:
        """Any other line is skipped, as the protocol asks."""
        match message.split():
            case ["id", "name", *words] if words:
                self._name = " ".join(words)[:64]
            case ["option", "name", *words] if "type" in words and len(self._options) < 1000:
                end = words.index("type")
                self._options[" ".join(words[:end]).lower()] = words[end + 1 :]
            case ["uciok"] if self.player is None:
                self._set_options()
            case ["readyok"]:
                self.take_seat(self._name)
            case ["bestmove", move, *_]:
                self.answer(Action("move", {"uci": move}))

    def _set_options(self) -> None:
        for name, value in self.settings.items():
            word = str(value).lower() if isinstance(value, bool) else str(value)
            if name.lower() not in self._options:
                self.expel(f"It has no option called {name!r}.")
                return
            if values := _unless_allowed(word, self._options[name.lower()]):
                self.expel(f"Its option {name!r} takes {values}, not {word}.")
                return
            self.send(f"setoption name {name} value {word}")
        self.send("ucinewgame", "isready")

    def begin(self, match: MatchInfo, seat: int, history: Sequence[Entry]) -> None:
        if self._has_played:
            self.send("ucinewgame")
        self._has_played = True
        self._start = f"fen {fen}" if (fen := match.options.get("start")) else "startpos"

    def ask(self, question: Question) -> None:
        moves, control = question.view["moves"], question.time_control
        self.send(" ".join(["position", self._start, *(["moves", *moves] if moves else [])]))
        limits = {}
        if question.banks:
            own = question.banks[question.seat]
            white, black = (bank or own for bank in question.banks)  # a seat may have no bank
            gain = control.increment
            limits = {"wtime": white, "btime": black, "winc": gain, "binc": gain}
        if control.per_move and question.time_left is not None:
            limits["movetime"] = question.time_left
        words = (
            f"{name} {max(1, round(it * 1000))}"
            for name, it in limits.items()
            if it or "inc" not in name
        )
        self.send(" ".join(["go", *words]))


def _unless_allowed(value: str, declared: list[str]) -> str | None:
    """What the option takes, if the engine would pass over this value without a word."""
    match declared:
        case ["spin", *words] if limits := _RANGE.search(" ".join(words)):
            low, high = int(limits[1]), int(limits[2])
            is_allowed = _NUMBER.fullmatch(value) and low <= float(value) <= high
            return None if is_allowed else f"a whole number from {low} to {high}"
        case ["check", *_]:
            return None if value in ("true", "false") else "true or false"
        case ["combo", *words] if "var" in words:
            choices = " ".join(words).split(" var ")[1:]
            return None if value.lower() in map(str.lower, choices) else " or ".join(choices)
    return None


def why_not(rules: Rules) -> str | None:
    return None if rules.name == "chess" else "the protocol carries only chess"


PROTOCOL = engine_protocol("uci", UciAdapter, why_not, game="chess")
