"""The log as JSON lines, for `twistd --logger`."""

import sys
from typing import cast

from twisted.logger import ILogObserver, LogEvent, eventAsText, jsonFileLogObserver
from zope.interface import provider


def json_lines() -> ILogObserver:
    """Twisted's own JSON, with the `message` and `level` that log collectors look for."""
    write = jsonFileLogObserver(sys.stdout, recordSeparator="")

    @provider(ILogObserver)
    def observe(event: LogEvent) -> None:
        message = eventAsText(event, includeTimestamp=False, includeSystem=False)
        write({**event, "message": message, "level": event["log_level"].name})

    return cast(ILogObserver, observe)
