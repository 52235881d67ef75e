"""Gomoku players that speak boardgame.io's protocol, which is JSON events on socket.io."""

from pydantic_core import from_json, to_json

from benchmarks.clients.frames import Payloads
from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.turns import Player, Script
from gameserver.tools.load.websocket import frame, handshake

_OPENED, _PING, _PONG = b"0", b"2", b"3"
_CONNECT, _EVENT = b"40/gomoku,", b"42/gomoku,"
_SIZE = 15


class BoardgamePlayer(Player[bytes]):
    """Each game is a new match, which the server makes when it is first asked to sync it."""

    partner: "BoardgamePlayer"

    def __init__(self, script: Script, table: int, side: int) -> None:
        super().__init__(script, str(side))
        self._table = table
        self._syncs = 0
        self._match = ""

    def enter(self) -> None:
        self.connect(self.script.address, Payloads(self.write))
        self.write(handshake(self.script.address, "/socket.io/?EIO=4&transport=websocket"))

    def send_move(self, x: int, y: int) -> None:
        payload = {"type": "place", "args": [x, y], "playerID": self.name}
        action = {"type": "MAKE_MOVE", "payload": payload}
        self._emit("update", action, self.step, self._match, self.name)

    def received(self, message: bytes) -> None:
        if message.startswith(_EVENT):
            self._heard(*from_json(message[len(_EVENT) :]))
        elif message.startswith(_CONNECT):
            self._sync()
        elif message.startswith(_OPENED):
            self.write(frame(_CONNECT))
        elif message == _PING:
            self.write(frame(_PONG))
        else:
            raise UnexpectedMessage(f"the server sent {message!r}")

    def _heard(self, event: str, match: str, state: Json, *log: Json) -> None:
        if event == "update":
            x, y = state["G"]["last"]["x"], state["G"]["last"]["y"]
            if match != self._match or state["G"]["cells"][y * _SIZE + x] != self.step % 2 + 1:
                raise UnexpectedMessage("the board lacks the stone that was played")
            self.played((x, y))
            if result := state["ctx"].get("gameover"):
                self.ended(result.get("winner") == self.name)
                self._sync()
        elif event == "sync":
            self._syncs += 1
            if self._syncs == self.partner._syncs:
                for player in self, self.partner:
                    player.begin(int(player.name))

    def _sync(self) -> None:
        self._match = f"{self._table}-{self._syncs}"
        self._emit("sync", self._match, self.name, None, 2)

    def _emit(self, *event: Json) -> None:
        self.write(frame(_EVENT + to_json(event)))


def seat_pair(script: Script, table: int) -> None:
    first, second = (BoardgamePlayer(script, table, side) for side in (0, 1))
    first.partner, second.partner = second, first
    first.enter()
    second.enter()
