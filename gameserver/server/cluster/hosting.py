"""This node's lobby, as its own connections and those of other nodes reach it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gameserver.framework.lobby import restriction
from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.lobby.my_rooms import in_order
from gameserver.framework.lobby.presence import Session
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Envelope, Superseded
from gameserver.framework.rooms.info import HeldSeat, RoomInfo, Scene
from gameserver.framework.rules.outcome import Reason
from gameserver.server.cluster import messages
from gameserver.server.cluster.node import ClusterNode
from gameserver.server.cluster.pairing import Pairing, venue_of
from gameserver.server.cluster.remote_directory import RemoteDirectory
from gameserver.server.cluster.requests import Requests

ASK_ELSEWHERE = Refusal(Code.CONFLICT, "Another node collects this game's players now.")
LARGEST_ANSWER = 8 * 1024 * 1024

_TOO_LARGE = Refusal(Code.FAILED, "The answer is too large to pass between the server's nodes.")


@dataclass
class _Visitor:
    connection: int
    last_room: RoomInfo | None = None


class Hosting:
    def __init__(
        self,
        lobby: Lobby,
        node: ClusterNode,
        directory: RemoteDirectory,
        pairing: Pairing,
        requests: Requests,
        serve: Callable[[int, Command[Any], Reply], None],
    ) -> None:
        self.visitors: dict[int, dict[int, _Visitor]] = {}
        self._node = node
        self._lobby = lobby
        self._bus = lobby.services.bus
        self._directory = directory
        self._pairing = pairing
        self._requests = requests
        self._serve = serve
        directory.on_login.append(self._logged_in_elsewhere)
        self._stamps: dict[int, tuple[str, float]] = {}
        self._last_event: tuple[object, str] = None, ""

    def serve(self, connection: int, command: Command[Any], reply: Reply, stamp: float = 0) -> None:
        """A job for the bus. `stamp` is when the player of a `Connect` logged in."""
        session = self._lobby.presence.by_connection.get(connection)
        match command:
            case commands.Invite(guest) if session and self._pass_invitation(session, guest, reply):
                return
            case commands.Connect() if self._is_outdated(command, stamp):
                self._bus.publish(Envelope(Superseded(), None, 0, (connection,), False))
                reply(Refusal(Code.CONFLICT, "A newer connection has become this player."))
                return
            case commands.MyRooms() if session:
                reply = partial(self._with_other_nodes_seats, session.player, reply)
            case commands.Rematch() if session:
                reply = partial(self._invite_to_rematch, session, reply)
            case commands.QuickJoin() if venue := venue_of(self._lobby, command):
                reply = self._pairing.holding_until(venue, reply)
        self._serve(connection, command, reply)
        if isinstance(
            command, commands.Connect | commands.Disconnect | commands.MyRooms | commands.StepAway
        ):
            self._note_session(connection, stamp)
        if isinstance(command, commands.Entrance | commands.Disconnect):
            # As a job, so that it comes after the others who are about to be seated.
            self._bus.run([(self._pairing.review, ())])

    def read(self, node: int, session_id: str, request: str, stamp: str, text: str) -> None:
        command = messages.load(text)

        def reply(answer: object) -> None:
            text = messages.dump_answer(command, answer)
            if is_too_large := len(text) > LARGEST_ANSWER:
                text = messages.dump_answer(command, _TOO_LARGE)
            self._node.channel.send(node, messages.ANSWER, request, text)
            if is_too_large:  # the command has taken effect, and its sender cannot follow
                self._put_out(connection)

        connection = int(session_id) and self._visitor(node, int(session_id)).connection
        if isinstance(command, commands.QuickJoin) and not self._may_seat(connection, command):
            reply(ASK_ELSEWHERE)
            return
        self._bus.run([(self.serve, (connection, command, reply, float(stamp)))])
        if isinstance(command, commands.Disconnect):
            self._see_off(self.visitors[node].pop(int(session_id)))

    def _logged_in_elsewhere(self, player: str) -> None:
        login = self._directory.login(player)
        for session in self._lobby.presence.of(player):
            mine = self._stamp(session), self._node.fence
            # An equal stamp is this login, moving.
            if login is not None and mine[0] and login.stamp != mine[0] and login > mine:
                self._put_out(session.connection)

    def _stamp(self, session: Session) -> float:
        """A tab has none, nor has a restricted session: they take over from no other login."""
        is_apart = session.is_tab or session.player.is_restricted
        return 0 if is_apart else self._stamps[session.connection][1]

    def lose(self, node: int) -> None:
        """The node is gone. Its players may come back through any other."""
        for visitor in self.visitors.pop(node, {}).values():
            self._see_off(visitor)
            self.disconnect(visitor.connection)

    def evict(self, node: int) -> None:
        """Too much waits to be sent to the node. Its players must connect again, once they can."""
        for visitor in self.visitors.get(node, {}).values():
            self._put_out(visitor.connection)

    def _put_out(self, connection: int) -> None:
        if session := self._lobby.presence.by_connection.get(connection):
            self._lobby.presence.tell(Superseded(), session)
            self.disconnect(connection)

    def _is_outdated(self, hello: commands.Connect, stamp: float) -> bool:
        """A connection that follows its room to a new owner may have been replaced meanwhile."""
        sessions = self._lobby.presence.of(hello.player.id)
        return not hello.is_tab and any(self._stamp(each) > stamp for each in sessions)

    def disconnect(self, connection: int) -> None:
        command = commands.Disconnect(Reason.INTERRUPTED)
        self._bus.run([(self.serve, (connection, command, lambda _: None))])

    def _visitor(self, node: int, session_id: int) -> _Visitor:
        visitors = self.visitors.setdefault(node, {})
        if session_id not in visitors:
            visitors[session_id] = visitor = _Visitor(0)
            visitor.connection = self._bus.attach(partial(self._pass_on, node, session_id, visitor))
            self._node.homes[visitor.connection] = node
        return visitors[session_id]

    def _see_off(self, visitor: _Visitor) -> None:
        self._bus.detach(visitor.connection)
        del self._node.homes[visitor.connection]

    def _pass_on(self, node: int, session_id: int, visitor: _Visitor, envelope: Envelope) -> None:
        if self._last_event[0] is not envelope.event:
            self._last_event = envelope.event, messages.dump(envelope.event)
        room = "" if envelope.room is None else "="
        if envelope.room is not None and envelope.room is not visitor.last_room:
            visitor.last_room, room = envelope.room, messages.dump_room(envelope.room)
        self._node.channel.send(
            node, messages.EVENT, session_id, envelope.entries, room, self._last_event[1]
        )

    def _may_seat(self, connection: int, command: commands.QuickJoin) -> bool:
        venue = venue_of(self._lobby, command)
        if venue is None or not venue.behaviour.pairs_players or self._pairing.is_collecting(venue):
            return True
        session = self._lobby.presence.by_connection.get(connection)
        quick_joins = self._lobby.entrances.quick_joins
        return session is not None and quick_joins.other_room(session.player, command) is not None

    def _note_session(self, connection: int, stamp: float) -> None:
        presence = self._lobby.presence
        players = {earlier[0]} if (earlier := self._stamps.pop(connection, None)) else set()
        if session := presence.by_connection.get(connection):
            self._stamps[connection] = session.player.id, stamp
            players.add(session.player.id)
        for player in players:
            latest = max(map(self._stamp, presence.of(player)), default=None)
            self._directory.publish_login(player, latest)

    def _with_other_nodes_seats(self, player: Player, reply: Reply, answer: Any) -> None:
        """Ask each node that has any of the player's rooms, one after another."""
        nodes = {place.node for place in self._directory.places_of(player.id)}
        held: dict[int, HeldSeat] = {}

        def add(found: Any) -> None:
            if isinstance(found, Refusal):
                reply(found)
                return
            held.update({each.room.id: each for each in found})
            if nodes:
                self._requests.send(nodes.pop(), commands.FindSeats(player.id), add)
            else:
                reply(restriction.own_seats(player, in_order(held.values())))

        add(answer)

    def _invite_to_rematch(self, session: Session, reply: Reply, answer: object) -> None:
        """The lobby invites those who are on this node."""
        reply(answer)
        if isinstance(answer, Scene) and len(answer.room.members) == 1:
            for offer in [each for each in answer.room.offers if each.state == "open"]:
                self._pass_invitation(session, offer.player, lambda _: None)

    def _pass_invitation(self, session: Session, guest: str, reply: Reply) -> bool:
        room, login = session.room, self._directory.login(guest)
        is_here = guest in self._lobby.presence.by_player
        if not (room and login) or is_here or session.player.is_restricted:
            return False
        command = commands.PassInvitation(guest, session.player, room.info, room.key)
        self._requests.send(login.node, command, reply)
        return True
