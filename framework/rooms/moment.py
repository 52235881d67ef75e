"""A match at one time, and the part of it that each seat may know."""

from collections.abc import Sequence
from functools import lru_cache

from mypy_extensions import mypyc_attr

from gameserver.framework.match.event_log import EventLog, visible_events
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.match.news import Step
from gameserver.framework.rooms import events
from gameserver.framework.rooms.events import Numbers, Recorded, Shown
from gameserver.framework.rooms.info import Clocks, Member, RoomInfo
from gameserver.framework.rules.entries import (
    Called,
    Emitted,
    Entry,
    Ticked,
    Timer,
)
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.secrecy import visible, visible_line
from gameserver.framework.rules.views import Views
from gameserver.framework.values import Json, replace


@mypyc_attr(acyclic=True)
class Moment:
    """A match at one time, from which each seat's part is taken."""

    def __init__(
        self, referee: Referee, at: int, used: float, views: Views | None, numbers: list[int]
    ) -> None:
        """Without `views`, nobody needs to see the state. `numbers` are the seats' decisions."""
        self.referee = referee
        self.events: tuple[Emitted, ...] = ()
        """Those that go out with it."""
        self.undone: EventLog | None = None
        """The match's events, if an undo has just taken some back."""
        self._numbers = numbers
        self._at = at
        self._used = used
        self._views = views
        self._clocks: Clocks | None = None
        self._clocks_for: tuple[int, ...] | None = None
        self._last: Recorded | None = None
        self._is_open: bool | None = None  # whether all may know all of its entry

    def view(self, seat: int | None) -> Json:
        return None if self._views is None else self.referee.view(seat, self._views)

    def on_turn(self, seat: int | None) -> tuple[int, ...]:
        return self.referee.position.on_turn_for(seat)

    def undo_seat(self, seat: int | None) -> int | None:
        own = self.referee.position.undo_seat
        return own if own >= 0 and (own == seat or not self.referee.rules.has_secrets) else None

    def standing_events(self, seat: int | None) -> tuple[Emitted, ...] | None:
        log = self.undone
        return log.shown_to(seat) if log and visible_events(log.withdrawn, seat) else None

    def has_events_for(self, seat: int | None) -> bool:
        return bool(visible_events(self.events, seat)) or self.standing_events(seat) is not None

    def shown(self, step: Step | None, seat: int | None, view: Json) -> Shown:
        now = self.on_turn(seat), self.clocks(seat), self.lapsed(step, seat)
        question, events = (
            self.referee.position.question_for(seat),
            visible_events(self.events, seat),
        )
        return Shown(view, *now, question, events, self.undo_seat(seat), self.standing_events(seat))

    def started(
        self, match: MatchInfo, by: Member | None, seat: int | None, line: Sequence[Entry]
    ) -> events.Started:
        now = self.on_turn(seat), self.view(seat), visible_line(line, seat), self.clocks(seat)
        question, seen = self.referee.position.question_for(seat), visible_events(self.events, seat)
        return events.Started(match, by, *now, self.decisions(seat), question, seen)

    def decisions(self, seat: int | None) -> Numbers:
        """In a game with secrets, another seat's number would tell how often it has acted."""
        is_open = not self.referee.rules.has_secrets
        return tuple([n if is_open or s == seat else None for s, n in enumerate(self._numbers)])

    def lapsed(self, step: Step | None, seat: int | None) -> Numbers:
        """The numbers, if the step has changed one that this seat may know."""
        if step is None or not step.lapsed:
            return ()
        return (
            self.decisions(seat)
            if seat in step.lapsed or not self.referee.rules.has_secrets
            else ()
        )

    def clocks(self, seat: int | None) -> Clocks | None:
        if (running := self.on_turn(seat)) is not self._clocks_for:
            self._clocks_for, self._clocks = running, self._read_clocks(running)
        return self._clocks

    def _read_clocks(self, running: tuple[int, ...]) -> Clocks | None:
        position = self.referee.position
        is_untouched = not (self._used or position.banks or position.timers or position.seat_times)
        is_untouched = is_untouched and not position.spent
        if is_untouched and not self.referee.rules.is_realtime:
            return _full_clocks(position.allowance(0), position.seat_count)
        at = self._at if position.wait is None else position.turn_began  # as they stand still
        timers = {it.name: _seconds((it.due - at) / 1000) for it in self.public_timers()}
        if self.referee.rules.is_realtime and position.wait is None:
            has_waited = self.referee.rules.waits and position.step == 0  # its clocks must stop
            return Clocks((), (), timers) if timers or has_waited else None
        left: list[float] = []
        banks: list[float] = []
        for each in range(position.seat_count):
            used = self._used if self._used and each in running else 0.0
            is_known = each in running or not self.referee.rules.has_secrets
            allowance = position.allowance(each) if is_known else position.whole_allowance(each)
            left.append(_seconds(allowance - used))
            if position.banks:
                banks.append(_seconds(position.banks[each] / 1000 - used))
        return Clocks(tuple(left), tuple(banks) if banks else (), timers)

    def public_timers(self) -> tuple[Timer, ...]:
        timers = self.referee.position.timers
        if timers and self.referee.rules.has_secrets:
            return tuple([each for each in timers if each.is_public])
        return timers

    def recorded(self, room: RoomInfo, step: Step, seat: int | None, view: Json) -> Recorded | None:
        """Seats that may know the same get one event, which their adapters then encode once."""
        entry, rules, last = step.entry, self.referee.rules, self._last
        if self._is_open is None:
            is_told = step.is_last and not (rules.secret_record or isinstance(entry, Called))
            may_hide = rules.tells_seats_apart
            self._is_open = not may_hide or is_told or visible(entry, None) is entry
        seen = entry if self._is_open else visible(entry, seat)
        if seen is None:
            return None
        position, on_turn, decisions = (
            self.referee.position,
            self.on_turn(seat),
            self.lapsed(step, seat),
        )
        is_own = bool(self.events) or position.wait is not None or position.undo_seat >= 0
        is_own = is_own or self.undone is not None
        is_alike = last is not None and last.entry is seen and last.view is view and not is_own
        if last is None or not (
            is_alike and last.on_turn is on_turn and last.decisions == decisions
        ):
            member = member_at(room, seat_in(entry)) if last is None else last.member
            clocks = self.clocks(seat) if self._views and room.match is not None else None
            number = None if rules.has_secrets else step.number
            last = Recorded(seen, member, on_turn, step.is_last, view, number, clocks, decisions)
            if is_own:
                last = replace(
                    last,
                    question=position.question_for(seat),
                    events=visible_events(self.events, seat),
                    undo_seat=self.undo_seat(seat),
                    standing_events=self.standing_events(seat),
                )
            self._last = last
        return last


@lru_cache(maxsize=256)
def _full_clocks(seconds: float, seats: int) -> Clocks:
    """Without banks or timers, every turn begins with the same clocks."""
    return Clocks((_seconds(seconds),) * seats, (), {})


def _seconds(seconds: float) -> float:
    return int(max(0.0, seconds) * 1000 + 0.5) / 1000


def seat_in(entry: Entry) -> int:
    return -1 if isinstance(entry, Ticked) else getattr(entry, "seat", -1)


def seat_of(room: RoomInfo, member: Member) -> int | None:
    """While the room waits there are no seats yet, and the rules know a member by its slot."""
    return member.slot if room.match is None else member.seat


def member_at(room: RoomInfo, seat: int) -> Member | None:
    for member in room.members if seat >= 0 else ():
        if seat_of(room, member) == seat:
            return member
    return None
