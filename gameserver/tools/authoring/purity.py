"""Notices a rule that reads the clock or unseeded chance.

Comparing with a replay would not be enough: one that follows within microseconds sees the same
date, and the same answer to "have 30 seconds passed?".
"""

import gc
import os
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from cProfile import Profile
from datetime import date, datetime
from types import FrameType
from typing import Any

from gameserver.tools.authoring.faults import Fault, Kind

_CLOCK = "reads the clock, which a replay finds at another time. Use table.now or a timer."
_CHANCE = "uses chance that the match's seed does not fix. Use turn.random or table.random."

_SOURCES: dict[object, str] = {
    **dict.fromkeys((random.random, random.getrandbits, os.urandom), _CHANCE),
    **dict.fromkeys((time.time, time.monotonic, time.perf_counter), _CLOCK),
    **dict.fromkeys((time.time_ns, time.monotonic_ns, time.perf_counter_ns), _CLOCK),
    **dict.fromkeys((datetime.now, datetime.utcnow, datetime.today, date.today), _CLOCK),
}


@contextmanager
def watching() -> Iterator[None]:
    """Raises a `Fault` afterwards, which names the first line that did so."""
    complaints: list[str] = []

    def notice(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and function in _SOURCES and (caller := _responsible(frame)):
            place = f"{caller.f_code.co_filename}:{caller.f_lineno}"
            complaints.append(f"{place}: It {_SOURCES[function]}")

    earlier: Any = sys.getprofile()
    was_collecting = gc.isenabled()
    gc.disable()  # a collector's callback may read the clock, and would be taken for the rule
    sys.setprofile(notice)
    try:
        yield
    finally:
        if isinstance(earlier, Profile):  # written in C, and so no function to hand back
            earlier.enable()
        else:
            sys.setprofile(earlier)
        if was_collecting:
            gc.enable()
        if complaints:
            raise Fault(Kind.UNREPEATABLE, complaints[0])


def _responsible(frame: FrameType | None) -> FrameType | None:
    """The innermost caller outside the standard library, unless it only writes to a log."""
    while frame is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package in ("logging", "twisted", "importlib"):
            return None
        if package not in sys.stdlib_module_names:
            return frame
        frame = frame.f_back
    return None
