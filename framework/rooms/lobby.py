"""Finds and opens rooms, and passes each command to the room that its player is in."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from twisted.logger import Logger

from gameserver.framework.limits import MAX_NAME
from gameserver.framework.rooms import commands, desk, steward
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Code, Command, Refusal, Refuse, RoomCommand, Welcome
from gameserver.framework.rooms.directory import Directory
from gameserver.framework.rooms.events import Invited
from gameserver.framework.rooms.players import Player, digest, new_secret
from gameserver.framework.rooms.presence import Presence, Session
from gameserver.framework.rooms.recorder import MatchIds
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.snapshots import RoomInfo, Scene
from gameserver.framework.rooms.stage import Services
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.text import storable

_STOPPING = Refusal(Code.FAILED, "The server is stopping.")
_FAILED = Refusal(Code.FAILED, "The server failed. Its log has the cause.")

log = Logger(namespace="gameserver")


class Lobby:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.venues: dict[str, Venue] = {}
        self.rooms: dict[int, Room] = {}
        self.room_numbers: Iterator[int] = count(1)
        self.directory = Directory()
        self.presence = Presence(services)
        self._whereabouts: dict[str, tuple[Player, Room]] = {}
        self._by_key: dict[str, Player] = {}
        self._with_space: defaultdict[Venue, dict[int, Room]] = defaultdict(dict)
        self._reserved: dict[int, Room] = {}
        self._room_counts: Counter[Venue] = Counter()
        self._match_ids = MatchIds()
        services.bus.handler = self.handle
        services.bus.observe(self.directory)

    def handle(self, connection: int, command: Command[Any], reply: Reply) -> None:
        """Answer a command, exactly once: here, or through the outbox of a room."""
        try:
            if connection == commands.OPERATOR:
                steward.obey(self, command, reply)
            else:
                self._route(connection, command, reply)
        except Refuse as refuse:
            reply(refuse.refusal)
        except Exception:
            log.failure("The lobby failed on {kind}", kind=type(command).__name__)
            reply(_FAILED)

    def open_room(self, venue: Venue, name: str, key: str | None, number: int = 0) -> Room:
        number = number or next(self.room_numbers)
        if not number:
            raise Refuse(Code.CONFLICT, "No room can be opened just now. Try again.")
        name = storable(name, MAX_NAME) or f"Room {number}"
        room = self.rooms[number] = Room(self.services, self, venue, number, name, key)
        self._room_counts[venue] += 1
        return room

    def suspend(self) -> None:
        """The server is stopping: leave every match as it stands, whoever now disconnects."""
        self.services.bus.handler = lambda _connection, _command, reply: reply(_STOPPING)
        for room in self.rooms.values():
            if room.match is not None:
                room.match.flush()

    def abandon_rooms(self) -> None:
        """Forget every room, and neither store nor tell anything of that."""
        for room in list(self.rooms.values()):
            self.directory.remove(room.stage.info)
            room.stage.outbox.mute()
            room.close(Reason.INTERRUPTED)
        self._whereabouts.clear()
        self._by_key.clear()

    def keeps_seat(self, player: Player, by_key: bool) -> bool:
        return player.key in self._by_key if by_key else player.id in self._whereabouts

    def reserved_room(self, venue: Venue, player: Player) -> Room | None:
        rooms = (room for room in self._reserved.values() if room.venue.rules is venue.rules)
        return next((room for room in rooms if room.awaits(player)), None)

    def rooms_with_space(self, venue: Venue) -> list[Room]:
        pools = (
            rooms for other, rooms in self._with_space.items() if rooms and venue.pools_with(other)
        )
        return [room for rooms in pools for room in rooms.values()]

    def invite(self, invitation: commands.PassInvitation) -> Player:
        session, room = self.presence.by_player.get(invitation.player), invitation.room
        if session is None:
            raise Refuse(Code.NOT_FOUND, "That player is not online.")
        if not session.player.traits.hears_lobby or room.game not in session.games:
            raise Refuse(Code.CONFLICT, "That player's client cannot take this invitation.")
        if room.member(invitation.player) or len(room.members) >= room.capacity:
            raise Refuse(Code.CONFLICT, "There is no free seat here for that player.")
        self.presence.tell(Invited(invitation.by, room, invitation.key), session)
        return session.player

    # What rooms report

    def new_match_id(self) -> str:
        return self._match_ids.next(self.services.time.reactor.seconds())

    def entered(self, player: Player, room: Room) -> None:
        self._forget(player)
        self._whereabouts[player.id] = player, room
        self._by_key[player.key] = player
        self.changed(room)

    def exited(self, player: Player, room: Room) -> None:
        if self.room_of(player) is room:
            self._forget(player)

    def changed(self, room: Room) -> None:
        is_joinable = room.match is None or room.takes_latecomers
        index = self._reserved if room.reservation else self._with_space[room.venue]
        if room.has_space and is_joinable and room.stage.key is None:
            index[room.id] = room
        else:
            index.pop(room.id, None)
        if room.is_closed and room.id in self.rooms:
            del self.rooms[room.id]
            self._room_counts[room.venue] -= 1

    def _forget(self, player: Player) -> None:
        if known := self._whereabouts.pop(player.id, None):
            self._by_key.pop(known[0].key, None)

    def room_of(self, player: Player) -> Room | None:
        known = self._whereabouts.get(player.id)
        return None if known is None else known[1]

    # Commands

    def _route(self, connection: int, command: Command[Any], reply: Reply) -> None:
        session = self.presence.by_connection.get(connection)
        room = None if session is None else self.room_of(session.player)
        if session is not None and room is not None and isinstance(command, RoomCommand):
            _at_desk(room, session.player, command, reply)
        elif isinstance(command, commands.Connect):
            self._connect(connection, command, session, reply)
        elif session is None:
            raise Refuse(Code.UNIDENTIFIED, "Say who you are first.")
        else:
            self._serve(session, room, command, reply)

    def _serve(
        self, session: Session, room: Room | None, command: Command[Any], reply: Reply
    ) -> None:
        player = session.player
        match command:
            case commands.Disconnect(cause):
                self._disconnect(session, cause, reply)
            case commands.ListRooms():
                listed = self.directory.rooms.values()
                reply(tuple(each for each in listed if each.game in session.games))
            case commands.FindRoom(number):
                reply(self._find(session, number))
            case commands.Invite(guest) if room is not None:
                stage = room.stage
                reply(self.invite(commands.PassInvitation(guest, player, stage.info, stage.key)))
            case commands.Entrance() if room is None:
                self._enter(session, command, reply)
            case commands.Entrance():
                raise Refuse(Code.CONFLICT, "You are in a room already. Leave it first.")
            case _:
                raise Refuse(Code.CONFLICT, "You are in no room.")

    def _connect(
        self, connection: int, command: commands.Connect, earlier: Session | None, reply: Reply
    ) -> None:
        player = command.player
        if command.reclaim:
            holder = self._by_key.get(player.key)
            if holder is None:
                raise Refuse(Code.NOT_FOUND, "No seat is being kept under that secret.")
            player = replace(player, id=holder.id, name=holder.name, account=holder.account)
        if earlier is not None and earlier.player.id != player.id:
            self._disconnect(earlier, Reason.LEFT, lambda _: None)
        room = self.room_of(player)
        if room is not None and (game := room.venue.rules.name) not in command.games:
            raise Refuse(
                Code.CONFLICT, f"You are in a room of {game}, which cannot be played here."
            )
        self.presence.add(Session(connection, player, command.games))
        online = self.presence.count
        if room is None:
            reply(Welcome(player, None, online))
        else:
            room.transact(
                lambda: Welcome(player, room.reconnect(player, connection), online), reply
            )

    def _disconnect(self, session: Session, cause: Reason, reply: Reply) -> None:
        self.presence.remove(session)
        if room := self.room_of(session.player):
            room.transact(lambda: room.disconnect(session.player, cause), reply)
        else:
            reply(None)

    def _find(self, session: Session, number: int) -> RoomInfo:
        room = self.directory.rooms.get(number)
        if room is None or room.game not in session.games:
            raise Refuse(Code.NOT_FOUND, "There is no such room.")
        return room

    def _enter(self, session: Session, command: commands.Entrance, reply: Reply) -> None:
        admit: Callable[[Room, Player, int], Scene] = Room.admit
        match command:
            case commands.OpenRoom(venue, name, listed):
                if len(name) > MAX_NAME:
                    raise Refuse(Code.INVALID, f"A room's name has {MAX_NAME} characters at most.")
                room = self._open(self._venue(session, venue), name, listed)
            case commands.QuickJoin(venue):
                room = self._any_room(self._venue(session, venue), session.player)
            case commands.Join(number, key):
                room = self._unlock(session, number, key)
            case commands.Watch(number, key):
                room, admit = self._unlock(session, number, key), Room.admit_watcher
        room.transact(lambda: admit(room, session.player, session.connection), reply)

    def _venue(self, session: Session, name: str) -> Venue:
        venue = self.venues.get(name)
        if venue is None or venue.rules.name not in session.games:
            raise Refuse(Code.NOT_FOUND, "That game cannot be played here.")
        return venue

    def _unlock(self, session: Session, number: int, key: str | None) -> Room:
        room = self.rooms.get(number)
        lock = room and room.stage.key
        if room is None or (lock and not secrets.compare_digest(digest(lock), digest(key or ""))):
            raise Refuse(Code.NOT_FOUND, "There is no such room.")
        if (game := room.venue.rules.name) not in session.games:
            raise Refuse(Code.NOT_FOUND, f"That room plays {game}, which cannot be played here.")
        return room

    def _any_room(self, venue: Venue, player: Player) -> Room:
        if reserved := self.reserved_room(venue, player):
            return reserved
        pool = self.rooms_with_space(venue)
        oldest = min(pool, key=lambda room: (room.match is not None, room.id), default=None)
        if oldest is not None and (oldest.match is None or not self._may_open(venue)):
            return oldest
        return self._open(venue, "", listed=True)

    def _may_open(self, venue: Venue) -> bool:
        own_limit = venue.settings.rooms
        return len(self.rooms) < self.services.limits.rooms and (
            own_limit is None or self._room_counts[venue] < own_limit
        )

    def _open(self, venue: Venue, name: str, listed: bool) -> Room:
        if not self._may_open(venue):
            raise Refuse(Code.CONFLICT, "Every room is in use.")
        return self.open_room(venue, name, None if listed else new_secret())


def _at_desk(room: Room, player: Player, command: Command[Any], reply: Reply) -> None:
    room.transact(lambda: desk.handle(room, player, command), reply)
