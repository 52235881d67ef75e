"""Takes each command to the node that has its session, and brings the answers and events back."""

from functools import partial
from typing import Any

from gameserver.framework.core import Core
from gameserver.framework.lobby.router import Router
from gameserver.framework.refusals import Refusal
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Reply, Subscriber
from gameserver.framework.rooms.commands import Command, Online
from gameserver.server.cluster.finder import Finder
from gameserver.server.cluster.hosting import Hosting
from gameserver.server.cluster.links import Links
from gameserver.server.cluster.messages import ANSWER, COMMAND
from gameserver.server.cluster.node import ClusterNode
from gameserver.server.cluster.pairing import Pairing
from gameserver.server.cluster.remote_directory import RemoteDirectory
from gameserver.server.cluster.requests import Requests
from gameserver.server.cluster.session import RemoteSession


class ClusterRouter(Router):
    def __init__(self, core: Core, node: ClusterNode) -> None:
        super().__init__(core.bus, core.lobby)
        self.directory = RemoteDirectory(core.lobby, node)
        self.pairing = Pairing(core.lobby, node)
        self.finder = Finder(core, node, self.directory, self.pairing)
        self._requests = Requests(core.bus, node)
        self.hosting = Hosting(
            core.lobby, node, self.directory, self.pairing, self._requests, self.serve
        )
        self._links = Links(core.bus, self.hosting, self._requests)
        self._sessions: dict[int, RemoteSession] = {}
        self._core = core
        self._node = node
        core.bus.observe(self.directory)

    def attach(self, subscriber: Subscriber) -> int:
        session = RemoteSession(self._core, self._links, self.finder, self.directory, subscriber)
        self._sessions[session.connection] = session
        return session.connection

    def take(self, connection: int, command: Command[Any], reply: Reply) -> None:
        if session := self._sessions.get(connection):
            if isinstance(command, commands.Disconnect):
                del self._sessions[connection]
            session.submit(command, reply)
        elif isinstance(command, commands.CloseRoom | commands.Forfeit | commands.PassSeat) and (
            node := self.finder.owner(command.room)
        ):
            self._requests.send(node, command, reply)
        elif isinstance(command, commands.ListOnline | commands.CloseConnections):
            self._ask_every_node(command, reply)
        else:
            self.hosting.serve(connection, command, reply)

    def _ask_every_node(self, command: Command[tuple[Online, ...]], reply: Reply) -> None:
        """One after another, and this one first."""
        nodes = set(self._node.peers.live) - {self._node.fence}

        def add(earlier: tuple[Online, ...], answer: Any) -> None:
            if isinstance(answer, Refusal):
                reply(answer)
            elif nodes:
                self._requests.send(nodes.pop(), command, partial(add, earlier + answer))
            else:
                reply(earlier + answer)

        self.hosting.serve(commands.OPERATOR, command, partial(add, ()))

    def read(self, node: int, fields: list[str]) -> None:
        """Take one message from another node."""
        kind, *rest = fields
        if kind == COMMAND:
            self.hosting.read(node, *rest)
        elif kind == ANSWER:
            self._requests.answered(*rest)
        elif link := self._links.away.get(int(rest[0])):
            self._core.bus.run([(link.read_event, tuple(rest[1:]))])

    def lose(self, node: int) -> None:
        self.hosting.lose(node)
        self._requests.give_up_on({node})
        lost = [link for link in self._links.away.values() if link.host == node]
        self._core.bus.run([(link.lose_host, ()) for link in lost])

    def cut_all(self) -> None:
        """This node has lost its lease, and may no longer speak for anyone."""
        sessions, self._sessions = self._sessions, {}
        self._links.away.clear()
        for session in sessions.values():
            session.cut()
            self.hosting.disconnect(session.connection)
        self._requests.give_up_on(self._node.peers.live)
        for node in list(self.hosting.visitors):
            self.hosting.lose(node)
