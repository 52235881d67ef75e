"""What each player did in a match, in numbers."""

from dataclasses import dataclass

from gameserver.framework.rules.entries import Acted, Departed, Entry, Faulted, TimedOut


@dataclass
class Statistics:
    """One seat's. A move is a whole turn, and its length is the number of actions in it."""

    moves: int = 0
    refused: int = 0
    total_ms: int = 0
    longest_ms: int = 0
    _actions: int = 0
    _unfinished: int = 0

    def count(self, entry: Entry) -> None:
        if isinstance(entry, Faulted):
            self.refused += 1
        elif isinstance(entry, Departed | TimedOut):
            self.longest_ms = max(self.longest_ms, entry.ms)
        elif isinstance(entry, Acted):
            self._unfinished += len(entry.actions)
            if entry.ends_turn:
                self.moves += 1
                self._actions += self._unfinished
                self._unfinished = 0
                self.total_ms += entry.ms
                self.longest_ms = max(self.longest_ms, entry.ms)

    @property
    def mean_length(self) -> float:
        return self._actions / max(1, self.moves)

    @property
    def mean_ms(self) -> float:
        return self.total_ms / max(1, self.moves)

    def summary(self) -> dict[str, float]:
        names = "moves", "mean_length", "mean_ms", "longest_ms", "refused"
        return {name: getattr(self, name) for name in names}
