"""Gomoku players for the Durable Objects of `peers/workerd.js`."""

from functools import cache

import msgspec

from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.turns import Player, Script
from gameserver.tools.load.websocket import handshake, json_frame, payloads


class WorkerdPlayer(Player[bytes]):
    def enter(self, path: str) -> None:
        self.connect(self.address, payloads(self.write))
        self.write(handshake(self.address, path))

    def send_move(self, x: int, y: int) -> None:
        self.write(_place(x, y))

    def received(self, message: bytes) -> None:
        match msgspec.json.decode(message):
            case "placed", x, y:
                self.played((x, y))
            case "start", seat:
                self.begin(seat)
            case "end", winner:
                self.ended(winner == self.seat)
            case _:
                raise UnexpectedMessage(f"the server sent {message!r}")


@cache
def _place(x: int, y: int) -> bytes:
    return json_frame([x, y])


def seat_pair(script: Script, table: int) -> None:
    for side in "ab":
        WorkerdPlayer(script, f"{table}{side}").enter(f"/{table}")
