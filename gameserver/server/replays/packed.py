"""A match's entries, kept as their JSON, which takes a twentieth of the memory of the objects."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self, overload

from gameserver.framework.rules.entries import ENTRY, Acted, Entry, Faulted, dump_entry, standing


class Packed(Sequence[Entry]):
    """It never changes. Each entry is parsed anew whenever it is asked for."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.text = bytearray()
        """JSON Lines."""
        self._starts = array("Q", [0])
        for line in lines:
            self.text += f"{line}\n".encode()
            self._starts.append(len(self.text))

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Packed":
        return entries if isinstance(entries, Packed) else cls(map(dump_entry, entries))

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> "Packed": ...
    def __getitem__(self, index: int | slice) -> "Entry | Packed":
        numbers = range(len(self))[index]
        if isinstance(numbers, int):
            return ENTRY.validate_json(self._line(numbers))
        return self._only(numbers)

    def __iter__(self) -> Iterator[Entry]:
        return map(ENTRY.validate_json, map(self._line, range(len(self))))

    def __add__(self, later: Self) -> "Packed":
        if not (self and later):
            return self or later
        both, shift = Packed(), len(self.text)
        both.text = self.text + later.text
        both._starts = self._starts + array("Q", (shift + start for start in later._starts[1:]))
        return both

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __hash__(self) -> int:
        return len(self)

    def count_kind(self, kind: str) -> int:
        return sum(1 for _ in self.of_kind(kind))

    def of_kind(self, kind: str) -> Iterator[Entry]:
        """It parses only those whose text has the word."""
        word, at = f'"{kind}"'.encode(), 0
        while (at := self.text.find(word, at)) >= 0:
            number = bisect_right(self._starts, at) - 1
            if (entry := self[number]).kind == kind:
                yield entry
            at = self._starts[number + 1]

    def standing(self) -> "Packed":
        """The line of play that stands."""
        if not self.count_kind("undone"):
            return self
        outlines = (_outline(entry, number) for number, entry in enumerate(self))
        return self._only(each.at for each in standing(outlines))

    def _line(self, number: int) -> bytearray:
        return self.text[self._starts[number] : self._starts[number + 1] - 1]

    def _only(self, numbers: Iterable[int]) -> "Packed":
        return Packed(self._line(number).decode() for number in numbers)


def _outline(entry: Entry, number: int) -> Entry:
    """The entry without its bulk, and with its number in place of its time."""
    bulk: dict[type, Any] = {Acted: {"actions": ()}, Faulted: {"action": None, "reason": ""}}
    return replace(entry, at=number, **bulk.get(type(entry), {}))
