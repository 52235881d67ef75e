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
from gameserver.framework.rooms.absences import Absences
from gameserver.framework.rooms.broadcaster import Broadcaster
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command, Play
from gameserver.framework.rooms.events import Event, Exit
from gameserver.framework.rooms.info import HeldSeat, Member, RoomInfo, Scene
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.questions import Questions, log_rule_error
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.stored import STORED_ROOM, StoredMember, StoredRoom
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rooms.waiting_room import WaitingRoom
from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn
from gameserver.framework.rules.time_control import MAX_SECONDS
from gameserver.framework.storage.records import (
    IdleSeat,
    RoomTerms,
    RoomUnloaded,
    RoomWaits,
    StoredMatch,
)
from gameserver.framework.text import storable
from gameserver.framework.timing import Alarm
from gameserver.framework.values import replace

WAITING_GRACE = 10

log = Logger(namespace="gameserver")


class Registry(Protocol):
    """The callbacks by which a room reaches the lobby."""

    def new_match_id(self, listed: bool) -> str: ...
    def seated(self, player: Player, room: "Room") -> None: ...
    def unseated(self, player: Player, room: "Room") -> None: ...
    def entered(self, connection: int, room: "Room") -> None: ...
    def exited(self, connection: int, room: "Room") -> None: ...
    def changed(self, room: "Room") -> None: ...


class Room:
    """Work enters by `serve` or `transact`. Call every other method that changes it in those."""

    def __init__(
        self,
        services: Services,
        registry: Registry,
        venue: Venue,
        number: int,
        name: str,
        key: str | None,
        opener: str,
    ) -> None:
        self.id = number
        self.opener = opener
        """Stands for the address that it is charged to."""
        self.venue = venue
        self.key = key
        self.is_closed = False
        self._services = services
        self._registry = registry
        self._behaviour = venue.behaviour
        self._grace_to_confirm = venue.settings.grace_to_confirm
        self._roster = Roster()
        self._outbox = Outbox(services.bus, services.journal)
        self._broadcaster = Broadcaster(venue.rules, self._roster, self._outbox, services.bus)
        self._waiting = WaitingRoom(venue)
        self._match: Match | None = None
        self._starter: Member | None = None
        self._questions: Questions | None = None
        self._reservation: Reservation | None = None
        self._countdown: Alarm | None = None
        self._awaits_tick = False
        self._absences = Absences(services.time, self._absence_ran_out)
        self._unloader: Alarm | None = None
        self._is_slow = venue.is_slow
        self._is_stored = False
        self._last_stored: RoomInfo | None = None
        self._info = venue.describe(number, name, key)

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

    def connection_of(self, player: str) -> int | None:
        return self._roster.connections.get(player)

    def expects(self, player: str, by_secret: bool) -> bool:
        """Whether a new connection of this player is taken to be coming back to its seat here."""
        return self._absences.was_lost(player) if by_secret else self._absences.is_expected(player)

    def held_seat(self, player: str) -> HeldSeat:
        match, seat = self._match, self._roster.by_id[player].seat
        is_on_turn = match is not None and seat in match.referee.position.on_turn
        return HeldSeat(self.info, is_on_turn, self.key)

    @property
    def wants_players(self) -> bool:
        """Whether a player who asks for any room may be put here. Nobody waits for the absent."""
        is_waiting = self._match is None and not self._is_slow
        is_stuck = is_waiting and not all(each.present for each in self._roster.members)
        return self.is_joinable and self.key is None and not is_stuck

    # One piece of work, and all that follows from it

    def transact(self, work: Callable[[], object], reply: Reply | None = None) -> None:
        """The way in, for the lobby's work and for timers."""
        self._finish(self._attempt(work), reply)

    def serve(self, player: Player, command: Command[Any], reply: Reply) -> None:
        """As `transact`, for a room command."""
        try:
            answer = self._handle(player, command)
        except Exception as error:
            answer = self._refusal_for(error)
        self._finish(answer, reply)

    def _finish(self, answer: object, reply: Reply | None) -> None:
        while self._match is not None and (self._match.news or self._match.outcome is not None):
            try:
                self._follow_match()
            except Exception as error:
                self._refusal_for(error)
        self._start_clock()
        if self._last_stored is not self.info or self.is_closed:
            self._last_stored = self._info
            self._store()
        if self._is_slow:
            self._consider_unloading()
        awaits_tick, self._awaits_tick = self._awaits_tick and self._match is not None, False
        self._outbox.send(None if reply is None else (reply, (answer,)), awaits_tick)

    def _attempt(self, work: Callable[[], object]) -> object:
        """Do the work. If it fails, give the refusal that says so."""
        try:
            return work()
        except Exception as error:
            return self._refusal_for(error)

    def _refusal_for(self, error: Exception) -> Refusal:
        """Call it while the error is being handled. A failure ends the match, or else the room."""
        if isinstance(error, Refuse):
            return error.refusal
        if isinstance(error, IllegalMove):
            code = Code.OUT_OF_TURN if isinstance(error, OutOfTurn) else Code.ILLEGAL
            return Refusal(code, error.reason, error.step, error.hint)
        if isinstance(error, RuleError):
            log_rule_error(self._info.game, error)
        else:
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

    def _handle(self, player: Player, command: Command[Any]) -> object:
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
            case commands.StepAway():
                self._step_away(member)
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
        if isinstance(command, (commands.Leave, commands.StepAway)):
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

    def admit(self, player: Player, connection: int, is_ready: bool = False) -> Scene:
        self._check_admission(player)
        held = [member.seat for member in self._roster.members]
        seat = self._match.admit(player, held) if self._match else None
        ready = is_ready or self._starts_ready(player)
        member = self._roster.add(player, connection, ready=ready, seat=seat)
        self._registry.seated(player, self)
        self._registry.entered(connection, self)
        self._tell(events.Joined(member))
        scene = self._scene(player)
        self._consider_starting()
        self._consider_resuming()
        return scene

    def admit_watcher(self, player: Player, connection: int) -> Scene:
        self._roster.add_watcher(player, connection)
        self._registry.entered(connection, self)
        return self._scene(player)

    def reconnect(self, player: Player, connection: int) -> Scene | None:
        """Give a member's seat to its new connection."""
        member = self._roster.by_id.get(player.id)
        if member is None:
            return None
        self.rename(player.id, player.name)
        self._absences.end(player.id)
        was_away = not member.present
        ready = member.ready or (self._match is None and self._starts_ready(player))
        self._registry.unseated(member.player, self)
        member = self._roster.update(member, player=player, present=True, ready=ready)
        self._roster.route(player.id, connection)
        self._registry.seated(player, self)
        self._registry.entered(connection, self)
        if was_away:
            self._tell(events.Returned(member))
            self._consider_resuming()
        scene = self._scene(player)
        if was_away:
            self._consider_starting()
        return scene

    def disconnect(self, player: Player, cause: Reason) -> None:
        member = self._roster.by_id.get(player.id)
        if member is None:
            self._let_go(player)
            return
        self._roster.route(player.id, None)
        match = self._match if self._match and self._match.is_playing(member.seat) else None
        is_our_fault = match is not None and cause is Reason.INTERRUPTED
        may_return = player.traits.resumes if is_our_fault else player.traits.reconnects
        seconds = self._time_kept(member) if may_return and cause is not Reason.LEFT else None
        if seconds is not None:
            self._keep_seat(member, seconds, is_lost=True)
            if match and is_our_fault and self._must_wait():
                match.pause()
            return
        if match and is_our_fault:
            match.end(Outcome(Reason.INTERRUPTED))
        self._remove(member, Exit.LOST, cause)

    def rename(self, player: str, name: str) -> None:
        member = self._roster.by_id[player]
        if member.player.name != name:
            member = self._roster.update(member, player=replace(member.player, name=name))
            if self._match is not None:
                self._match.rename(member.player)
            self._tell(events.Renamed(member))

    def expel(self, player: str) -> None:
        """Its account is gone."""
        if member := self._roster.by_id.get(player):
            self._remove(member, Exit.LEFT, Reason.LEFT)

    def close(self, reason: Reason) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        if self._match is not None:
            self._match.end(Outcome(reason))
            self._follow_match()
        self._empty(events.Closed())

    def _empty(self, last: Event) -> None:
        self._cancel_countdown()
        if self._unloader is not None:
            self._unloader.discard()
        self._tell(last)
        for member in self._roster.members:
            self._unseat(member)
            self._let_go(member.player)
        for watcher in list(self._roster.watchers.values()):
            self._let_go(watcher)
        self._absences.discard()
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

    @property
    def _is_operators(self) -> bool:
        return self._reservation is not None and not self._reservation.rematch_of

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

    def _time_kept(self, member: Member) -> float | None:
        """For how long a seat is kept when its connection is lost, if at all."""
        settings, keeps_place = self.venue.settings, member.player.traits.keeps_place
        if self._match is not None:
            if not self._match.is_playing(member.seat):
                return None
            return math.inf if self._is_slow and keeps_place else settings.reconnect_grace
        if keeps_place and (self._is_slow or self.key):
            return settings.invitation_time
        if keeps_place and self._behaviour.keeps_waiting_seats:
            return min(settings.reconnect_grace, WAITING_GRACE)
        return None

    def _step_away(self, member: Member) -> None:
        seconds = self._time_kept(member)
        # Where the server pairs strangers, the others would wait for it and could not put it out.
        is_paired = self._behaviour.pairs_players and self._reservation is None
        if self._match is None and member.player.traits.keeps_place and not is_paired:
            seconds = self.venue.settings.invitation_time
        if seconds is None:
            self._remove(member, Exit.LEFT, Reason.LEFT)
        else:
            self._let_go(member.player)
            self._keep_seat(member, seconds, is_lost=False)

    def _keep_seat(self, member: Member, seconds: float, is_lost: bool) -> None:
        if self._match is None and not self._is_slow:  # only a slow match starts without a player
            self._cancel_countdown()
            member = self._roster.update(member, ready=False)
        member = self._roster.update(member, present=False)
        grace = self.venue.settings.reconnect_grace
        expected_for = grace if self._match or seconds <= grace else min(grace, WAITING_GRACE)
        self._absences.keep(member.player.id, seconds, expected_for if is_lost else None)
        self._tell(events.WentAway(member))
        self._registry.changed(self)

    def _absence_ran_out(self, player: str) -> None:
        self.transact(partial(self._give_up, player))

    def _give_up(self, player: str) -> None:
        match, grace = self._match, self.venue.settings.reconnect_grace
        is_deserted = self.is_deserted() and not self._is_slow
        if extra := self._services.node.extra_time([None], grace, math.inf):
            self._absences.keep(player, extra)
        elif match is not None and self.is_deserted() and match.is_paused:
            match.end(Outcome(Reason.INTERRUPTED))
        elif match is not None and is_deserted and not self.venue.rules.is_realtime:
            match.end(Outcome(Reason.ABANDONED))
        else:
            self._remove(self._roster.by_id[player], Exit.LOST, Reason.DISCONNECTED)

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
        self._unseat(member)
        self._waiting.forget(player.id)
        self._tell(events.Left(member, how))
        self._let_go(player)
        if not self._roster.members and not self._is_operators:
            self.close(Reason.ABANDONED)
        elif match is None:  # those who stay may all be ready
            self._consider_starting()
        else:
            self._consider_resuming()

    def _unseat(self, member: Member) -> None:
        self._absences.end(member.player.id)
        self._roster.unseat(member)
        self._registry.unseated(member.player, self)

    def _let_go(self, player: Player) -> None:
        if (connection := self._roster.connections.get(player.id)) is not None:
            # Only once it has been told, so that no event of its next room can overtake this one's.
            self._outbox.post(self._registry.exited, connection, self)
        self._roster.forget(player.id)
        self._registry.changed(self)

    # Outliving the daemon's memory

    def restore(
        self, stored: StoredMatch, players: Sequence[Player], rebuilt: Rebuilt, was_idle: bool
    ) -> None:
        """Take up a match from the journal. Unless it is slow, it waits for its players."""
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
            self._registry.seated(member.player, self)
            self._keep_seat(member, self._time_kept(member) or 0.0, is_lost=True)
            if was_idle:
                self._absences.stop_expecting(member.player.id)
        self._broadcaster.resumed(self.info, match)
        self._consider_resuming()

    def restore_waiting(self, stored: StoredRoom) -> None:
        if stored.reservation is not None:
            self.reserve(stored.reservation)
        self._is_stored = True
        now, grace = self._services.time.wall(), self.venue.settings.reconnect_grace
        for each in stored.members:
            member = self._roster.add(each.player, None, ready=each.ready)
            self._registry.seated(member.player, self)
            seconds = each.kept_until - now if each.kept_until else self._time_kept(member)
            self._keep_seat(member, max(grace, seconds or 0.0), is_lost=True)
        if not self._roster.members and not self._is_operators:
            self.close(Reason.ABANDONED)

    def _store(self) -> None:
        """Its members or its match have changed. While it waits, a restart must find it again."""
        stored = None
        if self._match is None and not self.is_closed:
            kept = [each for each in self._roster.members if self._outlives_restart(each)]
            if kept or self._is_operators:
                members = tuple(map(self._stored_member, kept))
                stored = StoredRoom(
                    self._terms(), self._info.game, self.opener, members, self._reservation
                )
        if stored is not None or self._is_stored:
            state = None if stored is None else STORED_ROOM.dump_json(stored).decode()
            self._outbox.record(RoomWaits(self.id, state))
        self._is_stored = stored is not None

    def _outlives_restart(self, member: Member) -> bool:
        return member.player.traits.keeps_place and (
            not member.present or self._time_kept(member) is not None
        )

    def _stored_member(self, member: Member) -> StoredMember:
        left = self._absences.time_left(member.player.id)
        until = None if left is None else self._services.time.wall() + left
        return StoredMember(member.player, member.ready, until)

    def _consider_unloading(self) -> None:
        idle_time = max(1.0, self.venue.settings.reconnect_grace)  # a lost connection is back then
        if self._roster.connections or self._match is None or self.is_closed:
            if self._unloader is not None:
                self._unloader.suspend()
        elif self._unloader is None:
            self._unloader = self._alarm(idle_time, self._unload)
        elif self._unloader.due is None:
            self._unloader.after(idle_time)

    def _unload(self) -> None:
        match, members = self._match, self._roster.members
        assert match is not None
        due = min(match.next_deadline(), MAX_SECONDS)
        is_due_soon = due < self.venue.settings.reconnect_grace
        if self.venue.rules.tick_time or match.is_paused or is_due_soon or self._absences.run_out:
            return
        match.save()
        match.stop()
        now, on_turn = self._services.node.shared_time(), match.referee.position.on_turn
        seats = [IdleSeat(_seat(m), m.player.id, m.player.key, m.seat in on_turn) for m in members]
        times = now - match.at() / 1000, now + due
        self._outbox.record(RoomUnloaded(match.info.id, self.id, *times, self.opener, tuple(seats)))
        self.is_closed = True
        self._empty(events.Unloaded())

    # The operator's part

    def reserve(self, reservation: Reservation) -> RoomInfo:
        self._reservation = reservation
        names = tuple(each.name for each in reservation.bookings)
        self._info = replace(
            self._info, capacity=len(names), reserved_for=names, rematch_of=reservation.rematch_of
        )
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
            self._count_down(self.venue.settings.countdown_for(self.venue.rules))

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
        match_id = self._registry.new_match_id(self.key is None)
        self._match = match = Match(
            self,
            self._services.time,
            Recorder(self._outbox, venue.rules, match_id, opener=self.opener),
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
        for member in self._roster.members:
            if not member.present and member.player.traits.keeps_place:
                self._absences.keep(member.player.id, self._time_kept(member) or 0.0)
        match.begin(self._terms(), opening, book)
        self._broadcaster.started(self.info, match, by)

    def _terms(self) -> RoomTerms:
        venue = self.venue
        own = self.id, self._info.name, self.key, venue.name, venue.policy.value
        return RoomTerms(*own, self._is_operators, venue.choices, venue.chosen_time)

    def _consider_resuming(self) -> None:
        if self._match and self._match.is_paused and not self._must_wait():
            self._match.resume()

    def _must_wait(self) -> bool:
        """For players whom the server cut off. Where players come and go, the rest play on."""
        if self._takes_latecomers and not self._is_slow:
            return self.is_deserted()
        absent = [each for each in self._roster.members if not each.present]
        return any(self._time_kept(each) != math.inf for each in absent)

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
