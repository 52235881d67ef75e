"""The audit log: who signed up, who failed to log in, and what the operator did."""

import json

from twisted.logger import Logger, LogLevel

from gameserver.framework.log_quota import LogQuota
from gameserver.framework.text import printable, storable
from gameserver.framework.timing import GameTime

LINES_PER_ADDRESS = 50
LINES_IN_ALL = 250
"""Of those that a visitor can cause again and again, in one period."""

_LONGEST_VALUE = 300

log = Logger(namespace="gameserver.audit")


class Audit:
    def __init__(self, time: GameTime) -> None:
        self.quota = LogQuota(time, LINES_PER_ADDRESS, LINES_IN_ALL, self._report_left_out)

    def record(self, action: str, address: str, **details: str) -> None:
        """For what only the operator can do, or what adds to the store as well."""
        given = {"address": address, **details}
        fields = {key: storable(value, _LONGEST_VALUE) for key, value in given.items() if value}
        # Quoted, so that no name can pass for another field or another line.
        text = " ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in fields.items())
        log.emit(LogLevel.info, "{action} {text}", action=action, text=printable(text), **fields)

    def record_limited(self, action: str, address: str, **details: str) -> None:
        """For what a visitor can repeat. Past the limits it is only counted."""
        if self.quota.take(address):
            self.record(action, address, **details)

    def login_failed(self, address: str, name: str, reason: str) -> None:
        self.record_limited("login_failed", address, name=name, reason=reason)

    def _report_left_out(self, lines: int, most_from: str) -> None:
        self.record("left_out", "", lines=str(lines), most_from=most_from)
