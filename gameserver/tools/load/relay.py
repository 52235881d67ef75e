"""The load of real-time play: rooms whose players each send their position at a steady rate."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketDecoder, PacketWriter
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Address, Client, Engine, now

M = TypeVar("M")

_NUMBERS = 2**16  # a position's number has to fit in two bytes


@dataclass
class Room:
    engine: Engine
    size: int
    interval: float
    racers: dict[int, "Racer[Any]"]
    started: int = 0

    def holds(self, racer: "Racer[Any]") -> bool:
        return racer in self.racers.values()


class Racer(Client[M]):
    """Numbers its positions, and checks that everyone's reach it, each once and in order."""

    hears_itself: bool

    def __init__(self, room: Room) -> None:
        super().__init__(room.engine)
        self.room = room
        self.sent = 0
        self.sent_at: dict[int, float] = {}
        self._heard: dict[int, int] = {}
        room.engine.repeat(room.interval, self._move)

    @abstractmethod
    def enter(self, address: Address) -> None: ...

    @abstractmethod
    def start_race(self) -> None: ...

    @abstractmethod
    def send_position(self, number: int) -> None: ...

    def heard(self, sender: int, number: int) -> None:
        racer = self.room.racers.get(sender)
        if racer is None or number != self._heard.get(sender, 0) or number not in racer.sent_at:
            raise UnexpectedMessage("a position was lost, repeated or out of order")
        self._heard[sender] = (number + 1) % _NUMBERS
        self.engine.arrived(racer.sent_at[number])

    def _move(self) -> None:
        number = self.sent % _NUMBERS
        self.sent += 1
        self.sent_at[number] = now()
        self.engine.awaited += self.room.size - (not self.hears_itself)
        self.send_position(number)


class SuperLabRacer(Racer[frames.Frame]):
    hears_itself = True

    def enter(self, address: Address) -> None:
        self.connect(address, FrameDecoder(from_server=True))
        self.write(encode(frames.Join(b"load")))

    def start_race(self) -> None:
        self.write(encode(frames.Start()))
        self.room.started += 1

    def send_position(self, number: int) -> None:
        self.write(encode(frames.Move(*divmod(number, 256))))

    def received(self, message: frames.Frame) -> None:
        match message:
            case frames.Move():
                self.heard(message.id, message.x * 256 + message.y)
            case frames.JoinReply(accepted=True) if message.admin == (not self.room.racers):
                self.room.racers[message.id] = self
            case frames.Start():
                self.room.started += 1
            case frames.JoinReply():
                raise UnexpectedMessage("there is no free room: raise the listener's `rooms`")
            case frames.Stop() | frames.Leave():
                raise UnexpectedMessage("the race ended")


class ObjectPacketsRacer(Racer[packets.Packet]):
    hears_itself = False

    def enter(self, address: Address) -> None:
        self._encode = PacketWriter().encode
        self._others: set[int] = set()
        self.connect(address, PacketDecoder(from_server=True))
        self.write(STREAM_HEADER + self._encode(packets.ConnectPlayer("load")))
        self.write(self._encode(packets.EntityColor(-1, 1, 1, 1, 1)))  # its echo tells us our id

    def start_race(self) -> None:
        self.write(self._encode(packets.GameStart()))

    def send_position(self, number: int) -> None:
        self.write(self._encode(packets.EntityPosition(-1, number, 1.5, 0.25, 0)))

    def received(self, message: packets.Packet) -> None:
        match message:
            case packets.EntityPosition():
                self.heard(message.id, int(message.x))
            case packets.NewPlayer():
                self._others.add(message.id)
            case packets.EntityColor() if message.id not in self._others:
                if len(self._others) != len(self.room.racers):
                    raise UnexpectedMessage("there is no free room: raise the listener's `rooms`")
                self.room.racers[message.id] = self
            case packets.GameStart():
                self.room.started += 1
            case packets.DisconnectPlayer():
                raise UnexpectedMessage("a player was disconnected")


RACERS: dict[str, Callable[[Room], Racer[Any]]] = {
    "superlab": SuperLabRacer,
    "objectpackets": ObjectPacketsRacer,
}


def fill_rooms(
    engine: Engine, protocol: str, address: Address, rooms: int, size: int, hertz: float
) -> None:
    for _ in range(rooms):
        _fill(Room(engine, size, 1 / hertz, {}), RACERS[protocol], address)


def _fill(room: Room, make_racer: Callable[[Room], Racer[Any]], address: Address) -> None:
    """One at a time, since these protocols leave the choice of room to the server."""
    racers = [make_racer(room) for _ in range(room.size)]
    for racer in racers:
        racer.enter(address)
        room.engine.wait_until(partial(room.holds, racer), "Joining")
    racers[0].start_race()
    room.engine.wait_until(lambda: room.started == room.size, "Starting the race")
