"""How much time the players of a match have."""

from typing import cast

from msgspec import Struct
from msgspec.structs import force_setattr

from gameserver.framework.values import frozen

MAX_SECONDS = 1e9
SLOW_MOVE = 3600
SLOW_BANK = 12 * 3600


@frozen
class TimeControl:
    """In seconds. A seat's time for a turn is the smaller of its bank and `per_move`."""

    bank: float | None = None
    """For all of a seat's turns together."""
    increment: float = 0
    """Added to the bank after each turn."""
    per_move: float | None = None

    def __post_init__(self) -> None:
        for name in "bank", "per_move":
            if (seconds := getattr(self, name)) is not None and not 0 < seconds <= MAX_SECONDS:
                raise ValueError(f"{name} must be above 0 seconds, and at most 1e9")
        if not 0 <= self.increment <= MAX_SECONDS:
            raise ValueError("increment must be from 0 to 1e9 seconds")
        if self.increment and self.bank is None:
            raise ValueError("an increment needs a bank")
        for name in "bank", "increment", "per_move":  # an author may give any kind of number
            if (seconds := getattr(self, name)) is not None:
                force_setattr(cast(Struct, self), name, float(seconds))

    @property
    def first_turn(self) -> float | None:
        """The time for a seat's first turn, or None if this sets no limit."""
        return min(filter(None, (self.bank, self.per_move)), default=None)

    @property
    def is_slow(self) -> bool:
        """Whether it is for correspondence, where being away costs only clock time."""
        if self.per_move is not None:
            return self.per_move >= SLOW_MOVE
        return (self.bank or 0) >= SLOW_BANK or self.increment >= SLOW_MOVE

    def or_else(self, other: "TimeControl") -> "TimeControl":
        return other if self.first_turn is None else self


DEFAULT_TIME_CONTROL = TimeControl(per_move=300)
