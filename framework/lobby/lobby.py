"""Finds and opens rooms, and passes each command to the room that its player is in."""

import secrets
from collections import Counter
from collections.abc import Callable
from typing import Any

from gameserver.framework.counts import Counts
from gameserver.framework.keys import digest, new_secret
from gameserver.framework.limits import MAX_NAME
from gameserver.framework.lobby.directory import Directory
from gameserver.framework.lobby.pairing import Pairing
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.match.recorder import MatchIds
from gameserver.framework.players import Player, account_player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command, RoomCommand, Welcome
from gameserver.framework.rooms.events import Invited, Superseded
from gameserver.framework.rooms.info import RoomInfo, Scene
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.text import storable
from gameserver.framework.values import replace


class Lobby:
    def __init__(self, services: Services, accounts: AccountIndex) -> None:
        self.services = services
        self.accounts = accounts
        self.venues: dict[str, Venue] = {}
        self.rooms: dict[int, Room] = {}
        self.pairing = Pairing()
        self.directory = Directory()
        self.presence = Presence(services)
        self._whereabouts: dict[str, tuple[Player, Room]] = {}
        self._by_key: dict[str, Player] = {}
        self._room_counts: Counter[str] = Counter()
        self._openers: dict[int, str] = {}
        self._opened_by: Counts[str] = Counts()
        self._match_ids = MatchIds()
        accounts.on_ended.append(lambda account: services.bus.run([(self._put_out, (account,))]))
        services.bus.observe(self.directory)

    def add_venue(self, venue: Venue) -> None:
        self.venues[venue.name] = venue

    def venue_for(self, command: commands.OpenRoom | commands.QuickJoin) -> Venue | None:
        """Raises `Refuse` if the player's own choices are not allowed."""
        venue = self.venues.get(command.venue)
        return venue and venue.choosing(command.options, command.time_control)

    def open_room(self, venue: Venue, name: str, key: str | None, number: int = 0) -> Room:
        number = number or self.services.node.new_room_number() or 0
        if not number:
            raise Refuse(Code.CONFLICT, "No room can be opened just now. Try again.")
        name = storable(name, MAX_NAME) or f"Room {number}"
        room = self.rooms[number] = Room(self.services, self, venue, number, name, key)
        self._room_counts[venue.name] += 1
        return room

    def abandon_rooms(self) -> None:
        """Forget every room, and neither store nor tell anything of that."""
        for room in list(self.rooms.values()):
            self.directory.remove(room.info)
            room.abandon()
        self._whereabouts.clear()
        self._by_key.clear()

    def keeps_seat(self, player: Player, by_key: bool) -> bool:
        return player.key in self._by_key if by_key else player.id in self._whereabouts

    def invite(self, invitation: commands.PassInvitation) -> Player:
        session, room = self.presence.by_player.get(invitation.player), invitation.room
        if session is None:
            raise Refuse(Code.NOT_FOUND, "That player is not online.")
        if not session.player.traits.hears_lobby or not session.can_play(room):
            raise Refuse(Code.CONFLICT, "That player's client cannot take this invitation.")
        if room.member(invitation.player) or len(room.members) >= room.capacity:
            raise Refuse(Code.CONFLICT, "There is no free seat here for that player.")
        self.presence.tell(Invited(invitation.by, room, invitation.key), session)
        return session.player

    # What rooms report

    def new_match_id(self, listed: bool) -> str:
        return self._match_ids.next(self.services.time.wall(), listed)

    def entered(self, player: Player, room: Room) -> None:
        self._forget(player)
        self._whereabouts[player.id] = player, room
        self._by_key[player.key] = player
        self.changed(room)

    def exited(self, player: Player, room: Room) -> None:
        if self.room_of(player) is room:
            self._forget(player)

    def changed(self, room: Room) -> None:
        self.pairing.update(room)
        if room.is_closed and room.id in self.rooms:
            del self.rooms[room.id]
            self._room_counts[room.venue.name] -= 1
            if room.id in self._openers:
                self._opened_by.remove(self._openers.pop(room.id))

    def _forget(self, player: Player) -> None:
        if known := self._whereabouts.pop(player.id, None):
            self._by_key.pop(known[0].key, None)

    def room_of(self, player: Player) -> Room | None:
        known = self._whereabouts.get(player.id)
        return None if known is None else known[1]

    # Commands

    def handle(self, connection: int, command: Command[Any], reply: Reply) -> None:
        session = self.presence.by_connection.get(connection)
        room = None if session is None else self.room_of(session.player)
        if session is not None and room is not None and isinstance(command, RoomCommand):
            player = session.player
            room.transact(lambda: room.handle(player, command), reply)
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
                reply(tuple(each for each in listed if session.can_play(each)))
            case commands.FindRoom(number):
                reply(self._find(session, number))
            case commands.Invite(guest) if room is not None:
                reply(self.invite(commands.PassInvitation(guest, player, room.info, room.key)))
            case commands.Entrance() if room is None:
                self._enter(session, command, reply)
            case commands.Entrance():
                raise Refuse(Code.CONFLICT, "You are in a room already. Leave it first.")
            case _:
                raise Refuse(Code.CONFLICT, "You are in no room.")

    def _connect(
        self, connection: int, command: commands.Connect, earlier: Session | None, reply: Reply
    ) -> None:
        player = self._identify(command.player, command.reclaim)
        if earlier is not None and earlier.player.id != player.id:
            self._disconnect(earlier, Reason.LEFT, lambda _: None)
        room = self.room_of(player)
        if room is not None and (game := room.venue.rules.name) not in command.games:
            raise Refuse(
                Code.CONFLICT, f"You are in a room of {game}, which cannot be played here."
            )
        self.presence.add(Session(connection, player, command.games, command.source))
        online = self.presence.count
        if room is None:
            reply(Welcome(player, None, online))
        else:
            room.transact(
                lambda: Welcome(player, room.reconnect(player, connection), online), reply
            )

    def _identify(self, player: Player, reclaim: bool) -> Player:
        """Who a connection becomes. No session that was ended begins again."""
        if reclaim:
            holder = self._by_key.get(player.key)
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

    def _put_out(self, account: int) -> None:
        """Close the account's connection. Its seat is kept for its owner, if it still has one."""
        session = self.presence.by_player.get(account_player(account))
        if session is not None and self.accounts.has_ended(session.player):
            cause = Reason.LEFT if self.accounts.is_deleted(account) else Reason.DISCONNECTED
            self.presence.tell(Superseded(), session)
            self._disconnect(session, cause, lambda _: None)

    def _disconnect(self, session: Session, cause: Reason, reply: Reply) -> None:
        self.presence.remove(session)
        if room := self.room_of(session.player):
            room.transact(lambda: room.disconnect(session.player, cause), reply)
        else:
            reply(None)

    def _find(self, session: Session, number: int) -> RoomInfo:
        room = self.directory.rooms.get(number)
        if room is None or not session.can_play(room):
            raise Refuse(Code.NOT_FOUND, "There is no such room.")
        return room

    def _enter(self, session: Session, command: commands.Entrance, reply: Reply) -> None:
        admit: Callable[[Room, Player, int], Scene] = Room.admit
        match command:
            case commands.OpenRoom(name=name, listed=listed):
                if len(name) > MAX_NAME:
                    raise Refuse(Code.INVALID, f"A room's name has {MAX_NAME} characters at most.")
                room = self._open(session, self._venue(session, command), name, listed)
            case commands.QuickJoin():
                wanted = self._venue(session, command)
                may_open = self._why_no_room(session, wanted) is None
                found = self.pairing.choose(
                    wanted, session.player, may_open, command.prefers_running
                )
                room = found or self._open(session, wanted, "", listed=True)
            case commands.Join(number, key):
                room = self._unlock(session, number, key)
            case commands.Watch(number, key):
                room, admit = self._unlock(session, number, key), Room.admit_watcher
        room.transact(lambda: admit(room, session.player, session.connection), reply)

    def _venue(self, session: Session, command: commands.OpenRoom | commands.QuickJoin) -> Venue:
        venue = self.venue_for(command)
        if venue is None or venue.rules.name not in session.games:
            raise Refuse(Code.NOT_FOUND, "That game cannot be played here.")
        return venue

    def _unlock(self, session: Session, number: int, key: str | None) -> Room:
        room = self.rooms.get(number)
        lock = room and room.key
        if room is None or (lock and not secrets.compare_digest(digest(lock), digest(key or ""))):
            raise Refuse(Code.NOT_FOUND, "There is no such room.")
        if (game := room.venue.rules.name) not in session.games:
            raise Refuse(Code.NOT_FOUND, f"That room plays {game}, which cannot be played here.")
        return room

    def _why_no_room(self, session: Session, venue: Venue) -> str | None:
        limits, source = self.services.limits, session.source
        own_limit = venue.settings.rooms or limits.rooms
        if len(self.rooms) >= limits.rooms or self._room_counts[venue.name] >= own_limit:
            return "Every room is in use."
        # Each player who is online may have one, so only rooms that were left behind add up.
        if self._opened_by[source] >= self.presence.by_source[source] + limits.rooms_per_address:
            return "Too many rooms that were opened from your address are still open."
        return None

    def _open(self, session: Session, venue: Venue, name: str, listed: bool) -> Room:
        if why := self._why_no_room(session, venue):
            raise Refuse(Code.CONFLICT, why)
        room = self.open_room(venue, name, None if listed else new_secret())
        self._openers[room.id] = session.source
        self._opened_by.add(session.source)
        return room
