"""Has the daemon's heavy work give way to the reactor when the cores are full.

This is only for work that does not need the GIL. A thread that was made to wait while it held the
GIL would hold up the reactor too.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

# Steps of niceness. More would let any other busy program on the machine starve this work.
AWAITED = 7
"""For hashes and replays, which a visitor waits for."""
BOTS = 10


def give_way(process: int, steps: int) -> None:
    with suppress(OSError):  # it may have ended already
        own = os.getpriority(os.PRIO_PROCESS, os.getpid())
        os.setpriority(os.PRIO_PROCESS, process, own + steps)


def giving_way(work: Callable[[], Any]) -> Any:
    """Call this in a thread of a pool. Only on Linux has a thread a niceness of its own."""
    if sys.platform == "linux":
        give_way(threading.get_native_id(), AWAITED)
    return work()
