"""Turns each change in a room into the events that each audience may have.

Live play, a player who comes back and a node that catches up all get what they see from here.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from mypy_extensions import mypyc_attr

from gameserver.framework.match.event_log import EventLog, dated, visible_events
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.match.match import Match
from gameserver.framework.match.news import News, Step
from gameserver.framework.match.positions import last_stored
from gameserver.framework.match.resuming import standing_after
from gameserver.framework.patches import UNCHANGED, diff
from gameserver.framework.players import Player
from gameserver.framework.rooms import events
from gameserver.framework.rooms.bus import Bus
from gameserver.framework.rooms.events import Envelope, Event, Numbers, Recorded, Shown
from gameserver.framework.rooms.info import Clocks, Member, RoomInfo, Scene
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import (
    Acted,
    Called,
    Emitted,
    Entry,
    Failed,
    Faulted,
    Revised,
    Ticked,
    Timer,
    Undone,
)
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.rules.secrecy import visible, visible_line
from gameserver.framework.rules.views import Views
from gameserver.framework.storage.records import StoredMatch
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
            member = _member_at(room, _seat_in(entry)) if last is None else last.member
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


@mypyc_attr(acyclic=True)
class _Told:
    """What an audience knows of a match with secrets, beside its entries."""

    def __init__(self, moment: Moment, seat: int | None, view: Json) -> None:
        position = moment.referee.position
        self.view = view
        self._playing = position.playing
        self._on_turn = moment.on_turn(seat)
        self._turns = position.turns if self._on_turn else 0
        self._timers = moment.public_timers()
        self._undo_seat = moment.undo_seat(seat)

    def is_same(self, other: "_Told") -> bool:
        return self._marks() == other._marks() and diff(self.view, other.view) is UNCHANGED

    def _marks(self) -> object:
        return self._playing, self._on_turn, self._turns, set(self._timers), self._undo_seat


class Broadcaster:
    def __init__(self, rules: Rules, roster: Roster, outbox: Outbox, bus: Bus) -> None:
        self._roster = roster
        self._outbox = outbox
        self._bus = bus
        self._sequence = self._entries = 0
        self.use(rules)

    def use(self, rules: Rules) -> None:
        self._tells_apart = rules.tells_seats_apart
        self._events: list[Emitted] = []  # until news with a view goes out
        self._waiting_views: dict[int | None, Json] = {}
        self._waits = rules.waits
        self._is_world = rules.is_world
        self._views = Views(rules.has_secrets)
        self._told: dict[int | None, _Told] = {}

    def tell(self, room: RoomInfo, event: Event) -> None:
        self._outbox.awaits_tick = False
        self._post(room, event, self._roster.everyone, True)

    def tell_players(self, room: RoomInfo, event: Event) -> None:
        self._post(room, event, self._roster.players_audience, False)

    def tell_connections(self, room: RoomInfo, event: Event) -> None:
        self._post(room, event, self._roster.everyone, False)

    def said(self, room: RoomInfo, event: events.Said, hearers: Collection[str] | None) -> None:
        self._outbox.is_secret = True
        roster = self._roster
        self._post(
            room, event, roster.reaching(roster.by_id if hearers is None else hearers), False
        )

    def started(self, room: RoomInfo, match: Match, by: Member | None) -> None:
        self._events.clear()
        moment = self._moment(match)
        moment.events = match.history.events.everything()
        is_apart = self._is_apart(moment)
        for member in [*room.members, None] if is_apart else [None]:
            seat = None if member is None else member.seat
            event = moment.started(match.info, by, seat, match.history.line)
            self._note(moment, seat, event.view)
            self._post_to(room, event, member, is_apart)

    def resumed(self, room: RoomInfo, match: Match) -> None:
        """Note what each audience will have, once it has come back to a match that was rebuilt."""
        if self._tells_apart:
            moment = self._moment(match)
            for member in [*room.members, None]:
                seat = None if member is None else member.seat
                self._note(moment, seat, moment.view(seat))

    def waiting_action(self, room: RoomInfo, referee: Referee, entry: Acted | None) -> None:
        """With None, the waiting room's state has changed because a member has left."""
        moment = Moment(referee, 0, 0.0, None, [])
        moment.events = referee.position.events if entry else ()
        is_apart = self._is_apart(moment)
        for member in [*room.members, None] if is_apart else [None]:
            slot = None if member is None else member.slot
            before = self._waiting_views.get(slot)
            view = self.waiting_view(referee, slot) if self._roster.sees_state else None
            event: Event | None = moment.recorded(room, Step(entry), slot, view) if entry else None
            if event is None and view is not None and diff(before, view) is not UNCHANGED:
                event = Shown(view)
            if event is not None:
                self._post_to(room, event, member, is_apart)

    def waiting_view(self, referee: Referee, slot: int | None) -> Json:
        """None if, before `setup`, the state is in no shape for the game's own `view`."""
        try:
            self._waiting_views[slot] = view = referee.view(slot)
        except RuleError:
            return None
        return view

    def report(self, room: RoomInfo, match: Match, news: News) -> None:
        step = news if isinstance(news, Step) else None
        if step is not None and step.events:
            self._events += dated(step.events, step.entry)
        if step is not None and not self._shows_view(step):
            self._entries = match.entries
            moment = Moment(match.referee, 0, 0.0, None, match.history.decisions.numbers)
            self._report_without_views(room, moment, step)
            is_input = self._is_world and isinstance(step.entry, Acted) and step.number is not None
            self._outbox.awaits_tick = is_input and not match.is_paused
        elif step is not None or (self._roster.sees_state and not self._is_world):
            moment = self._moment(match)
            if step is not None and isinstance(step.entry, Undone):
                moment.undone = match.history.events if match.history.events.withdrawn else None
            self._report_with_views(room, moment, step)
        elif not self._is_world:
            self._events.clear()
        if self._tells_apart:
            is_hidden = step is not None and visible(step.entry, None) is None
            self._outbox.is_secret = is_hidden and None in self._told

    def scene(self, room: RoomInfo, match: Match | None, player: Player) -> Scene:
        """The part of a scene that is about the match."""
        if match is None:
            return Scene(room, None, (), (), (), 0, (), None, None)
        member, referee = room.member(player.id), match.referee
        seat = member.seat if member else None
        numbers = match.history.decisions.numbers
        moment = Moment(
            referee, match.at(), match.clock.used(), Views(referee.rules.has_secrets), numbers
        )
        is_new = self._tells_apart and seat not in self._told
        view = moment.view(seat) if player.traits.sees_state or is_new else None
        if is_new:
            self._note(moment, seat, view)
        on_turn, clocks = moment.on_turn(seat), moment.clocks(seat)
        running = [seat] if seat is not None and seat in on_turn else on_turn
        return Scene(
            room,
            view if player.traits.sees_state else None,
            referee.position.playing,
            on_turn,
            visible_line(match.history.line, seat),
            match.entries,
            (),
            min([clocks.left[each] for each in running])
            if clocks and clocks.left and on_turn
            else None,
            None,
            clocks,
            decision=None if seat is None else numbers[seat],
            question=referee.position.question_for(seat),
            events=match.history.events.shown_to(seat),
            undo_seat=moment.undo_seat(seat),
        )

    def _shows_view(self, step: Step) -> bool:
        entry = step.entry
        if isinstance(entry, Acted):
            is_input = self._is_world and not (self._waits and entry.actions[0].name == ANSWER)
            return step.is_last or not (entry.transient or is_input)
        return not isinstance(entry, Faulted)

    def _report_with_views(self, room: RoomInfo, moment: Moment, step: Step | None) -> None:
        if self._events:
            moment.events, self._events = tuple(self._events), []
        if is_apart := self._is_apart(moment):
            for member in room.members:
                self._show(room, moment, step, member, True)
        if not self._tells_apart or self._is_watched() or _may_hide(moment.referee):
            self._show(room, moment, step, None, is_apart)
        else:
            self._told.pop(None, None)

    def _is_apart(self, moment: Moment) -> bool:
        """Whether each member gets an event of its own."""
        if moment.undone is not None:
            return True
        if self._tells_apart or not moment.events:
            return self._tells_apart
        return any(each.to is not None for each in moment.events)

    def _show(
        self, room: RoomInfo, moment: Moment, step: Step | None, to: Member | None, is_apart: bool
    ) -> None:
        """To one member, or with None to the public."""
        seat: Any = None if to is None else to.seat
        view = moment.view(seat)
        event: Event | None = None if step is None else moment.recorded(room, step, seat, view)
        if event is None and (moment.has_events_for(seat) or self._is_news(moment, seat, view)):
            event = moment.shown(step, seat, view)
        if event is not None:
            self._note(moment, seat, view)
            self._post_to(room, event, to, is_apart)

    def _is_watched(self) -> bool:
        observers = self._bus.observers_of(Recorded) or self._bus.observers_of(Shown)
        return bool(self._roster.watchers or observers)

    def _report_without_views(self, room: RoomInfo, moment: Moment, step: Step) -> None:
        audience = self._roster.everyone
        if self._is_world and room.match is not None and isinstance(step.entry, Acted):
            audience = self._roster.hearing_inputs
            if not audience and not self._is_watched():
                return
        if self._tells_apart:
            audience = self._tell_own_seat(room, moment, step, audience)
        if event := moment.recorded(room, step, None, None):
            self._post(room, event, audience, True)

    def _tell_own_seat(
        self, room: RoomInfo, moment: Moment, step: Step, audience: tuple[int, ...]
    ) -> tuple[int, ...]:
        """Tell the entry's own seat, and give the rest of the audience."""
        own = _member_at(room, _seat_in(step.entry))
        connection: Any = None if own is None else self._roster.connections.get(own.player.id)
        if own is None or connection not in audience:
            return audience
        if event := moment.recorded(room, step, _seat_of(room, own), None):
            self._post(room, event, (connection,), False)
        return tuple([each for each in audience if each != connection])

    def _moment(self, match: Match) -> Moment:
        self._views.move_on()
        self._entries = match.entries
        views = self._views if self._roster.sees_state or self._tells_apart else None
        numbers = match.history.decisions.numbers
        return Moment(match.referee, match.at(), match.clock.used(), views, numbers)

    def _is_news(self, moment: Moment, seat: int | None, view: Json) -> bool:
        told = self._told.get(seat)
        return told is None or not told.is_same(_Told(moment, seat, view))

    def _note(self, moment: Moment, seat: int | None, view: Json) -> None:
        if self._tells_apart:
            self._told[seat] = _Told(moment, seat, view)

    def _post_to(self, room: RoomInfo, event: Event, member: Member | None, is_apart: bool) -> None:
        roster = self._roster
        if member is None:
            public = roster.watchers_audience if is_apart else roster.everyone
            self._post(room, event, public, True)
        else:
            connection: Any = roster.connections.get(member.player.id)
            self._post(room, event, () if connection is None else (connection,), False)

    def _post(self, room: RoomInfo, event: Event, audience: tuple[int, ...], public: bool) -> None:
        batch = self._outbox.batch
        self._sequence += int(public)
        if public and self._tells_apart:  # the count of entries would give the hidden ones away
            batch.append(Envelope(event, room, self._sequence, (), True, 0))
            public = False
        batch.append(Envelope(event, room, self._sequence, audience, public, self._entries))


def missed_events(
    rules: Rules, stored: StoredMatch, room: RoomInfo, seat: int | None, heard: int | None, end: int
) -> Iterator[Event]:
    """A seat's events for the entries up to `end`, of which it has `heard` so many already.

    With None, it has not heard that the match began.
    """
    first, patches = stored.first, stored.positions
    start = last_stored(patches, min(len(patches), (heard or 0) - first))
    then = standing_after(rules, stored, start)
    referee, history = then.referee, then.history
    if heard is None and room.match is not None:
        now = _moment_of(referee, history.decisions.numbers)
        now.events = stored.opening.events
        yield now.started(room.match, None, seat, ())
    for index, entry in enumerate(stored.entries[start : end - first], start):
        if patches[index]:
            then = standing_after(rules, stored, index + 1)
            referee, history = then.referee, then.history
        else:
            referee = history.redo(referee, entry)
        is_told = not isinstance(entry, (Failed, Revised)) and not getattr(
            entry, "transient", False
        )
        if first + index >= (heard or 0) and is_told:
            position, now = referee.position, _moment_of(referee, history.decisions.numbers)
            if isinstance(entry, Undone):
                now.undone = history.events
            elif not isinstance(entry, Faulted):
                now.events = dated(position.events, entry)
            # Any move may be one whose answer was lost, so each tells the seat's number.
            step = Step(entry, first + index, position.outcome is not None, position.playing)
            if event := now.recorded(room, step, seat, now.view(seat)):
                yield event
            elif now.has_events_for(seat):
                yield now.shown(step, seat, now.view(seat))
    if (
        rules.tells_seats_apart
    ) and referee.position.outcome is None:  # whether or not any was hidden
        now = _moment_of(referee, history.decisions.numbers)
        yield replace(now.shown(None, seat, now.view(seat)), decisions=now.decisions(seat))


def _moment_of(referee: Referee, numbers: list[int]) -> Moment:
    position, views = referee.position, Views(referee.rules.has_secrets)
    used = (position.now - position.turn_began) / 1000
    return Moment(referee, position.now, used, views, numbers)


def _may_hide(referee: Referee) -> bool:
    """Whether the next entry may be hidden. The public view then tells if it is a secret."""
    position = referee.position
    if position.wait is not None:
        return True
    return bool(position.is_turn_secret or position.timers or referee.rules.off_turn_actions)


@lru_cache(maxsize=256)
def _full_clocks(seconds: float, seats: int) -> Clocks:
    """Without banks or timers, every turn begins with the same clocks."""
    return Clocks((_seconds(seconds),) * seats, (), {})


def _seconds(seconds: float) -> float:
    return int(max(0.0, seconds) * 1000 + 0.5) / 1000


def _seat_in(entry: Entry) -> int:
    return -1 if isinstance(entry, Ticked) else getattr(entry, "seat", -1)


def _seat_of(room: RoomInfo, member: Member) -> int | None:
    """While the room waits there are no seats yet, and the rules know a member by its slot."""
    return member.slot if room.match is None else member.seat


def _member_at(room: RoomInfo, seat: int) -> Member | None:
    for member in room.members if seat >= 0 else ():
        if _seat_of(room, member) == seat:
            return member
    return None
