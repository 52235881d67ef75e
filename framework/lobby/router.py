"""The way from a connection to the lobby. A cluster's subclass may lead to another node."""

from typing import Any

from mypy_extensions import mypyc_attr
from twisted.logger import Logger

from gameserver.framework.lobby import operator
from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.refusals import Code, Refusal, Refuse
from gameserver.framework.rooms.bus import Bus, Reply, Subscriber
from gameserver.framework.rooms.commands import OPERATOR, Command

_STOPPING = Refusal(Code.FAILED, "The server is stopping.")
_FAILED = Refusal(Code.FAILED, "The server failed. Its log has the cause.")

log = Logger(namespace="gameserver")


@mypyc_attr(allow_interpreted_subclasses=True)
class Router:
    def __init__(self, bus: Bus, lobby: Lobby) -> None:
        self._bus = bus
        self._lobby = lobby
        self._is_stopping = False
        self._take = self.take

    def attach(self, subscriber: Subscriber) -> int:
        """Give a connection the id that its commands and events go by."""
        return self._bus.attach(subscriber)

    def submit(self, connection: int, command: Command[Any], reply: Reply) -> None:
        """The command is answered exactly once: by the lobby, or through the outbox of a room."""
        if self._is_stopping:
            self._bus.run([(reply, (_STOPPING,))])
        else:
            self._bus.run([(self._take, (connection, command, reply))])

    def stop(self) -> None:
        """Leave every match as it stands, whoever now disconnects."""
        self._is_stopping = True
        self._lobby.services.calls.stop()
        for room in self._lobby.rooms.values():
            if room.match is not None:
                room.match.save()

    def take(self, connection: int, command: Command[Any], reply: Reply) -> None:
        """Called on the bus, when it is the command's turn."""
        self.serve(connection, command, reply)

    def serve(self, connection: int, command: Command[Any], reply: Reply) -> None:
        """Carry out a command on this node."""
        try:
            if connection == OPERATOR:
                operator.handle(self._lobby, command, reply)
            else:
                self._lobby.handle(connection, command, reply)
        except Refuse as refuse:
            reply(refuse.refusal)
        except Exception:
            log.failure("The lobby failed on {kind}", kind=type(command).__name__)
            reply(_FAILED)
