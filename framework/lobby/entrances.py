"""The ways into a room: opening one, asking for any, naming one, and a rematch."""

from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from gameserver.framework.keys import opens
from gameserver.framework.limits import MAX_NAME
from gameserver.framework.lobby import restriction
from gameserver.framework.lobby.opening import Opener, opener
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.quick_join import QuickJoins
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.rooms import Loader
from gameserver.framework.lobby.sessions import Sessions
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.refusals import NO_SUCH_ROOM, Code, Refuse, suspension_text
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import RoomState, load_state
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Database
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.storage.sql import rooms

Step = Callable[[], None]
"""What is left to do on the bus, once the store has answered."""
Later = Coroutine[Any, Any, Step]


class Entrances:
    def __init__(
        self,
        services: Services,
        database: Database,
        games: Mapping[str, Rules],
        venues: Venues,
        presence: Presence,
        registry: Registry,
        loader: Loader,
        opener: Opener,
        sessions: Sessions,
    ) -> None:
        self.quick_joins = QuickJoins(services, venues, registry, opener, sessions)
        self._services = services
        self._database = database
        self._games = games
        self._venues = venues
        self._presence = presence
        self._registry = registry
        self._loader = loader
        self._opener = opener
        self._sessions = sessions

    def enter(self, session: Session, command: commands.Entrance, reply: Reply) -> Later | None:
        """Gives the work that is still to be done, if the command needs the store."""
        if isinstance(command, commands.Rematch):
            return self._rematch(session, command.match, reply)
        if isinstance(command, (commands.Join, commands.Watch)):
            step = partial(self._enter_named, session, command, reply)
            if command.room not in self._registry.rooms:
                return self._load(session, command, step)
        elif isinstance(command, (commands.OpenRoom, commands.QuickJoin)):
            venue = self._venues.chosen(command)
            if venue is None or venue.rules.name not in session.games:
                raise Refuse(Code.NOT_FOUND, "That game cannot be played here.")
            step = partial(self._open, session, venue, command, reply)
            if venue.is_slow and session.player.traits.keeps_place:
                return self._count_idle(session, step)
        else:
            raise Refuse(Code.INVALID, "That is no way into a room.")
        step()
        return None

    def _open(
        self,
        session: Session,
        venue: Venue,
        command: commands.OpenRoom | commands.QuickJoin,
        reply: Reply,
    ) -> None:
        if isinstance(command, commands.QuickJoin):
            self.quick_joins.join(session, venue, command, reply)
            return
        if len(command.name) > MAX_NAME:
            raise Refuse(Code.INVALID, f"A room's name has {MAX_NAME} characters at most.")
        room = self._opener.open_for(session, venue, command.name, command.listed, is_by_hand=True)
        self._sessions.enter(session, room, reply)

    async def _count_idle(self, session: Session, step: Step) -> Step:
        idle = await self._database.read(rooms.count_idle, opener(session))
        self._opener.check_share(session, idle)
        return step

    def _enter_named(
        self, session: Session, command: commands.Join | commands.Watch, reply: Reply
    ) -> None:
        if (room := self._registry.rooms.get(command.room)) is None:
            raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
        _unlock(session, room.state, command.key)
        self._sessions.enter(session, room, reply, watch=isinstance(command, commands.Watch))

    async def _load(
        self, session: Session, command: commands.Join | commands.Watch, step: Step
    ) -> Step:
        await self._services.journal.flush()  # it may have been unloaded a moment ago
        if found := await self._database.read(rooms.find, command.room):
            _unlock(session, state := load_state(found.state), command.key, found.suspended)
            # Visitors leave half of the rooms to players, however many matches they look into.
            is_busy = len(self._registry.rooms) >= self._services.limits.rooms // 2
            if is_busy and found.is_idle and not state.member(session.player.id):
                raise Refuse(Code.CONFLICT, "The server is too busy to show that room now.")
            if await self._loader.get(command.room) is None:
                await self._services.journal.flush()  # it may have been suspended just now
                found = await self._database.read(rooms.find, command.room)
                if found and (why := found.suspended):
                    raise Refuse(Code.CONFLICT, suspension_text(why), {"suspended": why})
        return step

    async def _rematch(self, session: Session, match: str, reply: Reply) -> Step:
        summary = await self._database.read(sql.find_match, match)
        if summary is None or session.player.id not in [each.player for each in summary.seats]:
            raise Refuse(Code.NOT_FOUND, "You have played no such match.")
        if summary.outcome is None or summary.game not in session.games:
            raise Refuse(Code.CONFLICT, "That match is not over, or cannot be played here.")
        terms = await self._database.read(sql.room_terms, summary.id)
        venue = self._venues.of_stored(terms, self._games[summary.game])
        if not venue.behaviour.closes_after_match:
            raise Refuse(Code.CONFLICT, "That match's own room stays open for another.")
        step = partial(self._enter_rematch, session, summary, venue, terms.key is None, reply)
        return await self._count_idle(session, step) if venue.is_slow else step

    def _enter_rematch(
        self, session: Session, summary: MatchSummary, venue: Venue, listed: bool, reply: Reply
    ) -> None:
        for seat in summary.seats:
            for room in self._registry.seats.rooms_of(seat.player):
                if room.info.rematch_of == summary.id:
                    self._sessions.enter(session, room, reply)
                    return
        first, *others = [Booking(s.name, s.account, player=s.player) for s in summary.seats]
        reservation = Reservation((*others, first), rematch_of=summary.id)
        room = self._opener.open_for(session, venue, "", listed, reservation=reservation)
        self._sessions.enter(session, room, reply)
        for seat in summary.seats:
            with suppress(Refuse):  # it is the asker, or has gone
                invitation = commands.PassInvitation(
                    seat.player, session.player, room.info, room.key
                )
                self._presence.invite(invitation)


def _unlock(
    session: Session, state: RoomState, key: str | None, suspended: str | None = None
) -> None:
    if not (opens(state.terms.key, key) or state.member(session.player.id)):
        raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
    restriction.check_entrance(session.player, state.members)
    if state.game not in session.games and not suspended:
        raise Refuse(Code.NOT_FOUND, f"That room plays {state.game}, which cannot be played here.")
