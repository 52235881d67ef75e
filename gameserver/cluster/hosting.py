"""This node's lobby, as its own connections and those of other nodes reach it."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from gameserver.cluster import letters
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Bus, Reply
from gameserver.framework.rooms.commands import Code, Command, Refusal
from gameserver.framework.rooms.events import Envelope, Superseded
from gameserver.framework.rooms.snapshots import RoomInfo
from gameserver.framework.rooms.venue import Policy
from gameserver.framework.rules.outcome import Reason

if TYPE_CHECKING:
    from gameserver.cluster.node import Node

HOME = 0
COMMAND, ANSWER, EVENT = "c", "a", "e"
ASK_ELSEWHERE = Refusal(Code.CONFLICT, "Another node collects this game's players now.")


@dataclass
class _Visitor:
    connection: int
    last_room: RoomInfo | None = None


class Hosting:
    def __init__(self, node: "Node") -> None:
        self.visitors: dict[int, dict[int, _Visitor]] = {}
        self._node = node
        self._lobby = node.core.lobby
        self._homes: dict[int, int] = {}
        self._stamps: dict[int, tuple[str, float]] = {}
        self._last_event: tuple[object, str] = None, ""

    def serve(self, connection: int, command: Command[Any], reply: Reply, stamp: float = 0) -> None:
        """A job for the bus. `stamp` is when the player of a `Connect` logged in."""
        if isinstance(command, commands.Invite) and self._pass_invitation(
            connection, command, reply
        ):
            return
        if isinstance(command, commands.Connect) and self._is_outdated(command.player.id, stamp):
            self._lobby.services.bus.publish(Envelope(Superseded(), None, 0, (connection,), False))
            reply(Refusal(Code.CONFLICT, "A newer connection has become this player."))
            return
        self._lobby.handle(connection, command, reply)
        if isinstance(command, commands.Connect | commands.Disconnect):
            self._note_session(connection, stamp)
        if isinstance(command, commands.Entrance | commands.Disconnect):
            # As a job, so that it comes after the others who are about to be seated.
            self._node.bus.run([(self._node.pairing.review, ())])

    def read(self, node: int, line: str, request: str, stamp: str, text: str) -> None:
        command = letters.load(text)

        def reply(answer: object) -> None:
            self._node.post.send(node, ANSWER, request, letters.dump_answer(command, answer))

        connection = int(line) and self._visitor(node, int(line)).connection
        if isinstance(command, commands.QuickJoin) and not self._may_seat(command):
            reply(ASK_ELSEWHERE)
            return
        self._node.bus.run([(self.serve, (connection, command, reply, float(stamp)))])
        if isinstance(command, commands.Disconnect):
            self._see_off(self.visitors[node].pop(int(line)))

    def home_of(self, connection: int) -> int:
        return self._homes.get(connection, HOME)

    def logged_in_elsewhere(self, player: str) -> None:
        session, login = self._lobby.presence.by_player.get(player), self._node.atlas.login(player)
        if session is not None and login is not None:
            mine = self._stamps[session.connection][1], self._node.fence
            if login.stamp != mine[0] and login > mine:  # an equal stamp is this login, moving
                self._lobby.presence.tell(Superseded(), session)
                self.disconnect(session.connection)

    def lose(self, node: int) -> None:
        """The node is gone. Its players may come back through any other."""
        for visitor in self.visitors.pop(node, {}).values():
            self._see_off(visitor)
            self.disconnect(visitor.connection)

    def evict(self, node: int) -> None:
        """Too much waits to be sent to the node. Its players must connect again, once they can."""
        for visitor in self.visitors.get(node, {}).values():
            if session := self._lobby.presence.by_connection.get(visitor.connection):
                self._lobby.presence.tell(Superseded(), session)
                self.disconnect(visitor.connection)

    def _is_outdated(self, player: str, stamp: float) -> bool:
        """A connection that follows its room to a new owner may have been replaced meanwhile."""
        session = self._lobby.presence.by_player.get(player)
        return session is not None and self._stamps[session.connection][1] > stamp

    def disconnect(self, connection: int) -> None:
        command = commands.Disconnect(Reason.INTERRUPTED)
        self._node.bus.run([(self.serve, (connection, command, lambda _: None))])

    def _visitor(self, node: int, line: int) -> _Visitor:
        visitors = self.visitors.setdefault(node, {})
        if line not in visitors:
            visitors[line] = visitor = _Visitor(0)
            visitor.connection = Bus.attach(
                self._node.bus, partial(self._pass_on, node, line, visitor)
            )
            self._homes[visitor.connection] = node
        return visitors[line]

    def _see_off(self, visitor: _Visitor) -> None:
        Bus.detach(self._node.bus, visitor.connection)
        del self._homes[visitor.connection]

    def _pass_on(self, node: int, line: int, visitor: _Visitor, envelope: Envelope) -> None:
        if self._last_event[0] is not envelope.event:
            self._last_event = envelope.event, letters.dump(envelope.event)
        room = "" if envelope.room is None else "="
        if envelope.room is not None and envelope.room is not visitor.last_room:
            visitor.last_room, room = envelope.room, letters.dump_room(envelope.room)
        self._node.post.send(node, EVENT, line, envelope.sequence, room, self._last_event[1])

    def _may_seat(self, command: commands.QuickJoin) -> bool:
        venue = self._lobby.venues.get(command.venue)
        return (
            venue is None
            or venue.policy is not Policy.AUTOMATIC
            or self._node.pairing.is_collecting(venue)
        )

    def _note_session(self, connection: int, stamp: float) -> None:
        presence, atlas = self._lobby.presence, self._node.atlas
        if (earlier := self._stamps.pop(connection, None)) and earlier[0] not in presence.by_player:
            atlas.post_login(earlier[0], None)
        if session := presence.by_connection.get(connection):
            self._stamps[connection] = session.player.id, stamp
            atlas.post_login(session.player.id, stamp)

    def _pass_invitation(self, connection: int, invite: commands.Invite, reply: Reply) -> bool:
        presence = self._lobby.presence
        session, login = (
            presence.by_connection.get(connection),
            self._node.atlas.login(invite.player),
        )
        room = session and self._lobby.room_of(session.player)
        if not (session and login and room) or invite.player in presence.by_player:
            return False
        command = commands.PassInvitation(
            invite.player, session.player, room.stage.info, room.stage.key
        )
        self._node.router.operate(login.node, command, reply)
        return True
