"""A count of things that come and go."""

from collections import Counter
from typing import TypeVar

T = TypeVar("T")


class Counts(Counter[T]):
    """It forgets a key whose count falls to zero, so strangers' keys do not pile up."""

    def add(self, key: T) -> None:
        self[key] += 1

    def remove(self, key: T) -> None:
        self[key] -= 1
        if not self[key]:
            del self[key]
