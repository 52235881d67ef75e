"""A match's position after any of its entries: as it was stored, or else as the rules play it."""

import time
from bisect import bisect_right
from dataclasses import replace
from math import inf
from operator import itemgetter

from pydantic_core import to_json

from gameserver.framework.match import positions
from gameserver.framework.rules import guard, snapshots
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Opening, Revised
from gameserver.framework.rules.exact_reader import Misfit
from gameserver.framework.rules.fitting import fit, with_known_options
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.snapshots import Fields
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.record import Record

NO_POSITION = IllegalMove, RuleError, Misfit

_ENTRIES_PER_BOOKMARK = 2000


class Past:
    def __init__(self, newest: Rules, record: Record, opening: Opening) -> None:
        self._newest = newest
        self._opening = opening
        self._outcome = record.outcome
        first = next(Packed.of(record.entries).of_kind("revised"), None)
        self._first_version = first.was if isinstance(first, Revised) else record.rules_version
        self._stored: tuple[int, Fields] = 0, {}
        self._bookmarks: list[tuple[int, Referee]] = []
        self._next_bookmark = 0
        self._referee: Referee | None = None
        self._played = 0

    def after(self, entries: Packed, count: int, deadline: float) -> Referee | None:
        """If time runs out, the next call carries on. Raises one of `NO_POSITION`."""
        referee, self._referee = self._referee, None  # an error may leave it anywhere
        start = entries.last_stored(count)
        passed = bisect_right(self._bookmarks, count, key=itemgetter(0))
        marked, nearest = self._bookmarks[passed - 1] if passed else (-1, None)
        if referee is None or not max(start, marked) <= self._played <= count:
            if nearest is not None and marked >= start:
                self._played, referee = marked, nearest.copy()
            elif start:
                self._played, referee = start, self._fitted(self._stored_after(entries, start))
            else:
                self._played, referee = 0, self._at_opening(entries)
                self._bookmark(referee.copy())
        if self._played < count and not start and referee.rules.version != self._first_version:
            raise Misfit("only its own version can play these moves")
        while self._played < count:
            referee.apply(entries[self._played])
            self._played += 1
            if self._played == self._next_bookmark and not start:
                self._bookmark(referee.copy())
            if self._played < count and time.monotonic() > deadline:
                break
        self._referee = referee
        return referee if self._played == count else None

    def playable_after(self, entries: Packed, count: int) -> Referee | None:
        """Play can go on from it: a rule that was waiting there is run again."""
        start = entries.last_stored(count)
        while start and self._stored_after(entries, start).get(snapshots.WAITING):
            start = entries.last_stored(start - 1)
        if (stood := self.after(entries, start, inf)) is None:
            return None
        if not start and self._opening.is_waiting and stood.position.wait is None:
            raise Misfit("setup no longer waits as it did")
        referee = stood.copy()
        for entry in entries[start:count]:
            referee.apply(entry)
        return referee

    def _stored_after(self, entries: Packed, count: int) -> Fields:
        known, stored = self._stored
        # A visitor's file may hold anything as a patch.
        stored = guard.run(positions.stored_after, entries.positions, count, known, stored)
        self._stored = count, stored
        return stored

    def _at_opening(self, entries: Packed) -> Referee:
        rules = self._rules_for(self._first_version)
        try:
            if rules.version == self._first_version:
                return Referee.replay(rules, with_known_options(rules, self._opening))
        except (IllegalMove, RuleError):
            if not entries.has_positions:
                raise
        return self._fitted(snapshots.of_opening(self._first_version, self._opening))

    def _fitted(self, stored: Fields) -> Referee:
        rules = self._rules_for(guard.run(lambda: int(stored["version"])))
        opening = replace(self._opening, lasting=None)
        return Referee(rules, guard.run(fit, rules, opening, stored, self._outcome).position)

    def _rules_for(self, version: int) -> Rules:
        if (rules := self._newest.for_version(version)) is None:
            raise Misfit(f"version {version} is not loaded")
        return rules

    def _bookmark(self, referee: Referee) -> None:
        """The larger the state, the further apart, so they take no more memory than the entries."""
        self._bookmarks.append((self._played, referee))
        size = len(to_json(referee.state()))
        self._next_bookmark = self._played + max(_ENTRIES_PER_BOOKMARK, size // 2)
