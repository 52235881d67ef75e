"""Who a connection is: logins, secrets, tabs, and one connection taking over from another."""

from functools import partial

from gameserver.framework.keys import digest, new_secret
from gameserver.framework.lobby import restriction
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.names import name_key
from gameserver.framework.players import Player, account_player
from gameserver.framework.refusals import NO_SUCH_ROOM, Code, Refusal, Refuse
from gameserver.framework.rooms import commands, membership, seating
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Welcome
from gameserver.framework.rooms.events import Superseded
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import Away
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.records import Account, Sanction, SanctionKind
from gameserver.framework.values import replace


class Sessions:
    def __init__(
        self, services: Services, accounts: AccountIndex, presence: Presence, registry: Registry
    ) -> None:
        self._services = services
        self._accounts = accounts
        self._presence = presence
        self._registry = registry
        accounts.on_ended.append(lambda account: services.bus.run([(self._end_logins, (account,))]))
        accounts.on_taken.append(lambda key: services.bus.run([(self._mark_guests, (key,))]))
        accounts.on_renamed.append(lambda account: services.bus.run([(self._rename, (account,))]))
        accounts.sanctions.on_changed.append(lambda: services.bus.run([(self._close_banned, ())]))

    def connect(self, connection: int, command: commands.Connect, reply: Reply) -> None:
        earlier = self._presence.by_connection.get(connection)
        player = self._identify(command.player, command.reclaim)
        if ban := self._sanction(SanctionKind.BAN, player, command.source):
            raise Refuse(Code.FORBIDDEN, ban.text)
        if earlier is not None and earlier.player.id != player.id:
            self.disconnect(earlier, Reason.LEFT, _ignore)
        older = [
            each
            for each in self._presence.of(player.id)
            if each is earlier
            or (player.may_take(each.player) and not (each.is_tab or command.is_tab))
        ]
        room = self._room_to_enter(player, command, older)
        session = Session(connection, player, command.games, command.source, command.is_tab)
        if room is not None and not session.can_play(room.info):
            why = f"You are in a room of {room.info.game}, which cannot be played here."
            raise Refuse(Code.CONFLICT, why)
        for each in older:
            self._supersede(each, room, is_told=each.connection != connection)
        self._presence.add(session)
        online = self._presence.count
        if room is None:
            reply(Welcome(player, None, online))
            return
        self._make_way(session, room)
        room.transact(
            lambda: Welcome(player, membership.reconnect(room, player, connection), online), reply
        )

    def disconnect(self, session: Session, cause: Reason, reply: Reply) -> None:
        self._presence.remove(session)
        room, player = session.room, session.player
        if room is not None and room.roster.connections.get(player.id) == session.connection:
            room.transact(partial(membership.disconnect, room, player, cause), reply)
        else:
            reply(None)

    def close(self, session: Session, cause: Reason) -> None:
        """Have its connection closed."""
        self._presence.tell(Superseded(), session)
        self.disconnect(session, cause, _ignore)

    def enter(
        self,
        session: Session,
        room: Room,
        reply: Reply,
        is_ready: bool = False,
        watch: bool = False,
        seat: int | None = None,
    ) -> None:
        """Take up the player's seat there. Without one, take a free seat, or `watch`."""
        self._make_way(session, room)
        who = room, session.player, session.connection
        if session.player.id in room.roster.by_id:
            room.transact(partial(membership.reconnect, *who), reply)
        elif watch:
            room.transact(partial(membership.admit_watcher, *who), reply, session.connection)
        else:
            room.transact(partial(membership.admit, *who, is_ready, seat), reply)

    def pass_seat(self, room: Room | None, command: commands.PassSeat, reply: Reply) -> None:
        """Make a guest's seat the account's, if it can be. It is then kept as for a lost socket."""
        if room is None or room.is_gone:
            reply(Refusal(Code.NOT_FOUND, NO_SUCH_ROOM))
            return
        guests = [each.player for each in room.state.members if each.player.account is None]
        for guest in [each for each in guests if each.key == command.key]:
            player = _logged_in(guest, command.account)
            is_out = self._accounts.has_ended(player) or self._is_banned(player, "")
            if membership.may_pass(room, guest, player) and not is_out:
                self._put_out(room, guest)
                self._put_out(room, player)  # it may be watching
                room.transact(partial(membership.pass_seat, room, guest.id, player), reply)
                return
        reply(None)

    def _put_out(self, room: Room, player: Player) -> None:
        session = self._presence.by_connection.get(room.roster.connections.get(player.id, 0))
        if session is not None:
            self._supersede(session, None, is_told=True)

    def check_unchanged(self, session: Session) -> None:
        """For a command that has had to wait."""
        if self._presence.by_connection.get(session.connection) is not session:
            raise Refuse(Code.UNIDENTIFIED, "This connection is no longer that player.")

    def check_not_muted(self, session: Session) -> None:
        if mute := self._sanction(SanctionKind.MUTE, session.player, session.source):
            raise Refuse(Code.FORBIDDEN, mute.text)

    def _is_banned(self, player: Player, source: str) -> bool:
        return self._sanction(SanctionKind.BAN, player, source) is not None

    def _sanction(self, kind: SanctionKind, player: Player, source: str) -> Sanction | None:
        return self._accounts.sanctions.against(kind, player, source, self._services.time.wall())

    def _identify(self, player: Player, reclaim: bool) -> Player:
        """Who a connection becomes. No session that was ended begins again."""
        if reclaim:
            holder = self._registry.seats.holder(player.key)
            if holder is None or self._accounts.has_ended(holder):
                raise Refuse(Code.NOT_FOUND, "No seat is being kept under that secret.")
            player = _returning(holder, player)
        player = replace(player, name=self._accounts.name_of(player))
        if player.account is None:
            return player
        if player.generation is None:
            player = replace(player, generation=self._accounts.generation(player.account))
        if self._accounts.has_ended(player):
            raise Refuse(Code.FORBIDDEN, "This login has been ended. Log in again.")
        return player

    def _room_to_enter(
        self, player: Player, command: commands.Connect, older: list[Session]
    ) -> Room | None:
        """The seat of a connection that this one replaces, or else one that was lost."""
        held = self._registry.seats.rooms_of(player.id)
        rooms = [room for room in held if restriction.has_seat(player, room.state.members)]
        if command.room is not None:
            return next((room for room in rooms if room.id == command.room), None)
        taken_over = [each.room for each in older if each.room in rooms]
        lost = [room for room in rooms if self._expects(room, player, command.reclaim)]
        lost.sort(key=lambda room: room.state.match is None)
        return next(iter([*taken_over, *lost]), None)

    def _expects(self, room: Room, player: Player, by_secret: bool) -> bool:
        if (absence := room.state.absence(player.id)) is None:
            return False
        if by_secret:
            return absence.cause is not Away.STEPPED_AWAY
        return seating.is_expected(room.state, room.venue, absence, self._services.time.wall())

    def _make_way(self, session: Session, room: Room) -> None:
        """A player has one connection in a room, so any other that is there closes."""
        connection = room.roster.connections.get(session.player.id, 0)
        other = self._presence.by_connection.get(connection)
        if other is not None and other is not session:
            self._supersede(other, room, is_told=True)

    def _supersede(self, session: Session, next_room: Room | None, is_told: bool) -> None:
        """If it has a seat in `next_room`, that passes on with no word to the other players."""
        if is_told:
            self._presence.tell(Superseded(), session)
        room = session.room
        if room is not None and room is next_room and session.player.id in room.roster.by_id:
            self._presence.remove(session)
        else:
            self.disconnect(session, Reason.DISCONNECTED, _ignore)

    # Changes to accounts

    def _mark_guests(self, key: str) -> None:
        """An account has this name, so no guest who is online may keep it as it is."""
        for session in [it for it in self._presence.by_connection.values() if it.name_key == key]:
            if session.player.account is None:
                self._update_name(session.player.id)

    def _rename(self, account: int) -> None:
        self._update_name(account_player(account))

    def _update_name(self, player: str) -> None:
        for session in self._presence.of(player):
            session.player = replace(session.player, name=self._accounts.name_of(session.player))
            session.name_key = name_key(session.player.name)
        for room in self._registry.seats.rooms_of(player):
            name = self._accounts.name_of(room.roster.by_id[player].player)
            room.transact(partial(membership.rename, room, player, name))

    def _close_banned(self) -> None:
        """They leave their rooms, so that nobody waits for a player who cannot come back."""
        for session in list(self._presence.by_connection.values()):
            if self._is_banned(session.player, session.source):
                self.close(session, Reason.LEFT)

    def _end_logins(self, account: int) -> None:
        """Close the connections of its ended logins. Its seats are kept, unless it was deleted."""
        is_deleted = self._accounts.is_deleted(account)
        cause = Reason.LEFT if is_deleted else Reason.DISCONNECTED
        for session in self._presence.of(account_player(account)):
            if self._accounts.has_ended(session.player):
                self.close(session, cause)
        for room in list(self._registry.rooms.values()) if is_deleted else []:
            if room.state.without_accounts(self._accounts.is_deleted) != room.state:
                room.transact(partial(membership.erase, room, self._accounts.is_deleted))


def _returning(holder: Player, comer: Player) -> Player:
    """Who comes by this seat's secret. An account's secret is no login, so it is restricted."""
    if holder.account is not None and holder.account == comer.account:
        return comer  # it has logged in as well
    return replace(
        holder,
        name=holder.own_name or holder.name,
        own_name="",
        protocol=comer.protocol,
        traits=comer.traits,
        extra=comer.extra,
        is_restricted=holder.account is not None or comer.is_restricted,
    )


def _logged_in(guest: Player, account: Account) -> Player:
    """Nobody has its secret, since the guest's must not open an account's seat."""
    return replace(
        guest,
        id=account_player(account.id),
        name=account.name,
        account=account.id,
        key=digest(new_secret()),
        generation=account.generation,
        login=account.login,
        is_restricted=False,
        subject=account.subject,
    )


def _ignore(_: object) -> None:
    pass
