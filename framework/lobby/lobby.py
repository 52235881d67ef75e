"""Knows which rooms there are and who is in which, and passes each command to its room."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from gameserver.framework.counts import Counts
from gameserver.framework.keys import digest, new_secret, opens
from gameserver.framework.limits import MAX_NAME
from gameserver.framework.lobby.directory import Directory
from gameserver.framework.lobby.pairing import Pairing, window
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.seats import Seats
from gameserver.framework.match.recorder import MatchIds
from gameserver.framework.names import name_key
from gameserver.framework.players import Player, account_player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command, QuickJoin, RoomCommand, Welcome
from gameserver.framework.rooms.events import Invited, Superseded
from gameserver.framework.rooms.info import HeldSeat, RoomInfo
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.records import RoomsNumbered
from gameserver.framework.text import storable
from gameserver.framework.values import replace

NO_SUCH_ROOM = "There is no such room."

_NUMBERS_AHEAD = 100
_PAIRING_PAUSE = 0.25


class Lobby:
    def __init__(self, services: Services, accounts: AccountIndex) -> None:
        self.services = services
        self.accounts = accounts
        self.venues: dict[str, Venue] = {}
        self.rooms: dict[int, Room] = {}
        self.seats = Seats()
        self.pairing = Pairing()
        self.directory = Directory()
        self.presence = Presence(services)
        self._room_counts: Counter[str] = Counter()
        self._opened_by: Counts[str] = Counts()
        self._seekers: dict[int, tuple[Venue, float]] = {}
        """The connections that wait for an opponent near their rating."""
        self._numbered_to = 0
        self._match_ids = MatchIds()
        accounts.on_ended.append(lambda account: services.bus.run([(self._put_out, (account,))]))
        accounts.on_taken.append(lambda key: services.bus.run([(self._mark_guests, (key,))]))
        services.bus.observe(self.directory)

    def add_venue(self, venue: Venue) -> None:
        self.venues[venue.name] = venue

    def venue_for(self, command: commands.OpenRoom | QuickJoin) -> Venue | None:
        """Raises `Refuse` if the player's own choices are not allowed."""
        venue = self.venues.get(command.venue)
        return venue and venue.choosing(command.options, command.time_control)

    def open_room(
        self, venue: Venue, name: str, key: str | None, number: int = 0, opener: str = ""
    ) -> Room:
        number = number or self._new_number()
        name = storable(name, MAX_NAME) or f"Room {number}"
        room = self.rooms[number] = Room(self.services, self, venue, number, name, key, opener)
        self._room_counts[venue.name] += 1
        self._opened_by.add(opener)
        return room

    def open_for(self, session: Session, venue: Venue, name: str, listed: bool) -> Room:
        """A new room, charged to the session's address."""
        self.check_share(session)
        spare = self._spare_room(venue)
        if spare is None and self._is_full(venue):
            raise Refuse(Code.CONFLICT, "Every room is in use.")
        room = self.open_room(venue, name, None if listed else new_secret(), 0, opener(session))
        if spare is not None:
            spare.transact(partial(spare.close, Reason.ABANDONED))
        return room

    def check_share(self, session: Session, idle: int = 0) -> None:
        """`idle` is how many rooms that are not in memory were opened from the same address."""
        if idle >= self._share_left(session):
            why = "Too many rooms that were opened from your address are still open."
            raise Refuse(Code.CONFLICT, why)

    def _share_left(self, session: Session) -> int:
        """Each player who is online may have one, so only rooms that were left behind add up."""
        allowed = self.presence.by_source[session.source] + self.services.limits.rooms_per_address
        return allowed - self._opened_by[opener(session)]

    def _is_full(self, venue: Venue) -> bool:
        return len(self.rooms) >= self.services.limits.rooms or self._is_at_own_limit(venue)

    def _is_at_own_limit(self, venue: Venue) -> bool:
        most = venue.settings.rooms
        return most is not None and self._room_counts[venue.name] >= most

    def _spare_room(self, venue: Venue) -> Room | None:
        """On a full server, an invitation that nobody has taken up gives way to a new room."""
        if len(self.rooms) < self.services.limits.rooms:
            return None
        may_be_any = not self._is_at_own_limit(venue)
        for room in self.rooms.values():
            is_unused = not (room.info.match or room.info.reserved_for) and room.is_deserted()
            if is_unused and (may_be_any or room.venue.name == venue.name):
                return room
        return None

    def abandon_rooms(self) -> None:
        """Forget every room, and neither store nor tell anything of that."""
        for room in list(self.rooms.values()):
            self.directory.remove(room.info)
            room.abandon()
        for session in self.presence.by_connection.values():
            session.room = None

    def held_seats(self, player: str) -> tuple[HeldSeat, ...]:
        return tuple([room.held_seat(player) for room in self.seats.rooms_of(player)])

    def invite(self, invitation: commands.PassInvitation) -> Player:
        online, room = self.presence.of(invitation.player), invitation.room
        if not online:
            raise Refuse(Code.NOT_FOUND, "That player is not online.")
        able = [each for each in online if each.player.traits.hears_lobby and each.can_play(room)]
        if not able:
            raise Refuse(Code.CONFLICT, "That player's client cannot take this invitation.")
        if room.member(invitation.player) or len(room.members) >= room.capacity:
            raise Refuse(Code.CONFLICT, "There is no free seat here for that player.")
        self.presence.tell(Invited(invitation.by, room, invitation.key), *able)
        return able[0].player

    def _new_number(self) -> int:
        """The store is told well ahead how far the numbers go, so that none is ever used again."""
        if (number := self.services.node.new_room_number()) is None:
            raise Refuse(Code.CONFLICT, "No room can be opened just now. Try again.")
        if number + _NUMBERS_AHEAD > self._numbered_to:
            self._numbered_to = number + 2 * _NUMBERS_AHEAD
            self.services.journal.append(RoomsNumbered(self._numbered_to))
            self.services.journal.flush()
        return number

    # What rooms report

    def new_match_id(self, listed: bool) -> str:
        return self._match_ids.next(self.services.time.wall(), listed)

    def seated(self, player: Player, room: Room) -> None:
        self.seats.add(player, room)

    def unseated(self, player: Player, room: Room) -> None:
        self.seats.remove(player, room)

    def entered(self, connection: int, room: Room) -> None:
        self.presence.by_connection[connection].room = room
        self.changed(room)

    def exited(self, connection: int, room: Room) -> None:
        session = self.presence.by_connection.get(connection)
        if session and session.room is room and room.connection_of(session.player.id) != connection:
            session.room = None

    def changed(self, room: Room) -> None:
        self.pairing.update(room)
        if room.is_closed and self.rooms.get(room.id) is room:
            del self.rooms[room.id]
            self._room_counts[room.venue.name] -= 1
            self._opened_by.remove(room.opener)

    # Commands

    def handle(self, connection: int, command: Command[Any], reply: Reply) -> None:
        session = self.presence.by_connection.get(connection)
        room = None if session is None else session.room
        if session is not None and room is not None and isinstance(command, RoomCommand):
            player = session.player
            if room.connection_of(player.id) != connection:  # it is out, and about to hear that
                room.transact(_refuse_as_outside, reply)
                return
            session.is_tab = session.is_tab or isinstance(command, commands.StepAway)
            room.serve(player, command, reply)
        elif isinstance(command, commands.Connect):
            self._connect(connection, command, session, reply)
        elif session is None:
            raise Refuse(Code.UNIDENTIFIED, "Say who you are first.")
        else:
            self._serve(session, room, command, reply)

    def _serve(
        self, session: Session, room: Room | None, command: Command[Any], reply: Reply
    ) -> None:
        match command:
            case commands.Disconnect(cause):
                self._disconnect(session, cause, reply)
            case commands.ListRooms():
                listed = self.directory.rooms.values()
                reply(tuple(each for each in listed if session.can_play(each)))
            case commands.FindRoom(number):
                reply(self._find(session, number))
            case commands.Invite(guest) if room is not None:
                invitation = commands.PassInvitation(guest, session.player, room.info, room.key)
                reply(self.invite(invitation))
            case commands.Entrance() if room is None:
                self._enter(session, command, reply)
            case commands.Entrance():
                raise Refuse(Code.CONFLICT, "You are in a room already. Leave it first.")
            case _:
                _refuse_as_outside()

    def _find(self, session: Session, number: int) -> RoomInfo:
        room = self.directory.rooms.get(number)
        if room is None or not session.can_play(room):
            raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
        return room

    # Connections

    def _connect(
        self, connection: int, command: commands.Connect, earlier: Session | None, reply: Reply
    ) -> None:
        player = self._identify(command.player, command.reclaim)
        if earlier is not None and earlier.player.id != player.id:
            self._disconnect(earlier, Reason.LEFT, _ignore)
        older = [
            each
            for each in self.presence.of(player.id)
            if each is earlier or not (each.is_tab or command.is_tab)
        ]
        room = self._room_to_enter(player, command, older)
        session = Session(connection, player, command.games, command.source, command.is_tab)
        if room is not None and not session.can_play(room.info):
            why = f"You are in a room of {room.info.game}, which cannot be played here."
            raise Refuse(Code.CONFLICT, why)
        for each in older:
            self._supersede(each, room, is_told=each.connection != connection)
        self.presence.add(session)
        online = self.presence.count
        if room is None:
            reply(Welcome(player, None, online))
        else:
            self._make_way(session, room)
            room.transact(
                lambda: Welcome(player, room.reconnect(player, connection), online), reply
            )

    def _identify(self, player: Player, reclaim: bool) -> Player:
        """Who a connection becomes. No session that was ended begins again."""
        if reclaim:
            holder = self.seats.holder(player.key)
            if holder is None or self.accounts.has_ended(holder):
                raise Refuse(Code.NOT_FOUND, "No seat is being kept under that secret.")
            player = replace(
                holder, protocol=player.protocol, traits=player.traits, extra=player.extra
            )
        if player.account is None:
            return replace(player, name=self.accounts.guest_name(player.name))
        if player.generation is None:
            player = replace(player, generation=self.accounts.generation(player.account))
        if self.accounts.has_ended(player):
            raise Refuse(Code.FORBIDDEN, "This login has been ended. Log in again.")
        return player

    def _room_to_enter(
        self, player: Player, command: commands.Connect, older: list[Session]
    ) -> Room | None:
        """The seat of a connection that this one replaces, or else one that was lost."""
        rooms = self.seats.rooms_of(player.id)
        if command.room is not None:
            return next((room for room in rooms if room.id == command.room), None)
        taken_over = [each.room for each in older if each.room in rooms]
        lost = [room for room in rooms if room.expects(player.id, command.reclaim)]
        return next(iter([*taken_over, *lost]), None)

    def _make_way(self, session: Session, room: Room) -> None:
        """A player has one connection in a room, so any other that is there closes."""
        other = self.presence.by_connection.get(room.connection_of(session.player.id) or 0)
        if other is not None and other is not session:
            self._supersede(other, room, is_told=True)

    def _supersede(self, session: Session, next_room: Room | None, is_told: bool) -> None:
        """If it has a seat in `next_room`, that passes on with no word to the other players."""
        if is_told:
            self.presence.tell(Superseded(), session)
        room = session.room
        if room is not None and room is next_room and room.info.member(session.player.id):
            self.presence.remove(session)
        else:
            self._disconnect(session, Reason.DISCONNECTED, _ignore)

    def _mark_guests(self, key: str) -> None:
        """An account has this name, so no guest who is online may keep it as it is."""
        for session in [it for it in self.presence.by_connection.values() if it.name_key == key]:
            if session.player.account is None:
                name = self.accounts.guest_name(session.player.name)
                session.player = replace(session.player, name=name)
                session.name_key = name_key(name)
                for room in self.seats.rooms_of(session.player.id):
                    room.transact(partial(room.rename, session.player.id, name))

    def _put_out(self, account: int) -> None:
        """Close the account's connections. Its seats are kept, unless it was deleted."""
        player = account_player(account)
        is_deleted = self.accounts.is_deleted(account)
        cause = Reason.LEFT if is_deleted else Reason.DISCONNECTED
        for session in self.presence.of(player):
            if self.accounts.has_ended(session.player):
                self.presence.tell(Superseded(), session)
                self._disconnect(session, cause, _ignore)
        for room in self.seats.rooms_of(player) if is_deleted else []:
            room.transact(partial(room.expel, player))

    def _disconnect(self, session: Session, cause: Reason, reply: Reply) -> None:
        self.presence.remove(session)
        room, player = session.room, session.player
        if room is not None and room.connection_of(player.id) == session.connection:
            room.transact(partial(room.disconnect, player, cause), reply)
        else:
            reply(None)

    # Entering rooms

    def enter(self, session: Session, room: Room, reply: Reply, is_ready: bool = False) -> None:
        """Take up the player's seat there, or else a free one."""
        self._make_way(session, room)
        if room.info.member(session.player.id):
            room.transact(partial(room.reconnect, session.player, session.connection), reply)
        else:
            room.transact(partial(room.admit, session.player, session.connection, is_ready), reply)

    def _enter(self, session: Session, command: commands.Entrance, reply: Reply) -> None:
        match command:
            case commands.OpenRoom(name=name, listed=listed):
                if len(name) > MAX_NAME:
                    raise Refuse(Code.INVALID, f"A room's name has {MAX_NAME} characters at most.")
                venue = self._venue(session, command)
                self.enter(session, self.open_for(session, venue, name, listed), reply)
            case QuickJoin():
                self._quick_join(session, self._venue(session, command), command, reply)
            case commands.Join(number, key):
                self.enter(session, self._unlock(session, number, key), reply)
            case commands.Watch(number, key):
                room = self._unlock(session, number, key)
                if room.info.member(session.player.id):
                    self.enter(session, room, reply)
                else:
                    self._make_way(session, room)
                    room.transact(
                        partial(room.admit_watcher, session.player, session.connection), reply
                    )

    def _quick_join(self, session: Session, venue: Venue, command: QuickJoin, reply: Reply) -> None:
        player, rating, now = session.player, command.rating, self.services.time.now()
        may_open = not self._is_full(venue) and self._share_left(session) > 0
        rooms = self.pairing.candidates(venue, player, may_open, command.prefers_running)
        room = self.pairing.reserved_room(venue, player) or self.pairing.nearest(rooms, rating, now)
        if room is None and not rooms and (room := self.other_room(player, command)):
            self.enter(session, room, reply, is_ready=True)
        elif room is not None:
            self.enter(session, room, reply)
        elif rooms and rating is not None and not self._is_sought(venue, rating):
            self._seekers[session.connection] = venue, rating
            retry = partial(self._seek_again, session, command, reply)
            self.services.time.reactor.callLater(
                _PAIRING_PAUSE, self.services.bus.run, [(retry, ())]
            )
        else:
            room = self.open_for(session, venue, "", listed=True)
            if rating is not None:
                self.pairing.note_rating(room, rating, now)
            self.enter(session, room, reply)

    def other_room(self, player: Player, command: QuickJoin) -> Room | None:
        """A room that someone opened by hand, and in which a quick join may take a seat."""
        venue = self.venue_for(replace(command, venue=command.or_venue))
        rooms = self.pairing.candidates(venue, player, True, False) if venue else []
        return self.pairing.nearest(rooms, None, 0.0)

    def _is_sought(self, venue: Venue, rating: float) -> bool:
        """Whether someone who waits would take a seat in a room that this player opened."""
        near = [
            each for each, other in self._seekers.values() if abs(other - rating) <= window(0.0)
        ]
        return any(venue.pools_with(each) for each in near)

    def _seek_again(self, session: Session, command: QuickJoin, reply: Reply) -> None:
        del self._seekers[session.connection]
        self.retry(session, partial(self.handle, session.connection, command, reply), reply)

    def retry(self, session: Session, work: Callable[[], None], reply: Reply) -> None:
        """Go on with a command that had to wait, unless its connection has gone meanwhile."""
        try:
            if self.presence.by_connection.get(session.connection) is not session:
                raise Refuse(Code.UNIDENTIFIED, "This connection is no longer that player.")
            work()
        except Refuse as refuse:
            reply(refuse.refusal)

    def _venue(self, session: Session, command: commands.OpenRoom | QuickJoin) -> Venue:
        venue = self.venue_for(command)
        if venue is None or venue.rules.name not in session.games:
            raise Refuse(Code.NOT_FOUND, "That game cannot be played here.")
        return venue

    def _unlock(self, session: Session, number: int, key: str | None) -> Room:
        room = self.rooms.get(number)
        if room is None or not (opens(room.key, key) or room.info.member(session.player.id)):
            raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
        if (game := room.venue.rules.name) not in session.games:
            raise Refuse(Code.NOT_FOUND, f"That room plays {game}, which cannot be played here.")
        return room


def opener(session: Session) -> str:
    """Stands for the session's address in the store. It is too short to give the address away."""
    return digest(session.source)[:6]


def _refuse_as_outside() -> None:
    raise Refuse(Code.CONFLICT, "You are in no room.")


def _ignore(_: object) -> None:
    pass
