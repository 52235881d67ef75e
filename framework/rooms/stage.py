"""What a room and its match share: the people, and the one way to tell them things."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from twisted.logger import Logger

from gameserver.framework.limits import Limits
from gameserver.framework.rooms.bus import Bus
from gameserver.framework.rooms.commands import Code, Refuse
from gameserver.framework.rooms.events import Envelope, Event, Recorded
from gameserver.framework.rooms.grid_watch import GridWatch
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.players import Member
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rooms.snapshots import MatchInfo, RoomInfo
from gameserver.framework.rooms.venue import Policy, Venue
from gameserver.framework.rules.entries import Acted, Entry, Faulted, visible
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage.journal import Journal
from gameserver.framework.text import printable
from gameserver.framework.timing import Alarm, GameTime
from gameserver.framework.values import Json, replace

log = Logger(namespace="gameserver")


@dataclass(frozen=True)
class Services:
    bus: Bus
    journal: Journal
    time: GameTime
    limits: Limits


class Stage:
    def __init__(
        self,
        services: Services,
        venue: Venue,
        room: int,
        name: str,
        key: str | None,
        transact: Callable[[Callable[[], None]], None],
    ) -> None:
        self.services = services
        self.venue = venue
        self.rules = venue.rules
        self.specs = venue.rules.actions
        self._has_secrets = venue.rules.has_secrets
        self.key = key
        self.roster = Roster()
        self.outbox = Outbox(services.bus, services.journal)
        self.transact = transact
        self._sequence = 0
        self._grid = GridWatch(venue.rules.grid or "")
        self._info = RoomInfo(
            room,
            name,
            venue.rules.name,
            venue.policy,
            listed=key is None,
            capacity=venue.capacity,
            move_time=venue.settings.move_time,
            members=(),
            match=None,
        )

    @property
    def info(self) -> RoomInfo:
        if self._info.members is not self.roster.members:
            self._info = replace(self._info, members=self.roster.members)
        return self._info

    def set_match(self, match: MatchInfo | None) -> None:
        self._info = replace(self._info, match=match)

    def set_reservation(self, names: tuple[str, ...]) -> None:
        self._info = replace(self._info, capacity=len(names), reserved_for=names)

    def require_host(self, member: Member, *policies: Policy) -> None:
        """Refuse unless this is the host, in a room with one of these policies."""
        if self.venue.policy not in policies:
            raise Refuse(Code.FORBIDDEN, "Nobody can do that in this kind of room.")
        if member is not self.roster.host:
            raise Refuse(Code.FORBIDDEN, "Only the room's host can do that.")

    def log_rule_error(self, error: RuleError) -> None:
        game, cause = self.rules.name, printable(str(error))
        log.error("The rules of {game} failed at {cause}", game=game, cause=cause)

    def was_cut_off(self, members: Iterable[Member], seconds: float, overdue: float) -> bool | None:
        connections = [self.roster.connections.get(member.player.id) for member in members]
        return self.services.bus.was_cut_off(connections, seconds, overdue)

    def alarm(self, callback: Callable[[], None], is_deadline: bool = True) -> Alarm:
        return Alarm(self.services.time, lambda: self.transact(callback), is_deadline)

    def tell(self, event: Event) -> None:
        self._post(event, self.roster.everyone, True)

    def tell_players(self, event: Event) -> None:
        self._post(event, self.roster.players_audience, False)

    def show(self, referee: Referee, event: Callable[[int | None, Json], Event]) -> None:
        """Tell everyone an event that is made from their seat and from their view."""
        for seat, audience in self._audiences():
            self._post(event(seat, self._view(referee, seat)), audience, seat is None)

    def report(
        self, referee: Referee, entry: Entry, member: Member | None, number: int | None = None
    ) -> None:
        """Tell everyone as much of an entry as they may know."""
        position = referee.position
        is_last = position.outcome is not None
        is_slight = entry.transient if isinstance(entry, Acted) else isinstance(entry, Faulted)
        has_view = position.has_begun and not is_slight
        for seat, audience in self._audiences():
            seen = visible(entry, seat) if self._has_secrets and not is_last else entry
            if seen is not None:
                view = self._view(referee, seat, entry) if has_view else None
                event = Recorded(seen, member, position.on_turn, is_last, view, number)
                self._post(event, audience, seat is None)

    def seat_of(self, member: Member) -> int | None:
        """While the room waits there are no seats yet, and the rules know a member by its slot."""
        return member.slot if self._info.match is None else member.seat

    def _audiences(self) -> list[tuple[int | None, tuple[int, ...]]]:
        """The connections that share a view, by its seat. The public's comes last."""
        roster = self.roster
        if not self._has_secrets:
            return [(None, roster.everyone)]
        seated: list[tuple[int | None, tuple[int, ...]]] = [
            (self.seat_of(member), (roster.connections[member.player.id],))
            for member in roster.members
            if member.player.id in roster.connections
        ]
        return [*seated, (None, roster.watchers_audience)]

    def _view(self, referee: Referee, seat: int | None, after: Entry | None = None) -> Json:
        if self.roster.sees_grid and not self.roster.sees_state:
            return self._grid.view(referee.game, after)
        self._grid.forget()
        return referee.view(seat) if self.roster.sees_state else None

    def _post(self, event: Event, audience: tuple[int, ...], public: bool) -> None:
        self._sequence += 1
        self.outbox.batch.append(Envelope(event, self.info, self._sequence, audience, public))
