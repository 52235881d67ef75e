"""The Universal Chess Interface, which Stockfish and most other engines speak."""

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


class UciAdapter(EngineAdapter):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._options: set[str] = set()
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
                self._options.add(" ".join(words[: words.index("type")]).lower())
            case ["uciok"] if self.player is None:
                self._set_options()
            case ["readyok"]:
                self.take_seat(self._name)
            case ["bestmove", move, *_]:
                self.answer(Action("move", {"uci": move}))

    def _set_options(self) -> None:
        for name, value in self.settings.items():
            if name.lower() not in self._options:
                self.expel(f"It has no option called {name!r}.")
                return
            word = str(value).lower() if isinstance(value, bool) else value
            self.send(f"setoption name {name} value {word}")
        self.send("ucinewgame", "isready")

    def begin(self, match: MatchInfo, seat: int, history: Sequence[Entry]) -> None:
        if self._has_played:
            self.send("ucinewgame")
        self._has_played = True

    def ask(self, question: Question) -> None:
        moves, control = question.view["moves"], question.time_control
        self.send(" ".join(["position startpos", *(["moves", *moves] if moves else [])]))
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


def why_not(rules: Rules) -> str | None:
    return None if rules.name == "chess" else "the protocol carries only chess"


PROTOCOL = engine_protocol("uci", UciAdapter, why_not, game="chess")
