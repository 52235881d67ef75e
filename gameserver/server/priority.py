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

_NICENESS = 7
"""A fifth of the reactor's weight. With less, any busy program on the machine would starve it."""


def give_way(process: int) -> None:
    with suppress(OSError):  # it may have ended already
        own = os.getpriority(os.PRIO_PROCESS, os.getpid())
        os.setpriority(os.PRIO_PROCESS, process, own + _NICENESS)


def giving_way(work: Callable[[], Any]) -> Any:
    """Call this in a thread of a pool. Only on Linux has a thread a niceness of its own."""
    if sys.platform == "linux":
        give_way(threading.get_native_id())
    return work()
