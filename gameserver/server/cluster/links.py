"""Ties each of this node's sessions to the node that has its room."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from gameserver.framework.rooms.bus import Bus, Reply
from gameserver.framework.rooms.commands import Command
from gameserver.server.cluster.hosting import Hosting
from gameserver.server.cluster.node import HOME
from gameserver.server.cluster.requests import Requests


@dataclass
class Link:
    connection: int
    read_event: Callable[..., None]
    lose_host: Callable[[], None]
    host: int = HOME
    remote_id: int = 0


class Links:
    def __init__(self, bus: Bus, hosting: Hosting, requests: Requests) -> None:
        self.away: dict[int, Link] = {}
        """Those that lead to other nodes, by their ids there."""
        self._bus = bus
        self._hosting = hosting
        self._requests = requests
        self._ids = count(1)

    def move(self, link: Link, host: int) -> None:
        """A new id each time, so that nothing from a host that it has left can reach it."""
        self.away.pop(link.remote_id, None)
        link.host, link.remote_id = host, next(self._ids)
        if host != HOME:
            self.away[link.remote_id] = link

    def send(self, link: Link, command: Command[Any], reply: Reply, stamp: float) -> None:
        if link.host == HOME:
            self._bus.run([(self._hosting.serve, (link.connection, command, reply, stamp))])
        else:
            self._requests.send(link.host, command, reply, link.remote_id, stamp)
