"""What a room has while it is in memory: its state, its match and its connections."""

from collections.abc import Callable, Sequence
from typing import Protocol

from gameserver.framework.match.match import Match
from gameserver.framework.players import Player
from gameserver.framework.rooms import choices, events, seating
from gameserver.framework.rooms.broadcaster import Broadcaster
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.events import Event, Exit
from gameserver.framework.rooms.info import Member, RoomInfo
from gameserver.framework.rooms.outbox import Outbox
from gameserver.framework.rooms.questions import Questions
from gameserver.framework.rooms.roster import Roster
from gameserver.framework.rooms.saving import Saver
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import Phase, RoomState
from gameserver.framework.rooms.timers import Timers
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.entries import Called
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import Call
from gameserver.framework.values import replace


class Owner(Protocol):
    """The callbacks by which a room reaches the lobby."""

    def new_match_id(self, listed: bool) -> str: ...
    def entered(self, connection: int, room: int) -> None: ...
    def exited(self, connection: int, room: int) -> None: ...
    def changed(self, number: int, members_before: tuple[Member, ...]) -> None: ...


class LiveRoom:
    """What work is given. Only work that came in by `transact` or `serve` may change it."""

    def __init__(
        self, services: Services, owner: Owner, venue: Venue, state: RoomState, is_stored: bool
    ) -> None:
        self.id = state.terms.id
        self.key = state.terms.key
        self.services = services
        self.owner = owner
        self.venue = venue
        self.state = state
        self.match: Match | None = None
        self.roster = Roster()
        self.roster.follow(state.members)
        self.outbox = Outbox(services.bus, services.journal)
        self.broadcaster = Broadcaster(venue.rules, self.roster, self.outbox, services.bus)
        self.saver = Saver(self.outbox, venue, state if is_stored else None)
        self.timers = Timers(services.time)
        self.is_settled = False
        self._waiting_referee: Referee | None = None
        self.questions: Questions | None = None
        """About the match's position as it stands, once there has been one."""
        self._info: RoomInfo | None = None

    def transact(
        self, work: Callable[[], object], reply: Reply | None = None, asker: int = 0
    ) -> None:
        raise NotImplementedError

    @property
    def info(self) -> RoomInfo:
        match = self.match.info if self.match else None
        if self._info is None or self._info.match is not match:
            self._info = self.venue.describe(self.state, match)
        return self._info

    @property
    def is_gone(self) -> bool:
        return self.state.phase in (Phase.CLOSED, Phase.UNLOADED)

    def change(self, state: RoomState, event: Event | None = None) -> None:
        """Everyone is told of the event, with the room as it is after the change."""
        before, self.state, self.is_settled = self.state, state, False
        if state.members is not before.members:
            self.roster.follow(state.members)
        if state.members is not before.members or state.reservation is not before.reservation:
            self._info = None
        if event is not None:
            self.broadcaster.tell(self.info, event)

    def waiting_referee(self) -> Referee:
        """For the actions between matches."""
        if self._waiting_referee is None:
            self._waiting_referee = choices.waiting_referee(self.state, self.venue)
        return self._waiting_referee

    def stop_waiting(self) -> None:
        self._waiting_referee = None

    def use(self, venue: Venue) -> None:
        self.venue = self.saver.venue = venue
        self.broadcaster.use(venue.rules)
        self._info = self._waiting_referee = None

    def connect(self, player: Player, connection: int) -> None:
        self.roster.connect(player.id, connection)
        self.owner.entered(connection, self.id)

    def release(self, player: Player) -> None:
        """Its connection is no longer in the room."""
        if (connection := self.roster.connections.get(player.id)) is not None:
            # Only once it has been told, so that no event of its next room can overtake this one's.
            self.outbox.post(self.owner.exited, connection, self.id)
        self.roster.forget(player.id)
        self.is_settled = False

    def unseat(self, member: Member, how: Exit) -> None:
        had_chosen = any(each.player == member.player.id for each in self.state.choices)
        state, self._waiting_referee = self.state.without_member(member.player.id), None
        self.change(state if self.match else state.with_new_countdown(), events.Left(member, how))
        self.release(member.player)
        self.change(choices.reviewed(self.state, self.venue))
        if self.match is None and self.state.members and had_chosen:
            self.broadcaster.waiting_action(self.info, self.waiting_referee(), None)

    def empty(self, state: RoomState, last: Event) -> None:
        """The room leaves memory, and this is the last that anyone hears of it."""
        self.change(state, last)
        for player in [*[each.player for each in state.members], *self.roster.watchers.values()]:
            self.release(player)
        self.change(replace(state, members=(), absences=()))

    # What the match asks

    def is_deserted(self) -> bool:
        return seating.is_deserted(self.state)

    def call(self, call: Call, call_id: str, then: Callable[[Called], None]) -> None:
        """Only once the step that asks for it is stored, or its id could come again with others."""
        self.outbox.post(self.services.calls.make, self.state.game, call, call_id, then)

    def extra_time(self, seats: Sequence[int] | None, allowed: float, overdue: float) -> float:
        """As `Node.extra_time`, for these seats, or with None for everyone who is present."""
        connections = (
            self.roster.connections.get(member.player.id)
            for member in self.state.members
            if (member.present if seats is None else member.seat in seats)
        )
        return self.services.node.extra_time(connections, allowed, overdue)
