"""A room in memory. Work changes its state, and `_settle` does all that follows from that."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import inf
from typing import Any, Protocol

from twisted.logger import Logger

from gameserver.framework.match.history import History
from gameserver.framework.match.match import Match
from gameserver.framework.match.news import Step
from gameserver.framework.match.recorder import Recorder
from gameserver.framework.match.resuming import Rebuilt
from gameserver.framework.players import Player
from gameserver.framework.refusals import RULES_FAILED, Code, Refusal, Refuse
from gameserver.framework.rooms import choices, events, seating
from gameserver.framework.rooms.broadcaster import Broadcaster
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.events import Event, Exit
from gameserver.framework.rooms.info import Member, RoomInfo
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.questions import Questions, log_rule_error
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rooms.saving import Saver
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import LastAnswer, Phase, RoomState
from gameserver.framework.rooms.timers import Timers, Wanted
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Faulted
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.values import replace

log = Logger(namespace="gameserver")


class Registry(Protocol):
    """The callbacks by which a room reaches the lobby."""

    def new_match_id(self, listed: bool) -> str: ...
    def entered(self, connection: int, room: "Room") -> None: ...
    def exited(self, connection: int, room: "Room") -> None: ...
    def changed(self, room: "Room", members_before: tuple[Member, ...]) -> None: ...


class Room:
    """Work enters by `transact` or `serve`. Call every other method that changes it in those."""

    def __init__(
        self,
        services: Services,
        registry: Registry,
        venue: Venue,
        state: RoomState,
        is_stored: bool,
    ) -> None:
        self.id = state.terms.id
        self.key = state.terms.key
        self.services = services
        self.venue = venue
        self.state = state
        self.match: Match | None = None
        self.roster = Roster()
        self.roster.follow(state.members)
        self._outbox = Outbox(services.bus, services.journal)
        self.broadcaster = Broadcaster(venue.rules, self.roster, self._outbox, services.bus)
        self._registry = registry
        self._saver = Saver(self._outbox, venue, state if is_stored else None)
        self._timers = Timers(services.time)
        self._grace_to_confirm = venue.settings.grace_to_confirm
        self._info = venue.describe(state, None)
        self._reported: tuple[Member, ...] = ()
        self._is_settled = False
        self._waiting_referee: Referee | None = None
        self._questions: Questions | None = None

    @property
    def info(self) -> RoomInfo:
        members, match = self.roster.members, self.match.info if self.match else None
        if self._info.members is not members or self._info.match is not match:
            self._info = self.venue.describe(self.state, match)
        return self._info

    @property
    def is_gone(self) -> bool:
        return self.state.phase in (Phase.CLOSED, Phase.UNLOADED)

    def waiting_referee(self) -> Referee:
        if self._waiting_referee is None:
            self._waiting_referee = choices.waiting_referee(self.state, self.venue)
        return self._waiting_referee

    def questions(self, match: Match) -> Questions:
        if self._questions is None:
            self._questions = Questions(match.referee)
        return self._questions

    # The ways in

    def transact(
        self, work: Callable[[], object], reply: Reply | None = None, asker: int = 0
    ) -> None:
        """For the lobby's work and for timers. `asker` is the connection that gets the reply."""
        self._is_settled = False
        self._finish(self._attempt(work), reply, asker)

    def serve(
        self,
        handle: Callable[["Room", Player, Any], object],
        player: Player,
        command: object,
        reply: Reply,
        asker: int,
    ) -> None:
        """As `transact`, for a command. Most are moves, which leave the state as it is."""
        try:
            answer = handle(self, player, command)
        except Exception as error:
            answer = self._refusal_for(error)
        self._finish(answer, reply, asker)

    def _finish(self, answer: object, reply: Reply | None, asker: int) -> None:
        self._settle()
        if (match := self.match) is not None and (seats := match.must_confirm) is not None:
            match.must_confirm = None
            clock, unconfirmed = match.clock, self.roster.confirming(seats)
            self._outbox.post(clock.start, clock.turn, unconfirmed, self._grace_to_confirm)
        self._outbox.send(None if reply is None else (reply, (answer,)), asker)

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
            log_rule_error(self.state.game, error)
        else:
            log.failure("Room {room} failed", room=self.id)
        if self.match is not None:
            self.match.end(Outcome(Reason.RULE_ERROR))
        else:
            self.close(Reason.RULE_ERROR)
        return RULES_FAILED

    # What work may do

    def change(self, state: RoomState, event: Event | None = None) -> None:
        """Everyone is told of the event, with the room as it is after the change."""
        self.state, self._is_settled = state, False
        if state.members is not self.roster.members:
            self.roster.follow(state.members)
        if event is not None:
            self.broadcaster.tell(self.info, event)

    def connect(self, player: Player, connection: int) -> None:
        self.roster.connect(player.id, connection)
        self._registry.entered(connection, self)

    def let_go(self, player: Player) -> None:
        if (connection := self.roster.connections.get(player.id)) is not None:
            # Only once it has been told, so that no event of its next room can overtake this one's.
            self._outbox.post(self._registry.exited, connection, self)
        self.roster.forget(player.id)
        self._is_settled = False

    def remove(self, member: Member, how: Exit, cause: Reason) -> None:
        player, match = member.player, self.match
        if self.venue.behaviour.closes_with_host and player.id == self.state.members[0].player.id:
            self.close(Reason.HOST_LEFT)
            return
        if match is not None:
            self._attempt(partial(match.depart, member.seat, cause))
            self._attempt(self.follow_match)
        if (left := self.state.member(player.id)) is None:  # the match's end has put it out
            return
        state, self._waiting_referee = self.state.without_member(player.id), None
        self.change(state if match else state.armed(), events.Left(left, how))
        self.let_go(player)
        self.change(choices.reviewed(self.state, self.venue))

    def start(self, by: Member | None) -> None:
        """Raises `IllegalMove` if the rules refuse."""
        venue, state = self.venue, self.state
        players = [member.player for member in seating.seat_order(state, venue)]
        try:
            referee = choices.set_up_match(state, venue, [each.id for each in players])
        except choices.ChoiceRefused as refusal:
            self.change(replace(state, choices=refusal.standing))
            raise
        finally:
            self._waiting_referee = None
        match_id = self._registry.new_match_id(self.key is None)
        opening, history, book = referee.opening(), History(match_id, referee), []
        for action in state.reservation.opening if state.reservation else ():
            book.append(referee.play(min(referee.position.on_turn, default=0), [action]))
            history.add(referee, book[-1])
        match = self._open_match(match_id, Rebuilt(referee, history, opening), players)
        for seat, player in enumerate(players):
            state = state.with_member(player.id, seat=seat)
        starter = by.player.id if by else None
        state = replace(state, phase=Phase.PLAYING, countdown=0, match=match_id, starter=starter)
        self.change(replace(state, last_answers=()))
        match.begin(replace(state.terms, reserved=seating.is_operators(state)), opening, book)
        self.broadcaster.started(self.info, match, by)

    def take_up(self, match_id: str, rebuilt: Rebuilt, players: Sequence[Player]) -> None:
        """Go on with a match from the store. It is paused until `_settle` finds that it may run."""
        match = self._open_match(match_id, rebuilt, players)
        match.save()
        self.change(replace(self.state, phase=Phase.PAUSED))
        self.broadcaster.resumed(self.info, match)

    def _open_match(self, match_id: str, rebuilt: Rebuilt, players: Sequence[Player]) -> Match:
        recorder = Recorder(self._outbox, rebuilt.referee.rules, match_id, rebuilt.entries)
        limit = self.venue.settings.match_time
        self.match = Match(self, self.services.time, recorder, rebuilt, players, limit)
        return self.match

    def close(self, reason: Reason) -> None:
        if self.match is not None:
            self.match.end(Outcome(reason))
            self._attempt(self.follow_match)
            self.follow_match()  # its end, even if the news before that could not be told
        if not self.is_gone:
            self._empty(replace(self.state, phase=Phase.CLOSED), events.Closed())

    def abandon(self) -> None:
        """Close, and neither store nor tell anything of that: the room is another node's now."""
        self._outbox.mute()
        self.transact(partial(self.close, Reason.INTERRUPTED))

    def _empty(self, state: RoomState, last: Event) -> None:
        self.change(state, last)
        for player in [*[each.player for each in state.members], *self.roster.watchers.values()]:
            self.let_go(player)
        self.change(replace(state, members=(), absences=()))

    # What the match asks

    def is_deserted(self) -> bool:
        return seating.is_deserted(self.state)

    def extra_time(self, seats: Sequence[int] | None, allowed: float, overdue: float) -> float:
        """As `Node.extra_time`, for these seats, or with None for everyone who is present."""
        connections = (
            self.roster.connections.get(member.player.id)
            for member in self.state.members
            if (member.present if seats is None else member.seat in seats)
        )
        return self.services.node.extra_time(connections, allowed, overdue)

    # What follows

    def _settle(self) -> None:
        """Apply `seating` until nothing changes. Then store the state, and tell the lobby."""
        while True:
            try:
                if not self._take_step():
                    break
            except Exception as error:
                self._refusal_for(error)
        if not self._is_settled:
            self._is_settled = True
            self._timers.keep(self._timers_wanted())
            before, self._reported = self._reported, self.state.members
            self._registry.changed(self, before)

    def _take_step(self) -> bool:
        match = self.match
        if match is not None and (match.news or match.outcome is not None):
            self.follow_match()
            return True
        if self._is_settled:
            return False
        playing = match.referee.position.playing if match else ()
        if (phase := seating.phase_due(self.state, self.venue, playing)) is not self.state.phase:
            self._enter(phase)
            return True
        self._saver.save(self.state)
        return False

    def _enter(self, phase: Phase) -> None:
        if phase is Phase.CLOSED:
            self.close(Reason.ABANDONED)
        elif phase is Phase.COUNTDOWN:
            self._count_down(self.venue.settings.countdown_for(self.venue.rules))
        elif phase is Phase.WAITING:
            self.change(self.state.armed())
        elif (match := self.match) is None:
            self._start_unasked()
        else:
            self.change(replace(self.state, phase=phase))
            (match.pause if phase is Phase.PAUSED else match.resume)()

    def _count_down(self, seconds: int) -> None:
        state = replace(self.state, phase=Phase.COUNTDOWN, countdown=seconds)
        self.change(state, events.CountedDown(seconds) if seconds else None)

    def _start_unasked(self) -> None:
        try:
            self.start(None)
        except IllegalMove as refusal:
            state = self._held(self.state)
            is_mended = isinstance(refusal, choices.ChoiceRefused)
            self.change(state.armed() if is_mended else state, events.StartRefused(refusal.reason))

    def _held(self, state: RoomState) -> RoomState:
        members = [
            replace(each, ready=seating.is_always_ready(self.venue, each.player))
            for each in state.members
        ]
        return replace(state, phase=Phase.HELD, members=tuple(members))

    def follow_match(self) -> None:
        """Tell everyone the match's news, and its end."""
        if (match := self.match) is None:
            return
        news, match.news, self._questions = match.news, [], None
        for each in news:
            if self.state.undo is not None and _moves_on(each):
                self.decline_undo()
            self.broadcaster.report(self.info, match, each)
        if match.outcome is not None:
            self._conclude(match, match.outcome)

    def decline_undo(self) -> None:
        offer = self.state.undo
        self.change(replace(self.state, undo=None))
        for member in self.state.members:
            if offer is not None and member.seat == offer.asker:
                self.broadcaster.tell_players(self.info, events.UndoDeclined(member))

    def _conclude(self, match: Match, outcome: Outcome) -> None:
        self.match = None
        answers = [
            LastAnswer(member.player.id, *answer)
            for member in self.state.members
            if member.seat is not None
            for answer in match.history.decisions.answers(member.seat)[-1:]
        ]
        state = replace(self.state, match=None, undo=None, last_answers=tuple(answers))
        self.change(self._held(state), events.Ended(match.info, outcome))
        if self.venue.behaviour.closes_after_match:
            self.close(Reason.ABANDONED)
        for member in self.state.members:
            if (not member.present or member.player.is_restricted) and not self.is_gone:
                self.remove(member, Exit.LOST, Reason.DISCONNECTED)

    # Time

    def _timers_wanted(self) -> Wanted:
        state, venue = self.state, self.venue
        wanted: dict[Hashable, tuple[float, Callable[[], object]]] = {}
        for each in state.absences:
            key = each, seating.whole_time(state, venue, each)
            seconds = seating.time_left(state, venue, each, self.services.time.wall())
            wanted[key] = seconds, partial(self._give_up, key, each.player)
        if state.phase is Phase.COUNTDOWN:
            key_of_second = state.countdown, state.arrivals, len(state.members)
            wanted[key_of_second] = 1.0, partial(self._count_down, state.countdown - 1)
        if state.undo is not None:
            wanted["undo", state.phase] = seating.undo_time(state, venue), self.decline_undo
        if not self.roster.connections and seating.may_unload(state, venue):
            # A lost connection is back by then.
            wanted["unload"] = max(1.0, venue.settings.reconnect_grace), self._unload
        return {key: (secs, partial(self.transact, work)) for key, (secs, work) in wanted.items()}

    def _give_up(self, key: Hashable, player: str) -> None:
        member, match = self.roster.by_id[player], self.match
        if extra := self.services.node.extra_time([None], self.venue.settings.reconnect_grace, inf):
            again = partial(self._give_up, key, player)
            self._timers.start(key, extra, partial(self.transact, again))
            return
        reason = seating.reason_to_abort(self.state, self.venue)
        if match is not None and reason is not None and match.is_playing(member.seat):
            match.end(Outcome(reason))
        else:
            self.remove(member, Exit.LOST, Reason.DISCONNECTED)

    def _unload(self) -> None:
        match = self.match
        if match is not None and match.next_deadline() >= self.venue.settings.reconnect_grace:
            state = replace(self.state, phase=Phase.UNLOADED)
            match.save()
            self._saver.save_idle(state, match, self.services.node.shared_time())
            match.stop()
            self._empty(state, events.Unloaded())
            self.match = None


def _moves_on(news: object) -> bool:
    """Whether the match has gone on, so that an undo would no longer take back what was asked."""
    if not isinstance(news, Step) or news.number is None:
        return False
    return not isinstance(news.entry, Faulted)
