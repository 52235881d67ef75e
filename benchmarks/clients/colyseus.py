"""Gomoku players and racers that speak Colyseus's protocol, as far as our rooms use it."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from http.client import HTTPConnection

from websockets.frames import Opcode

from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import TIMEOUT, Address, Client, Engine
from gameserver.tools.load.relay import Racer, Room
from gameserver.tools.load.turns import SIZE, Player, Script
from gameserver.tools.load.websocket import frame, handshake, payloads

_JOIN, _DATA, _STATE, _PATCH = 10, 13, 14, 15
_SHORT_ARRAY, _SHORT_TEXT, _UINT8 = 0x90, 0xA0, 0xCC  # MessagePack
_SWITCH_OBJECT, _ROOT = 0xFF, 0  # schema patches


class Guest(Client[bytes]):
    @abstractmethod
    def told(self, kind: bytes, values: list[int]) -> None: ...

    def shown(self, state: bytes) -> None:
        """The whole state, which comes once."""

    def patched(self, patch: bytes) -> None:
        raise UnexpectedMessage("a room without state sent a patch")

    def join(self, address: Address, how: str) -> str:
        """Reserve a seat by "create/KIND" or "joinById/ROOM", take it, and give the room's id."""
        with closing(HTTPConnection(*address, timeout=TIMEOUT)) as http:
            http.request("POST", f"/matchmake/{how}", b"{}", {"Content-Type": "application/json"})
            seat = json.load(http.getresponse())
        if "sessionId" not in seat:
            raise UnexpectedMessage(f"no seat was reserved: {seat}")
        self.connect(address, payloads(self.write))
        self.write(handshake(address, "/{processId}/{roomId}?sessionId={sessionId}".format(**seat)))
        return str(seat["roomId"])

    def received(self, message: bytes) -> None:
        code = message[0]
        if code == _DATA:
            end = 2 + message[1] - _SHORT_TEXT
            rest = iter(message[end + 1 :])
            self.told(message[2:end], [next(rest) if byte == _UINT8 else byte for byte in rest])
        elif code == _PATCH:
            self.patched(message[1:])
        elif code == _JOIN:
            self.write(frame(bytes([_JOIN]), Opcode.BINARY))
        elif code == _STATE:
            self.shown(message[1:])
        else:
            raise UnexpectedMessage(f"the server sent {message!r}")


@cache
def message(kind: bytes, *values: int) -> bytes:
    packed = b"".join(bytes([value % 256] if value < 128 else [_UINT8, value]) for value in values)
    head = bytes([_DATA, _SHORT_TEXT + len(kind)]) + kind
    return frame(head + bytes([_SHORT_ARRAY + len(values)]) + packed, Opcode.BINARY)


def _changed_cells(patch: bytes) -> Iterator[tuple[int, int]]:
    """The root changes by a field and a value, and the array by an operation, index and value."""
    target, rest = _ROOT, iter(patch)
    for byte in rest:
        if byte == _SWITCH_OBJECT:
            target = next(rest)
        elif target == _ROOT:
            next(rest)
        else:
            index = next(rest)
            yield next(rest) if index == _UINT8 else index, next(rest)


class ColyseusPlayer(Guest, Player[bytes]):
    def send_move(self, x: int, y: int) -> None:
        self.write(message(b"place", x, y))

    def told(self, kind: bytes, values: list[int]) -> None:
        match kind, values:
            case b"placed", [x, y]:
                self.played((x, y))
            case b"start", [seat]:
                self.begin(seat)
            case b"end", _:
                self.ended(values == [self.seat])
            case _:
                raise UnexpectedMessage(f"the server sent {kind!r} {values}")

    def patched(self, patch: bytes) -> None:
        for cell, stone in _changed_cells(patch):
            point = cell % SIZE, cell // SIZE
            if stone == self.step % 2 + 1:
                self.played(point)
            elif stone or (self.seat is not None and point in self.script.moves[: self.step]):
                raise UnexpectedMessage("a cell changed that was not played")


class ColyseusRacer(Guest, Racer[bytes]):
    hears_itself = True

    def __init__(self, room: Room, how: str) -> None:
        super().__init__(room)
        self._how = how

    def enter(self, address: Address) -> None:
        self.room_id = self.join(address, self._how)

    def start_race(self) -> None:
        """The room relays from the moment that it is made."""

    def send_position(self, number: int) -> None:
        self.write(message(b"move", *divmod(number, 256)))

    def told(self, kind: bytes, values: list[int]) -> None:
        match kind, values:
            case b"move", [sender, high, low]:
                self.heard(sender, high * 256 + low)
            case b"welcome", [own]:
                self.room.racers[own] = self
            case _:
                raise UnexpectedMessage(f"the server sent {kind!r} {values}")


def seat_pair(kind: str, script: Script, table: int) -> None:
    room = ColyseusPlayer(script, f"{table}a").join(script.address, f"create/{kind}")
    ColyseusPlayer(script, f"{table}b").join(script.address, f"joinById/{room}")


def fill_room(engine: Engine, address: Address, size: int, hertz: float) -> None:
    room, how = Room(engine, size, 1 / hertz, {}), "create/relay"
    for _ in range(size):
        racer = ColyseusRacer(room, how)
        racer.enter(address)
        how = f"joinById/{racer.room_id}"
    engine.wait_until(lambda: len(room.racers) == size, "Joining")
