"""Shares the processor's cores among the matches that run at once, and among their bots."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

Cores = Sequence[int]


def share_cores(cores: Cores, matches: int, seats: int) -> list[list[Cores]]:
    """For each match that runs at once, each seat's cores. Every seat gets equally many.

    With too few for that, a match's bots share its cores. With fewer still, all share all.
    """
    if size := len(cores) // (matches * seats):
        parts = [cores[start : start + size] for start in range(0, size * matches * seats, size)]
        return [parts[match * seats : (match + 1) * seats] for match in range(matches)]
    size = len(cores) // matches
    return [[cores[match * size : (match + 1) * size]] * seats for match in range(matches)]


def usable_cores() -> Cores:
    """The two threads of one physical core are neighbours, so that one bot gets both."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    return sorted(os.sched_getaffinity(0), key=lambda core: (_first_sibling(core), core))


def _first_sibling(core: int) -> int:
    path = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    return int(re.split(r"\D", path.read_text())[0]) if path.exists() else core
