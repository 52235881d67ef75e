"""A record made ready to watch: its timeline, and the position at any step of it."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf
from operator import itemgetter

from cachetools import LRUCache
from pydantic_core import to_json

from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import DRAWING, Drawing, with_names
from gameserver.framework.rules.entries import Acted, Ticked, TimedOut
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.values import JsonObject
from gameserver.server.replays.colours import seat_colours, seat_names
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.record import Record
from gameserver.server.replays.timeline import PAGE, Step, Timeline, in_words

_BYTES_PER_PAGE = 512 * 1024
_ENTRIES_PER_BOOKMARK = 2000
_WORDING_TIME = 1.0


def why_no_positions(record: Record, rules: Rules | None) -> str | None:
    if rules is None:
        return f"The rules of {record.game} are not installed here."
    if rules.game.version != record.rules_version:
        then, now = record.rules_version, rules.game.version
        return f"It was played by version {then} of the rules, and this is version {now}."
    if record.opening is None:
        return "It was saved before its end, when its opening position was still secret."
    return None


class Replay:
    """Positions are worked out only when asked for. Whatever the rules do, the history stays."""

    record: Record
    timeline: Timeline

    def __init__(self, record: Record, rules: Rules | None) -> None:
        self.rules = rules
        self._load(record)

    def follow(self, record: Record) -> None:
        """Take up a later record of the same match."""
        fresh = Packed.of(record.entries[len(self.record.entries) :])
        if record.outcome != self.record.outcome or fresh.count_kind("undone"):
            self._load(record)
        else:
            self.record = record
            self.timeline.extend(fresh)

    def describe(self, since: int) -> JsonObject:
        """The match, and a page of its steps. Steps of another `revision` are void."""
        record, timeline, roles = self.record, self.timeline, seat_names(self.rules)
        players = [
            {
                "name": player.name,
                "protocol": player.protocol,
                "guest": player.guest,
                "role": roles[seat] if seat < len(roles) else None,
                "statistics": timeline.statistics[seat].summary(),
            }
            for seat, player in enumerate(record.players)
        ]
        return {
            "game": record.game,
            "realtime": self._is_realtime,
            "has_secrets": self.rules is not None and self.rules.has_secrets,
            "refereed": record.refereed,
            "started_at": record.started_at,
            "status": record.status,
            "outcome": record.outcome,
            "verdict": record.verdict,
            "players": players,
            "colours": seat_colours(self.rules),
            "revision": self._revision,
            "step_count": len(timeline),
            "steps": [{"at": step.at, "notes": step.notes} for step in self._steps(since)],
        }

    def frames(self, start: int, count: int, seat: int | None, seconds: float) -> Iterator[bytes]:
        """As JSON. They stop short, even at none, when time or space runs out or at a `problem`."""
        deadline, size = time.monotonic() + seconds, 0
        for step in range(start, min(start + count, len(self.timeline))):
            try:
                if size > _BYTES_PER_PAGE or (referee := self._seek(step, deadline)) is None:
                    return
                frame = _frame(referee, seat, self.record.outcome is not None)
            except (IllegalMove, RuleError):
                self._give_up(step)
                return
            size += len(frame)
            yield frame
            if time.monotonic() > deadline:
                return

    def last_drawing(self) -> Drawing | None:
        last = len(self.timeline) - 1
        try:
            referee = self._seek(last, inf)
            return referee.drawing(None) if referee else None
        except (IllegalMove, RuleError):
            self._give_up(last)
            return None

    def problem(self, step: int) -> str | None:
        """Why there is no position for this step."""
        return self._problem if step >= self._first_lost else None

    def _steps(self, since: int) -> Iterator[Step]:
        """A page of them. It stops short, even at none, if wording the moves takes long."""
        deadline = time.monotonic() + _WORDING_TIME
        with suppress(TimeoutError):
            for step in self.timeline.page(since, partial(self._word, deadline)):
                yield step
                if self._words and time.monotonic() > deadline:
                    return

    def _word(self, deadline: float, number: int, move: Acted | TimedOut) -> str:
        if self.rules is None or not self.rules.words_moves:
            return in_words(move)
        if number not in self._words:
            self._words[number] = in_words(move, self._move_texts(number, move, deadline))
        return with_names(self._words[number], self.record.names)

    def _move_texts(self, number: int, move: Acted | TimedOut, deadline: float) -> list[str | None]:
        step = bisect_right(self.timeline.ends, number)
        if self.problem(step):
            return []
        try:
            referee = self._play_to(number + 1, deadline)
        except (IllegalMove, RuleError):
            self._give_up(step)
            return []
        if referee is None:
            raise TimeoutError
        try:
            return guard.run(queries.move_text, referee.position, move)
        except RuleError:  # `gameserver check` reports it
            return []

    def _load(self, record: Record) -> None:
        self.record = record
        entries, is_over = Packed.of(record.entries), record.outcome is not None
        self._revision = entries.count_kind("undone") + is_over
        self._is_realtime = self.rules.is_realtime if self.rules else _looks_realtime(record)
        self.timeline = Timeline(is_realtime=self._is_realtime, is_over=is_over)
        self.timeline.extend(entries.standing())
        self._problem = why_no_positions(record, self.rules)
        self._first_lost = 0 if self._problem else inf
        self._bookmarks: list[tuple[int, Referee]] = []
        self._next_bookmark = 0
        self._referee: Referee | None = None
        self._played = 0
        self._words: LRUCache[int, str] = LRUCache(PAGE)

    def _give_up(self, step: int) -> None:
        # The rule's own words are left out: in a running match they might quote a secret.
        self._problem = "The rules that are installed cannot show this position."
        self._first_lost, self._referee = step, None

    def _seek(self, step: int, deadline: float) -> Referee | None:
        return None if self.problem(step) else self._play_to(self.timeline.ends[step], deadline)

    def _play_to(self, target: int, deadline: float) -> Referee | None:
        """The referee after so many entries. If time runs out, the next call carries on."""
        if not self._bookmarks:
            assert self.rules is not None
            assert self.record.opening is not None
            self._bookmark(0, Referee.replay(self.rules, self.record.opening))
        passed = bisect_right(self._bookmarks, target, key=itemgetter(0))
        played, nearest = self._bookmarks[passed - 1]
        if self._referee is None or not played <= self._played <= target:
            self._played, self._referee = played, nearest.copy()
        while self._played < target:
            self._referee.apply(self.timeline.entries[self._played])
            self._played += 1
            if self._played == self._next_bookmark:
                self._bookmark(self._played, self._referee.copy())
            if self._played < target and time.monotonic() > deadline:
                return None
        return self._referee

    def _bookmark(self, played: int, referee: Referee) -> None:
        """The larger the state, the further apart, so they take no more memory than the entries."""
        self._bookmarks.append((played, referee))
        size = len(to_json(referee.state()))
        self._next_bookmark = played + max(_ENTRIES_PER_BOOKMARK, size // 2)


def _frame(referee: Referee, seat: int | None, is_over: bool) -> bytes:
    drawing = referee.drawing(seat)
    frame = {
        "drawing": drawing and DRAWING.dump_python(drawing, mode="json", exclude_none=True),
        "view": None if drawing else referee.view(seat),
        "on_turn": referee.position.on_turn if is_over else referee.position.on_turn_for(seat),
    }
    return to_json(frame, inf_nan_mode="null")


def _looks_realtime(record: Record) -> bool:
    return any(type(e) is Ticked or (type(e) is Acted and e.transient) for e in record.entries)
