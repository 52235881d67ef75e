"""Makes a failing sequence as short as it can."""

import time
from collections.abc import Callable, Iterator

from gameserver.framework.rules.entries import Entry
from gameserver.tools.authoring.faults import Finding

Steps = tuple[Entry, ...]

_CPU_SECONDS = 10


def shrink(finding: Finding, retry: Callable[[Steps], Finding | None]) -> Finding:
    """Cut until no cut keeps the fault. `retry` gives the fault that some steps lead to."""
    deadline = time.process_time() + _CPU_SECONDS
    tried: set[str] = set()
    while True:
        for steps in _shorter(finding.steps):
            if time.process_time() > deadline:
                return finding
            if (key := repr(steps)) not in tried:
                tried.add(key)
                found = retry(steps)
                if found is not None and found.fault.kind is finding.fault.kind:
                    finding = found
                    break
        else:
            return finding


def _shorter(steps: Steps) -> Iterator[Steps]:
    """The boldest cuts first."""
    length = len(steps)
    sizes = [2**power for power in range(length.bit_length())]
    yield from (steps[: size - 1] for size in sizes)
    for size in reversed(sizes):
        for start in range(0, length - size + 1, 1 if size <= 4 else size):
            yield steps[:start] + steps[start + size :]
    # A lone cut would hand all later moves to the other seat.
    for second in range(length):
        for first in range(max(0, second - 8), second - 1):
            yield steps[:first] + steps[first + 1 : second] + steps[second + 1 :]
