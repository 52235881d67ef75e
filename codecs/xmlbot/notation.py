"""Turns as lists of numbers (XB-24), and a match's history as a `log`."""

from collections.abc import Iterable, Iterator, Sequence

from gameserver.codecs.xmlbot.messages import NO_ID, Log, LoggedError, Move
from gameserver.protocol import Action, Entry, Rules, entries


class Notation:
    """One game's notation. A lone argument named `direction` is numbered by `directions`."""

    def __init__(self, rules: Rules, directions: Sequence[int] = range(8)) -> None:
        assert rules.only_action is not None
        self._action = rules.only_action.name
        self._parameters = rules.only_action.parameters
        is_renumbered = self._parameters == ("direction",) and list(directions) != list(range(8))
        self._directions = list(directions) if is_renumbered else None

    def actions(self, values: tuple[int, ...]) -> tuple[Action, ...]:
        """Raises `ValueError`, with a reason for the player."""
        names, size = self._parameters, len(self._parameters)
        if len(values) % size:
            raise ValueError(f"Each step takes {size} <type> values: {', '.join(names)}.")
        if self._directions:
            for step, value in enumerate(values):
                if value not in self._directions:
                    raise ValueError(self.blame(values, step, "There is no such direction."))
            values = tuple([self._directions.index(value) for value in values])
        actions = []
        for step in range(len(values) // size):
            args = {name: values[step * size + i] for i, name in enumerate(names)}
            actions.append(Action(self._action, args))
        return tuple(actions)

    def values(self, actions: Iterable[Action]) -> tuple[int, ...]:
        values = [action.args[name] for action in actions for name in self._parameters]
        return tuple([self._directions[v] for v in values] if self._directions else values)

    def blame(self, values: Sequence[int], step: int | None, reason: str) -> str:
        """A refusal that names the step."""
        size = len(self._parameters)
        return self._blame(step, values[(step or 0) * size :][:size], reason)

    def error(self, entry: entries.Faulted, names: Sequence[str]) -> LoggedError:
        values = self.values([entry.action]) if entry.action else ()
        return LoggedError(names[entry.seat], self._blame(entry.step, values, entry.reason))

    def move(self, ident: str, turn: Sequence[entries.Acted], name: str | None = None) -> Move:
        values = self.values(action for entry in turn for action in entry.actions)
        return Move(ident, values, _clock_time(turn[-1].at), name, turn[-1].ms)

    def log(
        self,
        ident: str,
        names: Sequence[str],
        dimensions: dict[str, int],
        history: Sequence[Entry],
        on_turn: Sequence[int] = (),
        winner: int | None = None,
    ) -> Log:
        entries = tuple(self._entries(history, names))
        won = None if winner is None else names[winner]
        return Log(ident, entries, tuple(names), dimensions, names[starter(history, on_turn)], won)

    def _entries(
        self, history: Sequence[Entry], names: Sequence[str]
    ) -> Iterator[Move | LoggedError]:
        turn: list[entries.Acted] = []
        for entry in history:
            if isinstance(entry, entries.Faulted):
                yield self.error(entry, names)
            elif isinstance(entry, entries.Acted):
                turn.append(entry)
                if entry.ends_turn:
                    yield self.move(NO_ID, turn)
                    turn = []

    def _blame(self, step: int | None, values: Sequence[int], reason: str) -> str:
        if step is None:
            return reason
        named = ", ".join(f"{n} {v}" for n, v in zip(self._parameters, values, strict=False))
        return f"Step {step + 1} ({named}): {reason}" if named else f"Step {step + 1}: {reason}"


def starter(history: Sequence[Entry], on_turn: Sequence[int]) -> int:
    return next((e.seat for e in history if isinstance(e, entries.Acted)), min(on_turn, default=0))


def unfinished_turn(history: Sequence[Entry]) -> list[entries.Acted]:
    """The steps that a player on another protocol has taken of a turn that is not over."""
    turn: list[entries.Acted] = []
    for entry in history:
        if isinstance(entry, entries.Acted):
            turn = [] if entry.ends_turn else [*turn, entry]
    return turn


def _clock_time(milliseconds: int) -> str:
    minutes, hundredths = divmod(milliseconds // 10, 6000)
    return f"{minutes}:{hundredths // 100:02}.{hundredths % 100:02}"  # XB-20
