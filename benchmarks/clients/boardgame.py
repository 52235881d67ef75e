"""Players that speak boardgame.io's protocol, which is JSON events on socket.io."""

from abc import abstractmethod
from collections.abc import Sequence

from pydantic_core import from_json, to_json

from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Address, Client
from gameserver.tools.load.turns import SIZE, Player, Script
from gameserver.tools.load.websocket import frame, handshake, payloads

_OPENED, _PING, _PONG, _CONNECT, _EVENT = b"0", b"2", b"3", b"40", b"42"


class BoardgameGuest(Client[bytes]):
    """Each game is a new match, which the server makes when it is first asked to sync it."""

    name: str
    """Its seat's number."""
    address: Address

    @abstractmethod
    def started(self, state: Json) -> None: ...

    @abstractmethod
    def changed(self, state: Json) -> None: ...

    @abstractmethod
    def finished(self, result: Json) -> None: ...

    def enter(self, party: Sequence["BoardgameGuest"], game: str, table: int) -> None:
        self._party, self._namespace, self._table = party, f"/{game},".encode(), table
        self._syncs = 0
        self.connect(self.address, payloads(self.write))
        self.write(handshake(self.address, "/socket.io/?EIO=4&transport=websocket"))

    def make_move(self, step: int, name: str, *args: Json) -> None:
        action = {
            "type": "MAKE_MOVE",
            "payload": {"type": name, "args": args, "playerID": self.name},
        }
        self._emit("update", action, step, self._match, self.name)

    def received(self, message: bytes) -> None:
        if message.startswith(_EVENT):
            self._heard(*from_json(message[len(_EVENT) + len(self._namespace) :]))
        elif message.startswith(_CONNECT):
            self._sync()
        elif message.startswith(_OPENED):
            self.write(frame(_CONNECT + self._namespace))
        elif message == _PING:
            self.write(frame(_PONG))
        else:
            raise UnexpectedMessage(f"the server sent {message!r}")

    def _heard(self, event: str, match: str, content: Json, *log: Json) -> None:
        if event == "update":
            if match != self._match:
                raise UnexpectedMessage("a move of another match came")
            self.changed(content)
            if result := content["ctx"].get("gameover"):
                self.finished(result)
                self._sync()
        elif event == "sync":
            self._syncs += 1
            self._opening: Json = content["state"]
            if all(guest._syncs == self._syncs for guest in self._party):
                for guest in self._party:
                    guest.started(guest._opening)

    def _sync(self) -> None:
        self._match = f"{self._table}-{self._syncs}"
        self._emit("sync", self._match, self.name, None, len(self._party))

    def _emit(self, *event: Json) -> None:
        self.write(frame(_EVENT + self._namespace + to_json(event)))


def sync_together(guests: Sequence[BoardgameGuest], game: str, table: int) -> None:
    for guest in guests:
        guest.enter(guests, game, table)


class BoardgamePlayer(BoardgameGuest, Player[bytes]):
    def send_move(self, x: int, y: int) -> None:
        self.make_move(self.step, "place", x, y)

    def started(self, state: Json) -> None:
        self.begin(int(self.name))

    def changed(self, state: Json) -> None:
        x, y = state["G"]["last"]["x"], state["G"]["last"]["y"]
        if state["G"]["cells"][y * SIZE + x] != self.step % 2 + 1:
            raise UnexpectedMessage("the board lacks the stone that was played")
        self.played((x, y))

    def finished(self, result: Json) -> None:
        self.ended(result.get("winner") == self.name)


def seat_pair(script: Script, table: int) -> None:
    sync_together([BoardgamePlayer(script, seat) for seat in "01"], "gomoku", table)
