"""The commands that this node has sent to others, until they are answered."""

from collections.abc import Container
from itertools import count
from typing import Any

from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms.bus import Bus, Reply
from gameserver.framework.rooms.commands import OPERATOR, Command, OperatorCommand
from gameserver.server.cluster import messages
from gameserver.server.cluster.node import ClusterNode

_NODE_LOST = Refusal(Code.FAILED, "The node that was asked has gone. Try again.")


class Requests:
    def __init__(self, bus: Bus, node: ClusterNode) -> None:
        self._bus = bus
        self._node = node
        self._open: dict[int, tuple[int, Command[Any], Reply]] = {}
        self._ids = count(1)

    def send(
        self,
        node: int,
        command: Command[Any],
        reply: Reply,
        session: int = OPERATOR,
        stamp: float = 0,
    ) -> None:
        request = next(self._ids)
        self._open[request] = node, command, reply
        text = messages.dump(command)
        self._node.channel.send(node, messages.COMMAND, session, request, stamp, text)

    def answered(self, request: str, text: str) -> None:
        if found := self._open.pop(int(request), None):
            _, command, reply = found
            self._bus.run([(reply, (messages.load_answer(command, text),))])

    def give_up_on(self, nodes: Container[int]) -> None:
        """A session looks after its own commands. The operator's are refused."""
        for number, (asked, command, reply) in list(self._open.items()):
            if asked in nodes:
                del self._open[number]
                if isinstance(command, OperatorCommand):
                    self._bus.run([(reply, (_NODE_LOST,))])
