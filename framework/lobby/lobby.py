"""Puts the lobby's parts together, and passes each player's command to the one that it is for."""

from collections.abc import Awaitable, Mapping
from functools import partial
from typing import Any

from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.lobby import restriction
from gameserver.framework.lobby.codes import Codes
from gameserver.framework.lobby.directory import Directory
from gameserver.framework.lobby.entrances import Entrances
from gameserver.framework.lobby.later import Later, Step
from gameserver.framework.lobby.my_rooms import MyRooms
from gameserver.framework.lobby.opening import Opener
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.quick_join import QuickJoins
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.rematches import Rematches
from gameserver.framework.lobby.restoring import Restorer
from gameserver.framework.lobby.review import Review
from gameserver.framework.lobby.rooms import LOAD_ERRORS, Loader
from gameserver.framework.lobby.sessions import Sessions
from gameserver.framework.lobby.suspended import SuspendedRooms
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.refusals import NO_STORE, NO_SUCH_ROOM, Code, Refuse
from gameserver.framework.rooms import commands, handlers
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command, RoomCommand
from gameserver.framework.rooms.info import HeldSeat
from gameserver.framework.rooms.services import Services
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.shared_work import WAITING_TIME
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.database import Database

log = Logger(namespace="gameserver")


class Lobby:
    def __init__(
        self,
        services: Services,
        database: Database,
        queries: FairQueue,
        accounts: AccountIndex,
        games: Mapping[str, Rules],
    ) -> None:
        self.services = services
        self.accounts = accounts
        self.venues = venues = Venues()
        self.directory = Directory()
        self.presence = presence = Presence(services)
        self.registry = registry = Registry(services, presence)
        self.rooms = registry.rooms
        self.opener = opener = Opener(services, database, registry, presence)
        self.restorer = restorer = Restorer(services, registry, venues, accounts, games)
        self.loader = loader = Loader(services, database, registry, restorer)
        self.review = review = Review(services, database, loader, games)
        restorer.on_suspended = review.wake
        self.suspended = SuspendedRooms(services, database, presence, review)
        self.my_rooms = MyRooms(
            services.journal, database, queries, registry.seats, venues, restorer, games
        )
        self.sessions = sessions = Sessions(services, accounts, presence, registry)
        self._codes = codes = Codes(services, database)
        quick_joins = QuickJoins(services, venues, registry, opener, sessions)
        rematches = Rematches(
            database, games, venues, presence, registry, restorer, opener, sessions
        )
        self.entrances = Entrances(
            services,
            database,
            venues,
            registry,
            loader,
            opener,
            sessions,
            codes,
            quick_joins,
            rematches,
        )
        services.bus.observe(self.directory)

    def abandon_rooms(self) -> None:
        """Forget every room, and neither store nor tell anything of that."""
        for room in list(self.rooms.values()):
            self.directory.remove(room.info)
            room.abandon()
        for session in self.presence.by_connection.values():
            session.room = None

    def handle(self, connection: int, command: Command[Any], reply: Reply) -> None:
        """Raises `Refuse`, or else has the command answered."""
        session = self.presence.by_connection.get(connection)
        room = None if session is None else session.room
        if session is not None and session.player.is_restricted:
            restriction.check_command(command, room is not None and room.match is not None)
        if session is not None and room is not None and isinstance(command, RoomCommand):
            player = session.player
            if room.roster.connections.get(player.id) != connection:  # it is about to hear why
                room.transact(_refuse_as_outside, reply)
                return
            if type(command) is commands.Say:
                self.sessions.check_not_muted(session)
            session.is_tab = session.is_tab or isinstance(command, commands.StepAway)
            room.serve(handlers.handle, player, command, reply, connection)
        elif isinstance(command, commands.Connect):
            self.sessions.connect(connection, command, reply)
            session = self.presence.by_connection[connection]
            if session.room is None and command.room != 0:
                self.suspended.tell(session)
        elif session is None:
            raise Refuse(Code.UNIDENTIFIED, "Say who you are first.")
        else:
            self._serve(session, command, reply)

    def _serve(self, session: Session, command: Command[Any], reply: Reply) -> None:
        room = session.room
        match command:
            case commands.Disconnect(cause):
                self.entrances.quick_joins.stop(session.connection)
                self.sessions.disconnect(session, cause, reply)
            case commands.StopSeeking():
                self.entrances.quick_joins.stop(session.connection)
                reply(None)
            case commands.ListRooms():
                reply(tuple(filter(session.can_play, self.directory.rooms.values())))
            case commands.FindRoom(number):
                found = self.directory.rooms.get(number)
                if found is None or not session.can_play(found):
                    raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
                reply(found)
            case commands.MyRooms():
                session.is_tab = True
                self._answer_with(self._list_seats(session), session, reply)
            case commands.ReadInbox():
                self._answer_with(self.my_rooms.read_inbox(session), session, reply)
            case commands.SeeResult(match):
                self._answer_with(self.my_rooms.see_result(session, match), session, reply)
            case commands.FindCode(code):
                self._answer_with(self._codes.find(code, session.source), session, reply)
            case commands.Invite(guest) if room is not None:
                invitation = commands.PassInvitation(guest, session.player, room.info, room.key)
                reply(self.presence.invite(invitation))
            case commands.Entrance() if room is None:
                if (work := self.entrances.enter(session, command, reply)) is not None:
                    self._wait_for(work, session, reply)
            case commands.Entrance():
                raise Refuse(Code.CONFLICT, "You are in a room already. Leave it first.")
            case _:
                _refuse_as_outside()

    # Commands that wait for the store

    async def _list_seats(self, session: Session) -> tuple[HeldSeat, ...]:
        return restriction.own_seats(session.player, await self.my_rooms.find(session))

    def _answer_with(self, answer: Awaitable[object], session: Session, reply: Reply) -> None:
        async def work() -> Step:
            return partial(reply, await answer)

        self._wait_for(work(), session, reply)

    def _wait_for(self, work: Later, session: Session, reply: Reply) -> None:
        waiting = Deferred.fromCoroutine(work).addTimeout(WAITING_TIME, self.services.time.reactor)
        room = session.room
        waiting.addBoth(
            lambda it: self.services.bus.run([(self._go_on, (session, room, it, reply))])
        )

    def _go_on(self, session: Session, room: object, result: Any, reply: Reply) -> None:
        """`result` is the step that is left, or a `Failure`."""
        try:
            step = result if callable(result) else result.raiseException()
            self.sessions.check_unchanged(session)
            if room is None and session.room is not None:
                raise Refuse(Code.CONFLICT, "You have entered a room meanwhile.")
            step()
        except Refuse as refuse:
            reply(refuse.refusal)
        except Exception as error:
            if not isinstance(error, LOAD_ERRORS):
                log.failure("A command could not be served from the store")
            reply(NO_STORE)


def _refuse_as_outside() -> None:
    raise Refuse(Code.CONFLICT, "You are in no room.")
