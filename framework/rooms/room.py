"""A room: the only writer of its members, their readiness, and when its matches start and end."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from twisted.logger import Logger

from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Code, Command, Refusal, Refuse
from gameserver.framework.rooms.events import Exit
from gameserver.framework.rooms.interval import Interval
from gameserver.framework.rooms.match import Match
from gameserver.framework.rooms.players import Member, Player
from gameserver.framework.rooms.snapshots import Scene
from gameserver.framework.rooms.stage import Services, Stage
from gameserver.framework.rooms.venue import Policy, Venue
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.entries import Entry, Opening, visible_line
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.text import printable, storable
from gameserver.framework.timing import Alarm

log = Logger(namespace="gameserver")


class Registry(Protocol):
    """What a room needs of the lobby."""

    def new_match_id(self) -> str: ...
    def entered(self, player: Player, room: "Room") -> None: ...
    def exited(self, player: Player, room: "Room") -> None: ...
    def changed(self, room: "Room") -> None: ...


class Room:
    def __init__(
        self,
        services: Services,
        registry: Registry,
        venue: Venue,
        room: int,
        name: str,
        key: str | None,
    ) -> None:
        self.id = room
        self.venue = venue
        self.stage = Stage(services, venue, room, name, key, self.transact)
        self.match: Match | None = None
        self.is_closed = False
        self._registry = registry
        self._roster = self.stage.roster
        self._interval = Interval(self.stage)
        self._countdown: Alarm | None = None
        self._graces: dict[str, Alarm] = {}

    @property
    def has_space(self) -> bool:
        return not self.is_closed and len(self._roster.members) < self.venue.capacity

    @property
    def takes_latecomers(self) -> bool:
        return self.venue.policy is Policy.OPEN and self.venue.rules.takes_latecomers

    def transact(self, work: Callable[[], object], reply: Reply | None = None) -> None:
        """The one way in, for commands and timers: do the work, then what follows from it."""
        answer = self._attempt(work)
        if self.match is not None and self.match.outcome is not None:
            self._attempt(self._end_match)
        self.stage.outbox.send(reply and (reply, (answer,)))

    def handle(self, player: Player, command: Command[Any]) -> object:
        member = self._roster.by_id.get(player.id)
        if member is None:
            return self._handle_watcher(player, command)
        match command:
            case commands.Play():
                self._play(member, command)
            case commands.Confirm():
                if self.match is not None and member.seat is not None:
                    self.match.clock.confirm(member.seat)
            case commands.ReportFault(reason):
                self._running().fault(member, reason)
            case commands.ListActions():
                return self._legal_actions(member)
            case commands.Resign():
                if not self._running().is_playing(member):
                    raise Refuse(Code.CONFLICT, "You are out of this match already.")
                self._running().depart(member, Reason.RESIGNED)
            case commands.AskUndo():
                self._running().ask_undo(member)
            case commands.AnswerUndo(agree):
                self._running().answer_undo(member, agree)
            case commands.Look():
                return self._scene(player)
            case commands.Say():
                self._say(member, command)
            case commands.Ready():
                self._ready(member)
            case commands.Start():
                self._start_by(member)
            case commands.Stop():
                self._require_host(member, Policy.HOSTED)
                self._running().verdict = Outcome(Reason.STOPPED)
            case commands.Kick(target):
                self._kick(member, target)
            case commands.Leave():
                self._remove(member, Exit.LEFT, Reason.LEFT)
            case _:
                raise Refuse(Code.INVALID, f"A room cannot answer {type(command).__name__}.")
        return None

    # Coming and going

    def admit(self, player: Player, connection: int) -> Scene:
        self._check_admission(player)
        match = self.match
        arrival = match.admit(player) if match else None
        ready = self._is_always_ready(player)
        member = self._roster.add(
            player, connection, ready=ready, seat=arrival.seat if arrival else None
        )
        self.stage.set_match(match.info if match else None)
        self._registry.entered(player, self)
        self.stage.tell(events.Joined(member))
        if match and arrival:
            match.greet(member, arrival)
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
            self._dismiss_watcher(player)
            return None
        if grace := self._graces.pop(player.id, None):
            grace.cancel()
        was_away = not member.present
        member = self._roster.update(member, player=player, present=True)
        self._roster.route(player.id, connection)
        self._registry.entered(player, self)
        if was_away:
            self.stage.tell(events.Returned(member))
            self._consider_resuming()
        return self._scene(player)

    def disconnect(self, player: Player, cause: Reason) -> None:
        member = self._roster.by_id.get(player.id)
        if member is None:
            self._dismiss_watcher(player)
            return
        self._roster.route(player.id, None)
        may_return = player.traits.reconnects and cause is not Reason.LEFT
        if may_return and self.match is not None and self.match.is_playing(member):
            self._keep_seat(member)
        else:
            self._remove(member, Exit.LOST, cause)

    def restore(
        self,
        match: str,
        players: Sequence[Player],
        referee: Referee,
        opening: Opening,
        past: Sequence[Entry],
    ) -> None:
        """Take up a match from the journal. Its clocks stand still until its players are back."""
        self.match = Match(self.stage, match, players, referee, opening, past)
        self.stage.set_match(self.match.info)
        for seat in referee.position.playing:
            member = self._roster.add(players[seat], None, ready=False, seat=seat)
            self._registry.entered(member.player, self)
            self._keep_seat(member)

    def _check_admission(self, player: Player) -> None:
        if self.match is not None and not self.takes_latecomers:
            raise Refuse(Code.CONFLICT, "A match is running in that room.")
        if not self.has_space:
            raise Refuse(Code.CONFLICT, "That room is full.")
        for other in (member.player for member in self._roster.members):
            must_differ = player.traits.needs_distinct_names or other.traits.needs_distinct_names
            if must_differ and other.name == player.name:
                raise Refuse(Code.NAME_TAKEN, "The waiting opponent has that name. Pick another.")

    def _keep_seat(self, member: Member) -> None:
        member = self._roster.update(member, present=False)
        grace = self._graces[member.player.id] = self.stage.alarm(partial(self._give_up, member))
        grace.after(self.venue.settings.reconnect_grace)
        self.stage.tell(events.WentAway(member))

    def _give_up(self, member: Member) -> None:
        if self.match is not None and not any(each.present for each in self._roster.members):
            reason = Reason.INTERRUPTED if self.match.is_paused else Reason.ABANDONED
            self.match.verdict = Outcome(reason)
        else:
            self._remove(member, Exit.LOST, Reason.DISCONNECTED)

    def _kick(self, host: Member, target: str) -> None:
        self._require_host(host)
        member = self._roster.by_id.get(target)
        if member is None:
            raise Refuse(Code.NOT_FOUND, "That player is not in this room.")
        if member is host or self.match is not None:
            raise Refuse(Code.CONFLICT, "You can only put out another player, between matches.")
        self._remove(member, Exit.KICKED, Reason.LEFT)

    def _remove(self, member: Member, how: Exit, cause: Reason) -> None:
        player = member.player
        if self.venue.policy is Policy.HOSTED and player.id == self._roster.host.player.id:
            self._close(Reason.HOST_LEFT)
            return
        if match := self.match:
            self._attempt(lambda: match.depart(member, cause))
            if match.outcome is not None:
                self._end_match()
        if player.id in self._roster.by_id:
            self._unseat(self._roster.by_id[player.id], how)
            self._consider_resuming()
            if match is None:  # those who stay may all be ready
                self._consider_starting()

    def _unseat(self, member: Member, how: Exit) -> None:
        self._stop_countdown()
        if grace := self._graces.pop(member.player.id, None):
            grace.cancel()
        self._roster.unseat(member)
        self._interval.forget(member)
        self.stage.tell(events.Left(member, how))
        self._let_go(member.player)
        if not self._roster.members:
            self._close(Reason.ABANDONED)

    def _dismiss_watcher(self, player: Player) -> None:
        if player.id in self._roster.watchers:
            self._let_go(player)

    def _let_go(self, player: Player) -> None:
        self._roster.forget(player.id)
        # Only once it has been told, so that no event of its next room can overtake this one's.
        self.stage.outbox.post(self._registry.exited, player, self)
        self._registry.changed(self)

    def _close(self, reason: Reason) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        self._stop_countdown()
        if self.match is not None:
            self._conclude(self.match, self.match.outcome or Outcome(reason))
        self.stage.tell(events.Closed())
        for grace in self._graces.values():
            grace.cancel()
        for member in self._roster.members:
            self._roster.unseat(member)
            self._let_go(member.player)
        for watcher in list(self._roster.watchers.values()):
            self._let_go(watcher)
        self._registry.changed(self)

    # Starting and ending matches

    def _is_always_ready(self, player: Player) -> bool:
        return player.traits.always_ready or self.venue.policy is not Policy.READY_UP

    def _ready(self, member: Member) -> None:
        if not member.ready and self.match is None:
            self.stage.tell(events.Readied(self._roster.update(member, ready=True)))
            self._consider_starting()

    def _start_by(self, member: Member) -> None:
        if self.venue.policy is not Policy.OPEN:
            self._require_host(member, Policy.HOSTED)
        if self.match is not None:
            raise Refuse(Code.CONFLICT, "A match is running already.")
        if len(self._roster.members) < (needed := self.venue.rules.players[0]):
            raise Refuse(Code.CONFLICT, f"The game needs {needed} players.")
        self._start(member)

    def _consider_starting(self) -> None:
        members, policy = self._roster.members, self.venue.policy
        self._stop_countdown()
        if self.match is not None or self.is_closed or not all(each.ready for each in members):
            return
        if (policy is Policy.AUTOMATIC and not self.has_space) or (
            policy is Policy.READY_UP and len(members) in self.venue.rules.players
        ):
            self._count_down(self.venue.settings.countdown)

    def _count_down(self, seconds: int) -> None:
        if seconds:
            self.stage.tell(events.CountedDown(seconds))
            self._countdown = self.stage.alarm(partial(self._count_down, seconds - 1))
            self._countdown.after(1)
            return
        try:
            self._start(None)
        except IllegalMove as refusal:  # nobody asked for the start, so nobody can mend it
            raise RuleError(f"setup refused to start the match: {refusal}") from refusal

    def _stop_countdown(self) -> None:
        if self._countdown is not None:
            self._countdown.cancel()
            self._countdown = None

    def _start(self, by: Member | None) -> None:
        order = self._roster.seating_order(rotate=not self.venue.rules.is_realtime)
        referee = self._interval.set_up_match(order)
        players = [member.player for member in order]
        match_id = self._registry.new_match_id()
        self.match = Match(self.stage, match_id, players, referee, referee.opening())
        for seat, member in enumerate(order):
            self._roster.update(member, seat=seat)
        self.stage.set_match(self.match.info)
        self._registry.changed(self)
        self.match.begin(by)

    def _consider_resuming(self) -> None:
        if self.match and self.match.is_paused and all(m.present for m in self._roster.members):
            self.match.resume()

    def _end_match(self) -> None:
        assert self.match is not None
        assert self.match.outcome is not None
        self._conclude(self.match, self.match.outcome)
        if self.venue.policy is Policy.AUTOMATIC:
            self._close(Reason.ABANDONED)
        for member in self._roster.members:
            if not member.present and not self.is_closed:
                self._remove(member, Exit.LOST, Reason.DISCONNECTED)

    def _conclude(self, match: Match, outcome: Outcome) -> None:
        match.close(outcome)
        self.match = None
        self._interval.restart()
        for member in self._roster.members:
            self._roster.update(member, ready=self._is_always_ready(member.player))
        self.stage.set_match(None)
        self.stage.tell(events.Ended(match.info, outcome))
        self._registry.changed(self)

    # Within a match, and between them

    def _play(self, member: Member, command: commands.Play) -> None:
        rules = self.venue.rules
        if any(action.name in rules.host_actions for action in command.actions):
            self._require_host(member, self.venue.policy)
        if self.match is None:
            self._interval.play(member, command)
        else:
            self._interval.remember(member, self.match.play(member, command).actions)

    def _legal_actions(self, member: Member) -> tuple[Action, ...]:
        referee = self._running().referee
        actions = [] if member.seat is None else referee.legal_actions(member.seat)
        if actions is None:
            raise Refuse(Code.CONFLICT, "This game does not list its legal actions.")
        return tuple(actions)

    def _say(self, member: Member, command: commands.Say) -> None:
        limit = self.stage.services.limits.chat_length
        if len(command.text) > limit:
            raise Refuse(Code.INVALID, f"A chat message has {limit:,} characters at most.")
        self.stage.tell_players(events.Said(member, storable(command.text, limit), command.extra))

    def _handle_watcher(self, player: Player, command: Command[Any]) -> Scene | None:
        if player.id not in self._roster.watchers:
            raise Refuse(Code.CONFLICT, "You are in no room.")
        match command:
            case commands.Look():
                return self._scene(player)
            case commands.Leave():
                self._let_go(player)
                return None
        raise Refuse(Code.FORBIDDEN, "A watcher can only watch.")

    def _scene(self, player: Player) -> Scene:
        member = self._roster.by_id.get(player.id)
        seat = self.stage.seat_of(member) if member else None
        match = self.match
        referee = match.referee if match else self._interval.referee
        return Scene(
            self.stage.info,
            referee.view(seat) if player.traits.sees_state else None,
            referee.position.on_turn,
            visible_line(match.history, seat) if match else (),
            self._interval.lasting(player.id),
            match.clock.time_left() if match and not referee.rules.is_realtime else None,
            self.stage.key,
        )

    def _running(self) -> Match:
        if self.match is None:
            raise Refuse(Code.CONFLICT, "No match is running.")
        return self.match

    def _require_host(self, member: Member, policy: Policy | None = None) -> None:
        if not (self.venue.policy is policy if policy else self.venue.policy.host_has_powers):
            raise Refuse(Code.FORBIDDEN, "Nobody can do that in this kind of room.")
        if member is not self._roster.host:
            raise Refuse(Code.FORBIDDEN, "Only the room's host can do that.")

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
            game, cause = self.venue.rules.name, printable(str(error))
            log.error("The rules of {game} failed at {cause}", game=game, cause=cause)
        except Exception:
            log.failure("Room {room} failed", room=self.id)
        if self.match is not None:
            self.match.verdict = self.match.outcome or Outcome(Reason.RULE_ERROR)
        else:
            self._close(Reason.RULE_ERROR)
        return Refusal(Code.FAILED, "The game's rules failed. The server's log has the cause.")
