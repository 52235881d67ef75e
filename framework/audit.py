"""The audit log: who signed up, who failed to log in, and what the operator did."""

import json
from collections import Counter

from twisted.logger import Logger, LogLevel

from gameserver.framework.text import printable, storable
from gameserver.framework.timing import GameTime

PERIOD = 600
LINES_PER_ADDRESS = 50
LINES_IN_ALL = 250
"""Of those that a visitor can cause again and again, in one period."""

_LONGEST_VALUE = 300
_ADDRESSES_NAMED = 5

log = Logger(namespace="gameserver.audit")


class Audit:
    def __init__(self, time: GameTime) -> None:
        self._reactor = time.reactor
        self._period_ends = 0.0
        self._written = Counter[str]()
        self._left_out = Counter[str]()

    def record(self, action: str, address: str, **details: str) -> None:
        """For what only the operator can do, or what adds to the store as well."""
        given = {"address": address, **details}
        fields = {key: storable(value, _LONGEST_VALUE) for key, value in given.items() if value}
        # Quoted, so that no name can pass for another field or another line.
        text = " ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in fields.items())
        log.emit(LogLevel.info, "{action} {text}", action=action, text=printable(text), **fields)

    def record_limited(self, action: str, address: str, **details: str) -> None:
        """For what a visitor can repeat. Past the limits it is only counted."""
        now = self._reactor.seconds()
        if now >= self._period_ends:
            self._period_ends = now + PERIOD
            self._written.clear()
        if self._written[address] < LINES_PER_ADDRESS and self._written.total() < LINES_IN_ALL:
            self._written[address] += 1
            self.record(action, address, **details)
            return
        if not self._left_out:
            self._reactor.callLater(self._period_ends - now, self.report_left_out)
        is_counted_apart = address in self._left_out or len(self._left_out) < LINES_IN_ALL
        self._left_out[address if is_counted_apart else "others"] += 1

    def login_failed(self, address: str, name: str, reason: str) -> None:
        self.record_limited("login_failed", address, name=name, reason=reason)

    def report_left_out(self) -> None:
        counts, self._left_out = self._left_out, Counter()
        if counts:
            most = ", ".join(f"{a} ({n})" for a, n in counts.most_common(_ADDRESSES_NAMED))
            self.record("left_out", "", lines=str(counts.total()), most_from=most)
