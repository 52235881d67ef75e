"""How many lines visitors may cause in the log, so that a flood cannot fill the disk."""

from collections import Counter
from collections.abc import Callable

from twisted.logger import Logger

from gameserver.framework.timing import GameTime

PERIOD = 600
NOTES_PER_ADDRESS = 200
NOTES_IN_ALL = 1000
"""Of the lines about connections, in one period."""

_ADDRESSES_NAMED = 5

log = Logger(namespace="gameserver")


class LogQuota:
    """Lines past the limits are counted. `report` gets their number, and where most came from."""

    def __init__(
        self, time: GameTime, per_address: int, in_all: int, report: Callable[[int, str], None]
    ) -> None:
        self._reactor = time.reactor
        self._per_address = per_address
        self._in_all = in_all
        self._report = report
        self._period_ends = 0.0
        self._written = Counter[str]()
        self._left_out = Counter[str]()

    def take(self, address: str, is_local: bool = False) -> bool:
        """Whether one more line may be written. A local client has only the limit in all."""
        now = self._reactor.seconds()
        if now >= self._period_ends:
            self._period_ends = now + PERIOD
            self._written.clear()
        has_share = is_local or self._written[address] < self._per_address
        if has_share and self._written.total() < self._in_all:
            self._written[address] += 1
            return True
        if not self._left_out:
            self._reactor.callLater(self._period_ends - now, self.report_left_out)
        is_counted_apart = address in self._left_out or len(self._left_out) < self._in_all
        self._left_out[address if is_counted_apart else "others"] += 1
        return False

    def report_left_out(self) -> None:
        counts, self._left_out = self._left_out, Counter()
        if counts:
            most = ", ".join(f"{a} ({n})" for a, n in counts.most_common(_ADDRESSES_NAMED))
            self._report(counts.total(), most)


def quota_for_notes(time: GameTime) -> LogQuota:
    """Apart from the audit log's, so that broken clients cannot hide a failed login."""

    def report(lines: int, most_from: str) -> None:
        told = "Left out {lines} lines about connections, most from {most_from}"
        log.info(told, lines=lines, most_from=most_from)

    return LogQuota(time, NOTES_PER_ADDRESS, NOTES_IN_ALL, report)
