"""A record made ready to watch: its timeline, and the position at any step of it."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf
from typing import cast

from cachetools import LRUCache
from pydantic_core import to_json

from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import DRAWING, Drawing, with_names
from gameserver.framework.rules.entries import Acted, Failed, Ticked, TimedOut
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.secrecy import visible
from gameserver.framework.values import JsonObject
from gameserver.server.replays.colours import seat_colours, seat_names
from gameserver.server.replays.narration import lines_of
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.past import NO_POSITION, Past
from gameserver.server.replays.record import Record
from gameserver.server.replays.timeline import PAGE, Step, Timeline, in_words

_BYTES_PER_PAGE = 512 * 1024
_WORDING_TIME = 1.0
_NO_OPENING = {
    None: "It was saved before its end, when its opening position was still secret.",
    "secret_record": "This game keeps its secrets after the end, so the file has no opening.",
    "private": "Its rules used an identity or the result of a call, which no file holds.",
}


def why_no_positions(record: Record, rules: Rules | None) -> str | None:
    if rules is None:
        return f"The rules of {record.game} are not installed here."
    if rules.for_version(record.rules_version) is None:
        return _other_version(record, rules)
    if record.opening is None:
        return _NO_OPENING[record.withheld]
    return None


def why_no_replay(record: Record, rules: Rules | None) -> str | None:
    """Why these rules cannot play its moves again from the opening."""
    if rules is not None and record.is_revised:
        return "Its rules were changed while it was played."
    if rules is not None and own_rules(record, rules).version != record.rules_version:
        return _other_version(record, rules)
    return why_no_positions(record, rules)


def own_rules(record: Record, newest: Rules) -> Rules:
    return newest.for_version(record.rules_version) or newest


def _other_version(record: Record, rules: Rules) -> str:
    then, now = record.rules_version, rules.version
    return f"It was played by version {then} of the rules, and this is version {now}."


class Replay:
    """Positions are worked out only when asked for. Whatever the rules do, the history stays."""

    record: Record
    timeline: Timeline
    rules: Rules | None

    def __init__(self, record: Record, newest: Rules | None) -> None:
        self._newest = newest
        self._load(record)

    def follow(self, record: Record) -> None:
        """Take up a later record of the same match."""
        fresh = Packed.of(record.entries[len(self.record.entries) :])
        if record.outcome != self.record.outcome or any(
            map(fresh.count_kind, ("undone", "revised"))
        ):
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
            "is_open": record.is_open,
            "has_private_events": timeline.has_private_lines,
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
                frame = _frame(referee, seat, self.record.is_open)
            except NO_POSITION:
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
        except NO_POSITION:
            self._give_up(last)
            return None

    def problem(self, step: int) -> str | None:
        """Why there is no position for this step."""
        step = min(step, len(self.timeline) - 1)
        if (
            self._problem is None
            and self._lost
            and step >= self._lost.get(self._stored_at(step), inf)
        ):
            # The rule's own words are left out: in a running match they might quote a secret.
            return "The rules that are installed cannot show this position."
        return self._problem

    def failures(self) -> Iterator[tuple[Failed, Referee | None]]:
        """Where the rules failed as it was played, each with the referee that stood before it."""
        entries = self.timeline.entries
        for number in entries.numbers_of("failed"):
            referee = None
            with suppress(*NO_POSITION):
                referee = self._past.playable_after(entries, number) if self._past else None
            yield cast(Failed, entries[number]), referee

    def _steps(self, since: int) -> Iterator[Step]:
        """A page of them. It stops short, even at none, if wording the moves takes long."""
        deadline = time.monotonic() + _WORDING_TIME
        with suppress(TimeoutError):
            for step in self.timeline.page(since, partial(self._word, deadline), self.record.names):
                yield step
                if self._words and time.monotonic() > deadline:
                    return

    def _word(self, deadline: float, number: int, move: Acted | TimedOut) -> str:
        if self.rules is None or not self.rules.words_moves:
            waits = self.rules is not None and self.rules.waits  # a choice may name a player
            return with_names(in_words(move), self.record.names) if waits else in_words(move)
        if number not in self._words:
            self._words[number] = in_words(move, self._move_texts(number, move, deadline))
        return with_names(self._words[number], self.record.names)

    def _move_texts(self, number: int, move: Acted | TimedOut, deadline: float) -> list[str | None]:
        step = bisect_right(self.timeline.ends, number)
        if self.problem(step):
            return []
        try:
            referee = self._play_to(number + 1, deadline)
        except NO_POSITION:
            self._give_up(step)
            return []
        if referee is None:
            raise TimeoutError
        try:
            return guard.run(queries.move_text, referee.position, move)
        except RuleError:  # `gameserver check` reports it
            return []

    def _load(self, record: Record) -> None:
        self.record, self.rules = record, self._newest and own_rules(record, self._newest)
        entries, is_open = Packed.of(record.entries), record.is_open
        undos = [each for each in entries.of_kind("undone") if is_open or visible(each, None)]
        self._revision = len(undos) + (record.outcome is not None)
        self._is_realtime = self.rules.is_realtime if self.rules else _looks_realtime(record)
        waits = self.rules is not None and self.rules.waits
        self.timeline = Timeline(
            is_realtime=self._is_realtime,
            is_open=is_open,
            follows_hidden=is_open or waits or record.is_secret,
            opening=lines_of(record.opening.events if record.opening else ()),
            replayed=record.narration,
        )
        self.timeline.extend(entries.standing())
        self._problem = why_no_positions(record, self._newest)
        self._past: Past | None = None
        if self._newest is not None and record.opening is not None and not self._problem:
            self._past = Past(self._newest, record, record.opening)
        self._lost: dict[int, int] = {}
        """By stored position, the first step from there on that the rules cannot show."""
        self._words: LRUCache[int, str] = LRUCache(PAGE)

    def _stored_at(self, step: int) -> int:
        return self.timeline.entries.last_stored(self.timeline.ends[step])

    def _give_up(self, step: int) -> None:
        step = min(step, len(self.timeline) - 1)
        self._lost[self._stored_at(step)] = step

    def _seek(self, step: int, deadline: float) -> Referee | None:
        return None if self.problem(step) else self._play_to(self.timeline.ends[step], deadline)

    def _play_to(self, count: int, deadline: float) -> Referee | None:
        return self._past.after(self.timeline.entries, count, deadline) if self._past else None


def _frame(referee: Referee, seat: int | None, is_over: bool) -> bytes:
    drawing = referee.drawing(seat)
    frame = {
        "drawing": drawing and DRAWING.dump_python(drawing, mode="json", exclude_none=True),
        "view": None if drawing else referee.view(seat),
        "on_turn": referee.position.on_turn if is_over else referee.position.on_turn_for(seat),
        "playing": referee.position.playing,
    }
    return to_json(frame, inf_nan_mode="null")


def _looks_realtime(record: Record) -> bool:
    return any(type(e) is Ticked or (type(e) is Acted and e.transient) for e in record.entries)
