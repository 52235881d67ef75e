"""What must hold of every message in every case, whatever that case is about."""

from typing import Any, ClassVar, Generic, TypeVar

P = TypeVar("P")
M = TypeVar("M")


class Broken(Exception):
    """An invariant does not hold. That fails its O rule, even in a set-up or in a D case."""

    def __init__(self, rule: str, expected: str, actual: str) -> None:
        super().__init__(f"{rule}: expected {expected}, got {actual}")
        self.rule = rule
        self.expected = expected
        self.actual = actual


class Invariants(Generic[P, M]):
    """One of these follows all the peers of one case, and raises `Broken`.

    Each peer's messages come in order. Those of two peers come as the case happens to read them.
    """

    form: ClassVar[str]
    """The rule that is broken by bytes that cannot be read."""

    def __init__(self, options: Any) -> None:
        self.options = options

    def sent(self, peer: P, message: M | bytes) -> None:
        """The kit is about to write this."""

    def received(self, peer: P, message: M) -> None:
        """The kit has read this."""

    def left(self, peer: P) -> None:
        """The connection has ended, or the kit is ending it. Messages may still be read."""

    def unreadable(self, peer: P, why: str) -> None:
        raise Broken(self.form, "only well-formed messages", why)
