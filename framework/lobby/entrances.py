"""The ways into a room: opening one, asking for any, naming one, and a rematch."""

from collections.abc import Callable
from functools import partial

from gameserver.framework.keys import opens
from gameserver.framework.limits import MAX_NAME
from gameserver.framework.lobby import restriction
from gameserver.framework.lobby.codes import Codes
from gameserver.framework.lobby.later import Later, Step
from gameserver.framework.lobby.opening import Opener
from gameserver.framework.lobby.presence import Session
from gameserver.framework.lobby.quick_join import QuickJoins
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.rematches import Rematches
from gameserver.framework.lobby.rooms import Loader
from gameserver.framework.lobby.sessions import Sessions
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.refusals import NO_SUCH_ROOM, Code, Refuse, suspension_text
from gameserver.framework.rooms import commands, seating
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import RoomState, load_state
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.storage.database import Database
from gameserver.framework.storage.sql import rooms


class Entrances:
    def __init__(
        self,
        services: Services,
        database: Database,
        venues: Venues,
        registry: Registry,
        loader: Loader,
        opener: Opener,
        sessions: Sessions,
        codes: Codes,
        quick_joins: QuickJoins,
        rematches: Rematches,
    ) -> None:
        self.quick_joins = quick_joins
        self._codes = codes
        self._rematches = rematches
        self._services = services
        self._database = database
        self._venues = venues
        self._registry = registry
        self._loader = loader
        self._opener = opener
        self._sessions = sessions

    def enter(self, session: Session, command: commands.Entrance, reply: Reply) -> Later | None:
        """Gives the work that is still to be done, if the command needs the store."""
        if isinstance(command, commands.Rematch):
            return self._rematches.prepare(session, command.match, reply)
        if isinstance(command, (commands.Join, commands.Watch)):
            step = partial(self._enter_named, session, command, reply)
            if command.room not in self._registry.rooms:
                return self._load(session, command, step)
        elif isinstance(command, (commands.OpenRoom, commands.QuickJoin)):
            venue = self._venues.chosen(command)
            if venue is None or venue.rules.name not in session.games:
                raise Refuse(Code.NOT_FOUND, "That game cannot be played here.")
            seating.check_seat(venue, command.seat)
            may_idle = venue.is_slow and session.player.traits.keeps_place
            wants_code = isinstance(command, commands.OpenRoom) and command.code
            step = partial(self._open, session, venue, command, reply)
            if may_idle or wants_code:
                return self._prepare(session, step, may_idle, wants_code)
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
        code: str | None = None,
    ) -> None:
        if isinstance(command, commands.QuickJoin):
            self.quick_joins.join(session, venue, command, reply)
            return
        if len(command.name) > MAX_NAME:
            raise Refuse(Code.INVALID, f"A room's name has {MAX_NAME} characters at most.")
        if command.seat is not None and not venue.behaviour.host_plays:
            raise Refuse(Code.INVALID, "A shared screen holds no seat.")
        name, listed = command.name, command.listed
        room = self._opener.open_for(session, venue, name, listed, is_by_hand=True, code=code)
        self._sessions.enter(session, room, reply, seat=command.seat)

    async def _prepare(
        self, session: Session, step: Callable[..., None], may_idle: bool, wants_code: bool
    ) -> Step:
        if may_idle:
            await self._opener.check_idle_share(session)
        if not wants_code:
            return step
        self._opener.check_share(session)
        return partial(step, await self._codes.claim())

    def _enter_named(
        self, session: Session, command: commands.Join | commands.Watch, reply: Reply
    ) -> None:
        if (room := self._registry.rooms.get(command.room)) is None:
            raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
        _unlock(session, room.state, command.key)
        if isinstance(command, commands.Watch):
            self._sessions.enter(session, room, reply, watch=True)
        else:
            self._sessions.enter(session, room, reply, seat=command.seat)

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


def _unlock(
    session: Session, state: RoomState, key: str | None, suspended: str | None = None
) -> None:
    if not (opens(state.terms.key, key) or state.member(session.player.id)):
        raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
    restriction.check_entrance(session.player, state.members)
    if state.game not in session.games and not suspended:
        raise Refuse(Code.NOT_FOUND, f"That room plays {state.game}, which cannot be played here.")
