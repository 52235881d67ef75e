"""Counts by key, such as by address, in which strangers' keys do not pile up."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import TypeVar

from cachetools import TTLCache

T = TypeVar("T")

THIS_MACHINE = ("", "127.0.0.1", "::1")
"""The sources that limits on a rate spare."""

_REMEMBERED = 100_000


class Counts(Counter[T]):
    """It forgets a key whose count falls to zero."""

    def add(self, key: T) -> None:
        self[key] += 1

    def remove(self, key: T) -> None:
        self[key] -= 1
        if not self[key]:
            del self[key]


class Tallies:
    """Each count is forgotten a fixed time after it began."""

    def __init__(self, seconds: float, clock: Callable[[], float]) -> None:
        self._counts = TTLCache[Hashable, list[int]](_REMEMBERED, seconds, clock)

    def __getitem__(self, key: Hashable) -> int:
        return self._counts.get(key, [0])[0]

    def add(self, key: Hashable) -> None:
        self._counts.setdefault(key, [0])[0] += 1
