"""What a start would do with the rooms in the store. It only reads."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from gameserver.framework.lobby import judging
from gameserver.framework.lobby.judging import Verdict
from gameserver.framework.lobby.review import in_words
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage.database import Connection, transaction
from gameserver.framework.storage.sql import suspensions

_BATCH = 100
_BANNER_TIME = 2.0


@dataclass
class Forecast:
    unchanged: int = 0
    unreadable: int = 0
    changed: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By game and by what happens."""
    suspended: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By game and reason."""
    traces: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)
    """For each of those, where the author's code first failed."""

    def add(self, verdict: Verdict) -> None:
        if verdict.reason is not None:
            self.suspended[verdict.game, verdict.reason] += 1
            self.traces.setdefault((verdict.game, verdict.reason), verdict.trace)
        elif not verdict.rules:
            self.unreadable += 1
        elif verdict.change:
            self.changed[verdict.game, verdict.change] += 1
        else:
            self.unchanged += 1


def verdicts(db: Connection, games: Mapping[str, Rules], rooms: list[int]) -> Iterator[Verdict]:
    """Each read is short, so a daemon that runs on this store is not held up."""
    for first in range(0, len(rooms), _BATCH):
        for stored in transaction(db, suspensions.read_rooms, rooms[first : first + _BATCH]):
            yield judging.judge(games, stored, is_retried=True)


def warnings(db: Connection, games: Mapping[str, Rules]) -> list[str]:
    """For the banner, which cannot wait long, and so skips the rooms that know these rules."""
    rooms = transaction(db, suspensions.in_doubt, judging.marks_of(games))
    forecast, deadline, judged = Forecast(), time.monotonic() + _BANNER_TIME, 0
    for verdict in takewhile(lambda _: time.monotonic() < deadline, verdicts(db, games, rooms)):
        forecast.add(verdict)
        judged += 1
    lines = [f"Warning: {in_words(*cause, count)}" for cause, count in forecast.suspended.items()]
    if judged < len(rooms):
        rest = f"{len(rooms) - judged:,} more matches"
        lines.append(f"{rest} have yet to be checked against the rules. The log will say more.")
    return lines
