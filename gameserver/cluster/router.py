"""Takes each command to the node that has its session, and brings the answers and events back."""

import math
from collections.abc import Container, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from gameserver.cluster import letters
from gameserver.cluster.hosting import ANSWER, COMMAND, EVENT, HOME
from gameserver.cluster.line import Line
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Bus, Reply, Subscriber
from gameserver.framework.rooms.commands import Code, Command, Refusal

if TYPE_CHECKING:
    from gameserver.cluster.node import Node

_NODE_LOST = Refusal(Code.FAILED, "The node that was asked has gone. Try again.")


class ClusterBus(Bus):
    """Puts a `Line` between each adapter and the bus, and knows how well each is reached."""

    router: "Router"

    def attach(self, subscriber: Subscriber) -> int:
        line = Line(self.router.node, subscriber)
        line.connection = super().attach(line.deliver)
        self.router.lines[line.connection] = line
        return line.connection

    def was_cut_off(
        self, connections: Sequence[int | None], seconds: float, overdue: float
    ) -> bool | None:
        return self.router.was_cut_off(connections, seconds, overdue)


class Router:
    def __init__(self, node: "Node") -> None:
        self.node = node
        self.lines: dict[int, Line] = {}
        self._away: dict[int, Line] = {}  # by their ids on other nodes
        self._requests: dict[int, tuple[int, Command[Any], Reply]] = {}
        self._ids = count(1)

    def attach(self, line: Line, host: int) -> None:
        """A new id each time, so that nothing from a host that it has left can reach it."""
        self._away.pop(line.remote_id, None)
        line.host, line.remote_id = host, next(self._ids)
        if host != HOME:
            self._away[line.remote_id] = line

    def detach(self, line: Line) -> None:
        self._away.pop(line.remote_id, None)
        self.lines.pop(line.connection, None)

    def dispatch(self, line: Line, command: Command[Any], reply: Reply, stamp: float) -> None:
        if line.host == HOME:
            self.node.bus.run([(self.node.hosting.serve, (line.connection, command, reply, stamp))])
        else:
            self._request(line.host, line.remote_id, command, reply, stamp)

    def operate(self, node: int, command: Command[Any], reply: Reply) -> None:
        self._request(node, commands.OPERATOR, command, reply, 0)

    def handle(self, connection: int, command: Command[Any], reply: Reply) -> None:
        if line := self.lines.get(connection):
            line.submit(command, reply)
        elif isinstance(command, commands.CloseRoom | commands.Forfeit) and (
            node := self.node.finder.owner(command.room)
        ):
            self.operate(node, command, reply)
        else:
            self.node.hosting.serve(connection, command, reply)

    def _request(
        self, node: int, line: int, command: Command[Any], reply: Reply, stamp: float
    ) -> None:
        request = next(self._ids)
        self._requests[request] = node, command, reply
        self.node.post.send(node, COMMAND, line, request, stamp, letters.dump(command))

    def read_letter(self, node: int, fields: list[str]) -> None:
        kind, *rest = fields
        if kind == COMMAND:
            self.node.hosting.read(node, *rest)
        elif kind == ANSWER and (request := self._requests.pop(int(rest[0]), None)):
            _, command, reply = request
            self.node.bus.run([(reply, (letters.load_answer(command, rest[1]),))])
        elif kind == EVENT and (line := self._away.get(int(rest[0]))):
            self.node.bus.run([(line.read, tuple(rest[1:]))])

    def was_cut_off(
        self, connections: Sequence[int | None], seconds: float, overdue: float
    ) -> bool | None:
        nodes = {self.node.hosting.home_of(each) for each in connections if each is not None} - {
            HOME
        }
        if None in connections:  # it may be trying to come back through any node
            nodes, overdue = nodes | self.node.peers.live, math.inf
        return bool(nodes and self.node.redis.fault) or self.node.peers.were_cut_off(
            nodes, seconds, overdue
        )

    def lose(self, node: int) -> None:
        self._give_up_on({node})
        self.node.bus.run(
            [(line.lose_host, ()) for line in self._away.values() if line.host == node]
        )

    def cut_all(self) -> None:
        """This node has lost its lease, and may no longer speak for anyone."""
        lines, self.lines, self._away = self.lines, {}, {}
        for line in lines.values():
            line.cut()
            self.node.hosting.disconnect(line.connection)
        self._give_up_on(self.node.peers.live)

    def _give_up_on(self, nodes: Container[int]) -> None:
        """A line looks after its own commands. The operator's are refused."""
        for number, (asked, command, reply) in list(self._requests.items()):
            if asked in nodes:
                del self._requests[number]
                if isinstance(command, commands.OperatorCommand):
                    self.node.bus.run([(reply, (_NODE_LOST,))])
