"""Turns each change in a room into the events that each audience may have."""

from collections.abc import Collection
from typing import Any

from mypy_extensions import mypyc_attr

from gameserver.framework.match.event_log import dated
from gameserver.framework.match.match import Match
from gameserver.framework.match.news import News, Step
from gameserver.framework.patches import UNCHANGED, diff
from gameserver.framework.players import Player
from gameserver.framework.rooms import events
from gameserver.framework.rooms.bus import Bus
from gameserver.framework.rooms.events import Envelope, Event, Recorded, Shown
from gameserver.framework.rooms.info import Clocks, Member, RoomInfo, Scene
from gameserver.framework.rooms.moment import Moment, member_at, seat_in, seat_of
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import (
    Acted,
    Emitted,
    Faulted,
    Undone,
)
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.rules.secrecy import visible, visible_line
from gameserver.framework.rules.views import Views
from gameserver.framework.values import Json, replace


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
        audience = roster.players_audience if hearers is None else roster.reaching(hearers)
        self._post(room, event, audience, False)

    def started(self, room: RoomInfo, match: Match, by: Member | None) -> None:
        self._events.clear()
        moment = self._moment(match)
        moment.events = match.history.events.everything()
        is_apart = self._is_apart(moment)
        for member in [*room.members, None] if is_apart else [None]:
            seat = None if member is None else member.seat
            event = moment.started(match.info, by, seat, match.history.line)
            if (clocks := _time_left(match)) is not None:
                event = replace(event, clocks=clocks)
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
        on_turn, clocks = moment.on_turn(seat), _time_left(match) or moment.clocks(seat)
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
        return bool(self._roster.watchers_audience or observers)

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
        own = member_at(room, seat_in(step.entry))
        connection: Any = None if own is None else self._roster.connections.get(own.player.id)
        if own is None or connection not in audience:
            return audience
        if event := moment.recorded(room, step, seat_of(room, own), None):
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


def _may_hide(referee: Referee) -> bool:
    """Whether the next entry may be hidden. The public view then tells if it is a secret."""
    position = referee.position
    if position.wait is not None:
        return True
    return bool(position.is_turn_secret or position.timers or referee.rules.off_turn_actions)


def _time_left(match: Match) -> Clocks | None:
    """Only where news never has clocks. So this one runs on, and costs a tick nothing."""
    rules, seconds = match.referee.rules, match.seconds_left()
    if seconds is None or not rules.is_realtime or rules.has_timers or rules.waits:
        return None
    return Clocks((), (), {"time left": seconds})
