"""A room: it handles its members' commands, and decides when its matches start."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from twisted.logger import Logger

from gameserver.framework.match.history import History
from gameserver.framework.match.match import Match
from gameserver.framework.match.recorder import Recorder
from gameserver.framework.match.resuming import Rebuilt
from gameserver.framework.players import Player, Traits
from gameserver.framework.refusals import RULES_FAILED, Code, Refusal, Refuse
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.broadcaster import Broadcaster
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command, Play
from gameserver.framework.rooms.events import Event, Exit
from gameserver.framework.rooms.info import Member, RoomInfo, Scene
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.questions import Questions, log_rule_error
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rooms.waiting_room import WaitingRoom
from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn
from gameserver.framework.storage.records import RoomTerms, StoredMatch
from gameserver.framework.text import storable
from gameserver.framework.timing import Alarm
from gameserver.framework.values import replace

WAITING_GRACE = 10

log = Logger(namespace="gameserver")


class Registry(Protocol):
    """The callbacks by which a room reaches the lobby."""

    def new_match_id(self, listed: bool) -> str: ...
    def entered(self, player: Player, room: "Room") -> None: ...
    def exited(self, player: Player, room: "Room") -> None: ...
    def changed(self, room: "Room") -> None: ...


class Room:
    """Every method that changes it must be called inside `transact`."""

    def __init__(
        self,
        services: Services,
        registry: Registry,
        venue: Venue,
        number: int,
        name: str,
        key: str | None,
    ) -> None:
        self.id = number
        self.venue = venue
        self.key = key
        self.is_closed = False
        self._services = services
        self._registry = registry
        self._behaviour = venue.behaviour
        self._grace_to_confirm = venue.settings.grace_to_confirm
        self._roster = Roster()
        self._outbox = Outbox(services.bus, services.journal)
        self._broadcaster = Broadcaster(venue.rules, self._roster, self._outbox)
        self._waiting = WaitingRoom(venue)
        self._match: Match | None = None
        self._starter: Member | None = None
        self._questions: Questions | None = None
        self._reservation: Reservation | None = None
        self._countdown: Alarm | None = None
        self._awaits_tick = False
        self._graces: dict[str, Alarm] = {}
        self._info = RoomInfo(
            number,
            name,
            venue.rules.name,
            venue.policy,
            listed=key is None,
            capacity=venue.capacity,
            move_time=venue.time_control.first_turn or 0.0,
            members=(),
            match=None,
            time_control=venue.time_control,
            choices=venue.choices,
        )

    @property
    def info(self) -> RoomInfo:
        members, match = self._roster.members, self._match.info if self._match else None
        if self._info.members is not members or self._info.match is not match:
            self._info = replace(self._info, members=members, match=match)
        return self._info

    @property
    def is_joinable(self) -> bool:
        has_space = not self.is_closed and len(self._roster.members) < self._info.capacity
        return has_space and (self._match is None or self._takes_latecomers)

    def awaits(self, player: Player) -> bool:
        """Whether a seat here is reserved for this player, and still free."""
        bookings = self._reservation.bookings if self._reservation else ()
        taken = [member.player for member in self._roster.members]
        return any(b.is_for(player) and not any(map(b.is_for, taken)) for b in bookings)

    # One piece of work, and all that follows from it

    def transact(self, work: Callable[[], object], reply: Reply | None = None) -> None:
        """The one way in, for commands and timers."""
        answer = self._attempt(work)
        while self._match is not None and (self._match.news or self._match.outcome):
            self._attempt(self._follow_match)
        self._start_clock()
        awaits_tick, self._awaits_tick = self._awaits_tick and self._match is not None, False
        self._outbox.send(None if reply is None else (reply, (answer,)), awaits_tick)

    def _attempt(self, work: Callable[[], object]) -> object:
        """Do the work. If it fails, give the refusal that says so."""
        try:
            return work()
        except Refuse as refuse:
            return refuse.refusal
        except IllegalMove as illegal:
            code = Code.OUT_OF_TURN if isinstance(illegal, OutOfTurn) else Code.ILLEGAL
            return Refusal(code, illegal.reason, illegal.step, illegal.hint)
        except RuleError as error:
            log_rule_error(self._info.game, error)
        except Exception:
            log.failure("Room {room} failed", room=self.id)
        if self._match is not None:
            self._match.end(Outcome(Reason.RULE_ERROR))
        else:
            self.close(Reason.RULE_ERROR)
        return RULES_FAILED

    def _follow_match(self) -> None:
        """Tell everyone the match's news, and its end."""
        if (match := self._match) is None:
            return
        news, match.news, self._questions = match.news, [], None
        for each in news:
            self._broadcaster.report(self.info, match, each)
        if match.outcome is not None:
            self._conclude(match, match.outcome)

    def _start_clock(self) -> None:
        if (match := self._match) is not None and (seats := match.must_confirm) is not None:
            match.must_confirm = None
            clock, unconfirmed = match.clock, self._roster.confirming(seats)
            self._outbox.post(clock.start, clock.turn, unconfirmed, self._grace_to_confirm)

    def _tell(self, event: Event) -> None:
        self._broadcaster.tell(self.info, event)

    def _alarm(self, seconds: float, work: Callable[[], None]) -> Alarm:
        alarm = Alarm(self._services.time, lambda: self.transact(work))
        alarm.after(seconds)
        return alarm

    # Commands

    def handle(self, player: Player, command: Command[Any]) -> object:
        member = self._roster.by_id.get(player.id)
        if member is None:
            return self._serve_watcher(player, command)
        match command:
            case Play():
                self._play(member, command)
            case commands.Confirm():
                if self._match is not None:
                    self._match.clock.confirm(_seat(member))
            case commands.ReportFault(reason):
                self._running().fault(_seat(member), reason)
            case commands.Resign():
                if not self._running().is_playing(member.seat):
                    raise Refuse(Code.CONFLICT, "You are out of this match already.")
                self._running().depart(member.seat, Reason.RESIGNED)
            case commands.AskUndo():
                self._ask_undo(member)
            case commands.AnswerUndo(agree):
                self._running().answer_undo(_seat(member), agree)
            case commands.Say():
                self._say(member, command)
            case commands.Ready():
                self._ready(member)
            case commands.Start(replaces):
                self._start_on_request(member, replaces)
            case commands.Stop():
                self._require_host(member, self._behaviour.host_may_stop)
                self._running().end(Outcome(Reason.STOPPED))
            case commands.Kick(target):
                self._kick(member, target)
            case commands.Leave():
                self._remove(member, Exit.LEFT, Reason.LEFT)
            case _:
                return self._show(player, member.seat, command)
        return None

    def _play(self, member: Member, command: Play) -> None:
        rules = self.venue.rules
        if rules.host_actions and any(each.name in rules.host_actions for each in command.actions):
            self._require_host(member)
        if self._match is not None:
            entry = self._match.play(_seat(member), command.actions, command.whole_turn)
            self._awaits_tick = rules.is_world and not (entry.transient or self._match.is_paused)
        else:
            referee = self._waiting.referee(self._roster.by_id)
            entry = referee.play(member.slot, command.actions)
            self._broadcaster.waiting_action(self.info, referee, entry)
        self._waiting.remember(member.player.id, entry.actions)

    def _ask_undo(self, member: Member) -> None:
        match = self._running()
        if not all(each.player.traits.undoes for each in self._roster.members if each != member):
            raise Refuse(Code.CONFLICT, "An opponent's protocol has no way to agree to an undo.")
        match.ask_undo(_seat(member))

    def _say(self, member: Member, command: commands.Say) -> None:
        limit = self._services.limits.chat_length
        if len(command.text) > limit:
            raise Refuse(Code.INVALID, f"A chat message has {limit:,} characters at most.")
        said = events.Said(member, storable(command.text, limit), command.extra)
        if self._match is None or not self.venue.rules.steers_chat:
            self.tell_players(said)
        elif hearers := guard.run(queries.hearers, self._match.referee.game, _seat(member)):
            self._broadcaster.tell_players(self.info, said, {member.seat, *hearers})
        else:
            raise Refuse(Code.FORBIDDEN, "Nobody can hear you now.")

    def tell_players(self, event: Event) -> None:
        self._broadcaster.tell_players(self.info, event)

    def _kick(self, host: Member, target: str) -> None:
        self._require_host(host, self._behaviour.host_may_kick)
        member = self._roster.by_id.get(target)
        if member is None:
            raise Refuse(Code.NOT_FOUND, "That player is not in this room.")
        if member is host or self._match is not None:
            raise Refuse(Code.CONFLICT, "You can only put out another player, between matches.")
        self._remove(member, Exit.KICKED, Reason.LEFT)

    def _serve_watcher(self, player: Player, command: Command[Any]) -> object:
        if player.id not in self._roster.watchers:
            raise Refuse(Code.CONFLICT, "You are in no room.")
        if isinstance(command, commands.Leave):
            self._let_go(player)
            return None
        return self._show(player, None, command)

    def _show(self, player: Player, seat: int | None, command: Command[Any]) -> object:
        if self._match is not None and self._questions is None:
            self._questions = Questions(self._match.referee)
        questions = self._questions
        match command:
            case commands.Look():
                return self._scene(player)
            case commands.Draw():
                return questions.drawing(seat) if questions else None
            case commands.ListActions():
                return questions.legal_actions(seat) if questions and seat is not None else ()
        raise Refuse(Code.FORBIDDEN, "A watcher can only watch.")

    def _scene(self, player: Player) -> Scene:
        lasting = self._waiting.lasting(player.id)
        return self._broadcaster.scene(self.info, self._match, player, lasting, self.key)

    def _running(self) -> Match:
        if self._match is None:
            raise Refuse(Code.CONFLICT, "No match is running.")
        return self._match

    def _require_host(self, member: Member, is_allowed: bool = True) -> None:
        if not is_allowed:
            raise Refuse(Code.FORBIDDEN, "Nobody can do that in this kind of room.")
        if member is not self._roster.host:
            raise Refuse(Code.FORBIDDEN, "Only the room's host can do that.")

    # Coming and going

    def admit(self, player: Player, connection: int) -> Scene:
        self._check_admission(player)
        seat = (
            self._match.admit(player, [m.seat for m in self._roster.members])
            if self._match
            else None
        )
        member = self._roster.add(player, connection, ready=self._starts_ready(player), seat=seat)
        self._registry.entered(player, self)
        self._tell(events.Joined(member))
        scene = self._scene(player)
        self._consider_starting()
        return scene

    def admit_watcher(self, player: Player, connection: int) -> Scene:
        self._roster.add_watcher(player, connection)
        self._registry.entered(player, self)
        return self._scene(player)

    def reconnect(self, player: Player, connection: int) -> Scene | None:
        """Give a member's seat to its new connection."""
        member = self._roster.by_id.get(player.id)
        if member is None:
            self._let_go(player)
            return None
        self._cancel_grace(player)
        was_away = not member.present
        member = self._roster.update(member, player=player, present=True)
        self._roster.route(player.id, connection)
        self._registry.entered(player, self)
        if was_away:
            self._tell(events.Returned(member))
            self._consider_resuming()
        return self._scene(player)

    def disconnect(self, player: Player, cause: Reason) -> None:
        member = self._roster.by_id.get(player.id)
        if member is None:
            self._let_go(player)
            return
        self._roster.route(player.id, None)
        is_our_fault = cause is Reason.INTERRUPTED
        may_return = player.traits.reconnects and cause is not Reason.LEFT
        grace = self.venue.settings.reconnect_grace
        is_waiting = self._match is None and self._behaviour.keeps_waiting_seats
        match = self._match if self._match and self._match.is_playing(member.seat) else None
        if match and is_our_fault and player.traits.resumes:
            self._keep_seat(member, grace)
            if self._must_wait():
                match.pause()
        elif match and is_our_fault:
            match.end(Outcome(Reason.INTERRUPTED))
            self._remove(member, Exit.LOST, cause)
        elif match and may_return:
            self._keep_seat(member, grace)
        elif may_return and is_waiting and player.traits.keeps_place:
            self._cancel_countdown()
            self._keep_seat(self._roster.update(member, ready=False), min(grace, WAITING_GRACE))
        else:
            self._remove(member, Exit.LOST, cause)

    def close(self, reason: Reason) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        self._cancel_countdown()
        if self._match is not None:
            self._match.end(Outcome(reason))
            self._follow_match()
        self._tell(events.Closed())
        for member in self._roster.members:
            self._cancel_grace(member.player)
            self._roster.unseat(member)
            self._let_go(member.player)
        for watcher in list(self._roster.watchers.values()):
            self._let_go(watcher)
        self._registry.changed(self)

    def abandon(self) -> None:
        """Close, and neither store nor tell anything of that: the room is another node's now."""
        self._outbox.mute()
        self.close(Reason.INTERRUPTED)

    def flush(self) -> None:
        """The server is stopping, so store what has been put off."""
        if self._match is not None:
            self._match.save()

    def is_deserted(self) -> bool:
        return not any(member.present for member in self._roster.members)

    def extra_time(self, seats: Sequence[int] | None, allowed: float, overdue: float) -> float:
        """As `Node.extra_time`, for these seats, or with None for everyone who is present."""
        connections = (
            self._roster.connections.get(member.player.id)
            for member in self._roster.members
            if (member.present if seats is None else member.seat in seats)
        )
        return self._services.node.extra_time(connections, allowed, overdue)

    @property
    def _takes_latecomers(self) -> bool:
        return self._behaviour.takes_latecomers and self.venue.rules.takes_latecomers

    def _check_admission(self, player: Player) -> None:
        if self._match is not None and not self._takes_latecomers:
            raise Refuse(Code.CONFLICT, "A match is running in that room.")
        if self._info.choices and not player.traits.takes_choices:
            raise Refuse(Code.CONFLICT, "That room has options that your client cannot be told.")
        if not self.is_joinable:
            raise Refuse(Code.CONFLICT, "That room is full.")
        if self._reservation is not None and not self.awaits(player):
            raise Refuse(Code.FORBIDDEN, "That room has no seat reserved for you.")
        for other in (member.player for member in self._roster.members):
            must_differ = player.traits.needs_distinct_names or other.traits.needs_distinct_names
            if must_differ and other.name == player.name:
                raise Refuse(Code.NAME_TAKEN, "The waiting opponent has that name. Pick another.")

    def _keep_seat(self, member: Member, seconds: float) -> None:
        member = self._roster.update(member, present=False)
        self._graces[member.player.id] = self._alarm(seconds, partial(self._give_up, member))
        self._tell(events.WentAway(member))

    def _cancel_grace(self, player: Player) -> None:
        if grace := self._graces.pop(player.id, None):
            grace.cancel()

    def _give_up(self, member: Member) -> None:
        match, grace = self._match, self.venue.settings.reconnect_grace
        if extra := self._services.node.extra_time([None], grace, math.inf):
            self._graces[member.player.id].after(extra)
        elif match is not None and self.is_deserted() and match.is_paused:
            match.end(Outcome(Reason.INTERRUPTED))
        elif match is not None and self.is_deserted() and not self.venue.rules.is_realtime:
            match.end(Outcome(Reason.ABANDONED))
        else:
            self._remove(member, Exit.LOST, Reason.DISCONNECTED)

    def _remove(self, member: Member, how: Exit, cause: Reason) -> None:
        player = member.player
        if self._behaviour.closes_with_host and player.id == self._roster.host.player.id:
            self.close(Reason.HOST_LEFT)
            return
        if match := self._match:
            self._attempt(lambda: match.depart(member.seat, cause))
            self._attempt(self._follow_match)
        if player.id not in self._roster.by_id:  # the match's end has put it out
            return
        member = self._roster.by_id[player.id]
        self._cancel_countdown()
        self._cancel_grace(player)
        self._roster.unseat(member)
        self._waiting.forget(player.id)
        self._tell(events.Left(member, how))
        self._let_go(player)
        if not self._roster.members and self._reservation is None:
            self.close(Reason.ABANDONED)
        elif match is None:  # those who stay may all be ready
            self._consider_starting()
        else:
            self._consider_resuming()

    def _let_go(self, player: Player) -> None:
        self._roster.forget(player.id)
        # Only once it has been told, so that no event of its next room can overtake this one's.
        self._outbox.post(self._registry.exited, player, self)
        self._registry.changed(self)

    # The operator's part

    def reserve(self, reservation: Reservation) -> RoomInfo:
        self._reservation = reservation
        names = tuple(each.name for each in reservation.bookings)
        self._info = replace(self._info, capacity=len(names), reserved_for=names)
        self._tell(events.Reserved())
        self._registry.changed(self)
        return self.info

    def forfeit(self, seat: int, cause: Reason, note: str) -> None:
        if self._reservation is None or not 0 <= seat < len(self._reservation.bookings):
            raise Refuse(Code.NOT_FOUND, "That room has no such reserved seat.")
        if self._match is None:
            for booking in self._reservation.bookings:
                if not any(booking.is_for(each.player) for each in self._roster.members):
                    absentee = Player.create(booking.name, "", Traits(), account=booking.account)
                    self._roster.add(absentee, None, ready=True, present=False)
            self._cancel_countdown()
            self._start(None)
        self._running().depart(seat, cause, note)

    # Starting and ending matches

    def restore(self, stored: StoredMatch, players: Sequence[Player], rebuilt: Rebuilt) -> None:
        """Take up a match from the journal. Its clocks stand still until its players are back."""
        referee, entries = rebuilt.referee, stored.first + len(stored.entries)
        recorder = Recorder(self._outbox, referee.rules, stored.summary.id, entries)
        self._match = match = Match(
            self,
            self._services.time,
            recorder,
            referee,
            rebuilt.history,
            players,
            stored.opening.options,
            self.venue.settings.match_time,
            rebuilt.at,
        )
        match.save()
        for seat in referee.position.playing:
            member = self._roster.add(players[seat], None, ready=False, seat=seat)
            self._registry.entered(member.player, self)
            self._keep_seat(member, self.venue.settings.reconnect_grace)
        self._broadcaster.resumed(self.info, match)

    def _starts_ready(self, player: Player) -> bool:
        return player.traits.always_ready or self._behaviour.starts_when != "ready"

    def _ready(self, member: Member) -> None:
        if not member.ready and self._match is None:
            self._tell(events.Readied(self._roster.update(member, ready=True)))
            self._consider_starting()

    def _start_on_request(self, member: Member, replaces: bool) -> None:
        starter = self._starter
        if self._behaviour.started_by != "anyone":
            self._require_host(member, self._behaviour.started_by == "host")
        elif replaces and self._match and starter and starter.player.id not in self._roster.by_id:
            self._match.time_up()
            self._follow_match()
        elif self._match and starter is None:
            return  # it started by itself, when all were ready
        if self._match is not None:
            raise Refuse(Code.CONFLICT, "A match is running already.")
        if len(self._roster.members) < (needed := self.venue.rules.players[0]):
            raise Refuse(Code.CONFLICT, f"The game needs {needed} players.")
        self._start(member)

    def _consider_starting(self) -> None:
        """The members have changed: count down afresh, if the policy starts a match now."""
        self._cancel_countdown()
        members, when = self._roster.members, self._behaviour.starts_when
        is_due = (when == "full" and len(members) == self._info.capacity) or (
            when == "ready" and len(members) in self.venue.rules.players
        )
        if self._behaviour.started_by and all(each.player.traits.always_ready for each in members):
            return  # none of them can say that it is ready, so one of them must ask
        if is_due and self._match is None and all(each.ready for each in members):
            self._count_down(self.venue.settings.countdown)

    def _count_down(self, seconds: int) -> None:
        if seconds:
            self._tell(events.CountedDown(seconds))
            self._countdown = self._alarm(1, partial(self._count_down, seconds - 1))
            return
        try:
            self._start(None)
        except IllegalMove as refusal:  # nobody asked for the start, so nobody can mend it
            raise RuleError(f"the match could not be set up: {refusal}") from refusal

    def _cancel_countdown(self) -> None:
        if self._countdown is not None:
            self._countdown.cancel()
            self._countdown = None

    def _start(self, by: Member | None) -> None:
        venue, reservation = self.venue, self._reservation
        order = self._roster.seating_order(rotate=not venue.rules.is_realtime)
        if reservation is not None:
            order.sort(key=lambda member: reservation.seat_of(member.player) or 0)
        referee = self._waiting.set_up_match(order, reservation)
        opening, history = referee.opening(), History(referee)
        book = [
            referee.play(min(referee.position.on_turn, default=0), [action])
            for action in (reservation.opening if reservation else ())
        ]
        self._match = match = Match(
            self,
            self._services.time,
            Recorder(self._outbox, venue.rules, self._registry.new_match_id(self.key is None)),
            referee,
            history,
            [member.player for member in order],
            opening.options,
            venue.settings.match_time,
        )
        self._starter = by
        self._cancel_countdown()
        for seat, member in enumerate(order):
            self._roster.update(member, seat=seat)
        self._registry.changed(self)
        match.begin(self._terms(), opening, book)
        self._broadcaster.started(self.info, match, by)

    def _terms(self) -> RoomTerms:
        venue = self.venue
        own = self.id, self._info.name, self.key, venue.name, venue.policy.value
        return RoomTerms(*own, self._reservation is not None, venue.choices, venue.chosen_time)

    def _consider_resuming(self) -> None:
        if self._match and self._match.is_paused and not self._must_wait():
            self._match.resume()

    def _must_wait(self) -> bool:
        """For players whom the server cut off. Where players come and go, the rest play on."""
        if self._takes_latecomers:
            return self.is_deserted()
        return not all(member.present for member in self._roster.members)

    def _conclude(self, match: Match, outcome: Outcome) -> None:
        self._match = None
        for member in self._roster.members:
            self._roster.update(member, ready=self._starts_ready(member.player))
        self._tell(events.Ended(match.info, outcome))
        self._registry.changed(self)
        if self._behaviour.closes_after_match:
            self.close(Reason.ABANDONED)
        for member in self._roster.members:
            if not member.present and not self.is_closed:
                self._remove(member, Exit.LOST, Reason.DISCONNECTED)


def _seat(member: Member) -> int:
    assert member.seat is not None, "every member of a room has a seat while its match runs"
    return member.seat
