"""A match's entries, kept as their JSON, which takes a twentieth of the memory of the objects."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self, overload

from gameserver.framework.match.positions import last_stored
from gameserver.framework.rules.entries import ENTRY, Acted, Entry, Faulted, dump_entry, standing
from gameserver.framework.rules.snapshots import PRIVATE


class Lines(Sequence[str]):
    def __init__(self) -> None:
        self.text = bytearray()
        self.starts = array("Q", [0])

    def append(self, line: str) -> None:
        self.text += f"{line}\n".encode()
        self.starts.append(len(self.text))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: Any) -> Any:
        number = range(len(self))[index]
        return self.text[self.starts[number] : self.starts[number + 1] - 1].decode()

    def __add__(self, later: Self) -> "Lines":
        both, shift = Lines(), len(self.text)
        both.text = self.text + later.text
        both.starts = self.starts + array("Q", (shift + start for start in later.starts[1:]))
        return both


class Packed(Sequence[Entry]):
    """It never changes. Each entry is parsed anew whenever it is asked for."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        """The lines are as the store has them."""
        self.lines = Lines()
        self.positions = Lines()
        """For each entry, the patch that is stored beside it. It may be empty."""
        for line in lines:
            entry, _, position = line.partition("\t")
            self.lines.append(entry)
            self.positions.append(position)

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Packed":
        return entries if isinstance(entries, Packed) else cls(map(dump_entry, entries))

    @classmethod
    def with_positions(cls, pairs: Iterable[tuple[Entry, str]]) -> "Packed":
        return cls(f"{dump_entry(entry)}\t{position}" for entry, position in pairs)

    def __len__(self) -> int:
        return len(self.lines)

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> "Packed": ...
    def __getitem__(self, index: int | slice) -> "Entry | Packed":
        if isinstance(index, int):
            return ENTRY.validate_json(self.lines[index])
        return self._only(range(len(self))[index])

    def __iter__(self) -> Iterator[Entry]:
        return map(ENTRY.validate_json, self.lines)

    def __add__(self, later: Self) -> "Packed":
        if not (self and later):
            return self or later
        both = Packed()
        both.lines, both.positions = self.lines + later.lines, self.positions + later.positions
        return both

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __hash__(self) -> int:
        return len(self)

    @property
    def size(self) -> int:
        return len(self.lines.text) + len(self.positions.text)

    @property
    def has_positions(self) -> bool:
        return len(self.positions.text) > len(self)

    @property
    def is_private(self) -> bool:
        """Whether any position is one that a rule made with what nobody may be shown."""
        return f'"{PRIVATE}":true'.encode() in self.positions.text

    def last_stored(self, count: int) -> int:
        return last_stored(self.positions, count) if self.has_positions else 0

    def count_kind(self, kind: str) -> int:
        return sum(1 for _ in self.numbers_of(kind))

    def of_kind(self, kind: str) -> Iterator[Entry]:
        return (self[number] for number in self.numbers_of(kind))

    def numbers_of(self, kind: str) -> Iterator[int]:
        """It parses only those whose text has the word."""
        word, at, starts = f'"{kind}"'.encode(), 0, self.lines.starts
        while (at := self.lines.text.find(word, at)) >= 0:
            number = bisect_right(starts, at) - 1
            if self[number].kind == kind:
                yield number
            at = starts[number + 1]

    def standing(self) -> "Packed":
        """The line of play that stands."""
        if not self.count_kind("undone"):
            return self
        outlines = (_outline(entry, number) for number, entry in enumerate(self))
        return self._only(each.at for each in standing(outlines))

    def _only(self, numbers: Iterable[int]) -> "Packed":
        return Packed(f"{self.lines[number]}\t{self.positions[number]}" for number in numbers)


def _outline(entry: Entry, number: int) -> Entry:
    """The entry without its bulk, and with its number in place of its time."""
    bulk: dict[type, Any] = {Acted: {"actions": ()}, Faulted: {"action": None, "reason": ""}}
    return replace(entry, at=number, **bulk.get(type(entry), {}))
