"""A room: the only writer of its members, their readiness, and when its matches start and end."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from twisted.logger import Logger

from gameserver.framework.rooms import events
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import RULES_FAILED, Code, Refusal, Refuse
from gameserver.framework.rooms.events import Exit
from gameserver.framework.rooms.interval import Interval
from gameserver.framework.rooms.kickoff import Kickoff
from gameserver.framework.rooms.match import Match
from gameserver.framework.rooms.outlook import Outlook
from gameserver.framework.rooms.players import Member, Player, Traits
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.rooms.snapshots import RoomInfo, Scene
from gameserver.framework.rooms.stage import Services, Stage
from gameserver.framework.rooms.venue import Policy, Venue
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Entry, Opening
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.timing import Alarm

WAITING_GRACE = 10
MAX_TURNOVER = 10
"""A seat is never reused in a match, so it has at most this many for each place in its room."""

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
        self.reservation: Reservation | None = None
        self.is_closed = False
        self._registry = registry
        self._roster = self.stage.roster
        self.interval = Interval(self.stage)
        self.kickoff = Kickoff(self.stage, self._start)
        self._graces: dict[str, Alarm] = {}

    @property
    def has_space(self) -> bool:
        return not self.is_closed and len(self._roster.members) < self.stage.info.capacity

    @property
    def takes_latecomers(self) -> bool:
        return self.venue.policy is Policy.OPEN and self.venue.rules.takes_latecomers

    def awaits(self, player: Player) -> bool:
        """Whether a seat here is reserved for this player, and still free."""
        bookings = self.reservation.bookings if self.reservation else ()
        taken = [member.player for member in self._roster.members]
        return any(b.is_for(player) and not any(map(b.is_for, taken)) for b in bookings)

    def transact(self, work: Callable[[], object], reply: Reply | None = None) -> None:
        """The one way in, for commands and timers: do the work, then what follows from it."""
        answer = self._attempt(work)
        if self.match is not None and self.match.outcome is not None:
            self._attempt(self._end_match)
        self.stage.outbox.send(None if reply is None else (reply, (answer,)))

    def outlook(self, player: Player) -> Outlook:
        return Outlook(self.stage, self.interval, self.match, player)

    # Coming and going

    def admit(self, player: Player, connection: int) -> Scene:
        self._check_admission(player)
        match = self.match
        arrival = match.admit(player) if match else None
        ready = self.kickoff.is_always_ready(player)
        member = self._roster.add(
            player, connection, ready=ready, seat=arrival.seat if arrival else None
        )
        self.stage.set_match(match.info if match else None)
        self._registry.entered(player, self)
        self.stage.tell(events.Joined(member))
        if match and arrival:
            match.greet(member, arrival)
        scene = self.outlook(player).scene()
        self.kickoff.consider()
        return scene

    def admit_watcher(self, player: Player, connection: int) -> Scene:
        self._roster.add_watcher(player, connection)
        self._registry.entered(player, self)
        return self.outlook(player).scene()

    def reconnect(self, player: Player, connection: int) -> Scene | None:
        """Give a member's seat to its new connection."""
        member = self._roster.by_id.get(player.id)
        if member is None:
            self.dismiss_watcher(player)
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
        return self.outlook(player).scene()

    def disconnect(self, player: Player, cause: Reason) -> None:
        member = self._roster.by_id.get(player.id)
        if member is None:
            self.dismiss_watcher(player)
            return
        self._roster.route(player.id, None)
        is_our_fault = cause is Reason.INTERRUPTED
        may_return = player.traits.reconnects and cause is not Reason.LEFT
        grace = self.venue.settings.reconnect_grace
        is_waiting = self.match is None and self.venue.policy is Policy.READY_UP
        match = self.match if self.match and self.match.is_playing(member) else None
        if match and is_our_fault and player.traits.resumes:
            match.pause()
            self._keep_seat(member, grace)
        elif match and is_our_fault:
            match.verdict = Outcome(Reason.INTERRUPTED)
            self.remove(member, Exit.LOST, cause)
        elif match and may_return:
            self._keep_seat(member, grace)
        elif may_return and is_waiting and player.traits.keeps_place:
            self.kickoff.call_off()
            self._keep_seat(self._roster.update(member, ready=False), min(grace, WAITING_GRACE))
        else:
            self.remove(member, Exit.LOST, cause)

    def restore(
        self,
        match: str,
        players: Sequence[Player],
        referee: Referee,
        opening: Opening,
        past: Sequence[Entry],
    ) -> None:
        """Take up a match from the journal. Its clocks stand still until its players are back."""
        self.match = Match(self.stage, match, players, referee, opening.options, past)
        self.stage.set_match(self.match.info)
        for seat in referee.position.playing:
            member = self._roster.add(players[seat], None, ready=False, seat=seat)
            self._registry.entered(member.player, self)
            self._keep_seat(member, self.venue.settings.reconnect_grace)

    def _check_admission(self, player: Player) -> None:
        if self.match is not None and not self.takes_latecomers:
            raise Refuse(Code.CONFLICT, "A match is running in that room.")
        if (
            self.match is not None
            and len(self.match.info.players) >= MAX_TURNOVER * self.venue.capacity
        ):
            raise Refuse(Code.CONFLICT, "Too many have come and gone in that match.")
        if not self.has_space:
            raise Refuse(Code.CONFLICT, "That room is full.")
        if self.reservation is not None and not self.awaits(player):
            raise Refuse(Code.FORBIDDEN, "That room has no seat reserved for you.")
        for other in (member.player for member in self._roster.members):
            must_differ = player.traits.needs_distinct_names or other.traits.needs_distinct_names
            if must_differ and other.name == player.name:
                raise Refuse(Code.NAME_TAKEN, "The waiting opponent has that name. Pick another.")

    def _keep_seat(self, member: Member, seconds: float) -> None:
        member = self._roster.update(member, present=False)
        grace = self._graces[member.player.id] = self.stage.alarm(partial(self._give_up, member))
        grace.after(seconds)
        self.stage.tell(events.WentAway(member))

    def _give_up(self, member: Member) -> None:
        match, grace = self.match, self.venue.settings.reconnect_grace
        if self.stage.was_cut_off([member], grace, math.inf):
            self._graces[member.player.id].after(grace)
            return
        is_deserted = not any(each.present for each in self._roster.members)
        if match is not None and is_deserted and match.is_paused:
            match.verdict = Outcome(Reason.INTERRUPTED)
        elif match is not None and is_deserted and not self.venue.rules.is_realtime:
            match.verdict = Outcome(Reason.ABANDONED)
        else:
            self.remove(member, Exit.LOST, Reason.DISCONNECTED)

    def remove(self, member: Member, how: Exit, cause: Reason) -> None:
        player = member.player
        if self.venue.policy is Policy.HOSTED and player.id == self._roster.host.player.id:
            self.close(Reason.HOST_LEFT)
            return
        if match := self.match:
            self._attempt(lambda: match.depart(member, cause))
            if match.outcome is not None:
                self._end_match()
        if player.id in self._roster.by_id:
            self._unseat(self._roster.by_id[player.id], how)
            self._consider_resuming()
            if match is None and not self.is_closed:  # those who stay may all be ready
                self.kickoff.consider()

    def _unseat(self, member: Member, how: Exit) -> None:
        self.kickoff.call_off()
        if grace := self._graces.pop(member.player.id, None):
            grace.cancel()
        self._roster.unseat(member)
        self.interval.forget(member)
        self.stage.tell(events.Left(member, how))
        self._let_go(member.player)
        if not self._roster.members and self.reservation is None:
            self.close(Reason.ABANDONED)

    def dismiss_watcher(self, player: Player) -> None:
        if player.id in self._roster.watchers:
            self._let_go(player)

    def _let_go(self, player: Player) -> None:
        self._roster.forget(player.id)
        # Only once it has been told, so that no event of its next room can overtake this one's.
        self.stage.outbox.post(self._registry.exited, player, self)
        self._registry.changed(self)

    def close(self, reason: Reason) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        self.kickoff.call_off()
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

    # The operator's part

    def reserve(self, reservation: Reservation) -> RoomInfo:
        self.reservation = reservation
        self.stage.set_reservation(tuple(each.name for each in reservation.bookings))
        self.stage.tell(events.Reserved())
        self._registry.changed(self)
        return self.stage.info

    def forfeit(self, seat: int, cause: Reason, note: str) -> None:
        if self.reservation is None or not 0 <= seat < len(self.reservation.bookings):
            raise Refuse(Code.NOT_FOUND, "That room has no such reserved seat.")
        if self.match is None:
            for booking in self.reservation.bookings:
                if not any(booking.is_for(each.player) for each in self._roster.members):
                    absentee = Player.create(booking.name, "", Traits(), account=booking.account)
                    self._roster.add(absentee, None, ready=True, present=False)
            self.kickoff.call_off()
            self._start(None)
        if (member := self._roster.at(seat)) and (match := self.match):
            match.depart(member, cause)
            match.verdict = match.outcome and match.outcome.noting(note)

    # Starting and ending matches

    def _start(self, by: Member | None) -> None:
        order = self._roster.seating_order(rotate=not self.venue.rules.is_realtime)
        if reservation := self.reservation:
            order.sort(key=lambda member: reservation.seat_of(member.player) or 0)
        referee = self.interval.set_up_match(order)
        opening = referee.opening()
        book = [
            referee.play(min(referee.position.on_turn, default=0), [action])
            for action in (reservation.opening if reservation else ())
        ]
        players = [member.player for member in order]
        self.match = Match(
            self.stage, self._registry.new_match_id(), players, referee, opening.options
        )
        for seat, member in enumerate(order):
            self._roster.update(member, seat=seat)
        self.stage.set_match(self.match.info)
        self._registry.changed(self)
        self.match.begin(opening, by, book)

    def _consider_resuming(self) -> None:
        if self.match and self.match.is_paused and all(m.present for m in self._roster.members):
            self.match.resume()

    def _end_match(self) -> None:
        assert self.match is not None
        assert self.match.outcome is not None
        self._conclude(self.match, self.match.outcome)
        if self.venue.policy is Policy.AUTOMATIC:
            self.close(Reason.ABANDONED)
        for member in self._roster.members:
            if not member.present and not self.is_closed:
                self.remove(member, Exit.LOST, Reason.DISCONNECTED)

    def _conclude(self, match: Match, outcome: Outcome) -> None:
        match.close(outcome)
        self.match = None
        self.interval.restart()
        for member in self._roster.members:
            self._roster.update(member, ready=self.kickoff.is_always_ready(member.player))
        self.stage.set_match(None)
        self.stage.tell(events.Ended(match.info, outcome))
        self._registry.changed(self)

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
            self.stage.log_rule_error(error)
        except Exception:
            log.failure("Room {room} failed", room=self.id)
        if self.match is not None:
            self.match.verdict = self.match.outcome or Outcome(Reason.RULE_ERROR)
        else:
            self.close(Reason.RULE_ERROR)
        return RULES_FAILED
