"""Which nodes there are, and whether this one has been hearing them."""

import math
import time
from collections.abc import Collection

SILENCE = 0.7
RECHECK_TIME = 0.05


class Peers:
    """A node counts itself, since it hears its own heartbeat only while Redis is there."""

    def __init__(self) -> None:
        self.live: frozenset[int] = frozenset()
        self._heard_at: dict[int, float] = {}
        self._troubled_at: dict[int, float] = {}

    def update(self, live: frozenset[int]) -> frozenset[int]:
        """Take the database's list, and give the nodes that have gone."""
        lost, self.live = self.live - live, live
        self._heard_at = {node: self._heard_at.get(node, -math.inf) for node in live}
        self._troubled_at = {node: self._troubled_at.get(node, -math.inf) for node in live}
        return lost

    def hear(self, node: int) -> None:
        now = time.monotonic()
        if self.is_silent(node):
            self._troubled_at[node] = now
        self._heard_at[node] = now

    def note_outage(self) -> None:
        self._troubled_at = dict.fromkeys(self.live, time.monotonic())

    def is_silent(self, node: int, seconds: float = SILENCE) -> bool:
        return self._heard_at.get(node, -math.inf) < time.monotonic() - seconds

    def extra_time(self, nodes: Collection[int], allowed: float, overdue: float) -> float:
        """Enough to leave `allowed` seconds since any of these was last out of reach.

        A deadline also waits until each has been heard from after it.
        """
        now = time.monotonic()
        if any(self.is_silent(node) or self._heard_at[node] < now - overdue for node in nodes):
            return RECHECK_TIME
        return max([0, *(self._troubled_at[node] + allowed - now for node in nodes)])
