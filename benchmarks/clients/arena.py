"""Players of examples/arena.py, over `native` and in Colyseus, who steer at random."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cache
from random import choice
from typing import TypeVar

from benchmarks.clients import colyseus
from benchmarks.clients.schema import ArenaState
from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Address, Client, Engine, now
from gameserver.tools.load.native import Guest, seat_together
from gameserver.tools.load.websocket import json_frame

M = TypeVar("M")

_SIGHT, _PELLETS = 400, 500
_HEADINGS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


@dataclass
class World:
    engine: Engine
    address: Address
    size: int
    hertz: float
    has_fog: bool
    views: int = 0
    """How many have come, to all its players together."""


class ArenaPlayer(Client[M]):
    """Times each input until a view shows it.

    It notes when a message comes, and applies it just before its next input. Otherwise the last
    player to get a tick would wait for the work of all the others, and that would count as delay.
    """

    view: Json = None

    def __init__(self, world: World, name: str) -> None:
        super().__init__(world.engine)
        self.world, self.address, self.name = world, world.address, name
        self.seat = ""
        self._unread: list[tuple[float, M]] = []
        self._came_at = 0.0
        self._unseen: list[tuple[tuple[int, int], float]] = []
        world.engine.repeat(1 / world.hertz, self._steer)

    @abstractmethod
    def read(self, message: M) -> None: ...

    @abstractmethod
    def send_heading(self, dx: int, dy: int) -> None: ...

    @property
    def me(self) -> Json:
        return self.view and self.view["players"].get(self.seat)

    def received(self, message: M) -> None:
        self._unread.append((now(), message))
        if not self.engine.is_running:
            self._catch_up()

    def ticked(self) -> None:
        self.world.views += 1
        headings = [heading for heading, _ in self._unseen]
        if headings and (shown := (self.me["dx"], self.me["dy"])) in headings:
            for _ in range(headings.index(shown) + 1):
                self.engine.arrived(self._unseen.pop(0)[1], self._came_at)

    def _catch_up(self) -> None:
        unread, self._unread = self._unread, []
        for self._came_at, message in unread:
            self.read(message)

    def _steer(self) -> None:
        self._catch_up()
        self._check()
        taken = [(self.me["dx"], self.me["dy"]), *(heading for heading, _ in self._unseen)]
        heading = choice([each for each in _HEADINGS if each not in taken] or _HEADINGS)
        self.engine.awaited += 1
        self._unseen.append((heading, now()))
        self.send_heading(*heading)

    def _check(self) -> None:
        players, pellets = self.view["players"], self.view["pellets"]
        if self.world.has_fog:
            x, y = self.me["x"], self.me["y"]
            things = *players.values(), *pellets.values()
            if any(abs(it["x"] - x) > _SIGHT or abs(it["y"] - y) > _SIGHT for it in things):
                raise UnexpectedMessage("a view shows what the fog hides")
            if not pellets:
                raise UnexpectedMessage("a view shows no pellet")
        elif (len(players), len(pellets)) != (self.world.size, _PELLETS):
            raise UnexpectedMessage("a view lacks a part of the world")


class NativeArenaPlayer(ArenaPlayer[Json], Guest):
    def read(self, message: Json) -> None:
        Guest.received(self, message)

    def send_heading(self, dx: int, dy: int) -> None:
        self.write(_steer(dx, dy))

    def started(self, seat: int, news: Json) -> None:
        self.seat = str(seat)

    def changed(self, news: Json) -> None:
        self.ticked()

    def finished(self, outcome: Json) -> None:
        raise UnexpectedMessage(f"the match ended: {outcome}")


@cache
def _steer(dx: int, dy: int) -> bytes:
    return json_frame({"type": "act", "action": "steer", "args": {"dx": dx, "dy": dy}})


class ColyseusArenaPlayer(ArenaPlayer[bytes], colyseus.Guest):
    def __init__(self, world: World, name: str) -> None:
        super().__init__(world, name)
        self._state = ArenaState()
        self.view = self._state.view

    def read(self, message: bytes) -> None:
        colyseus.Guest.received(self, message)

    def send_heading(self, dx: int, dy: int) -> None:
        self.write(colyseus.message(b"steer", dx, dy))

    def told(self, kind: bytes, values: list[int]) -> None:
        if kind != b"start":
            raise UnexpectedMessage(f"the server sent {kind!r} {values}")
        self.seat = str(values[0])

    def shown(self, state: bytes) -> None:
        self._state.apply(state)

    def patched(self, patch: bytes) -> None:
        self._state.apply(patch)
        self.ticked()


def fill_native(world: World) -> None:
    players = [NativeArenaPlayer(world, f"guest-{number}") for number in range(world.size)]
    for player in players:
        player.wants_msgpack = True
    seat_together(players, "arena")
    world.engine.wait_until(lambda: all(player.me for player in players), "Starting the match")


def fill_colyseus(world: World) -> None:
    players = [ColyseusArenaPlayer(world, str(number)) for number in range(world.size)]
    how = "create/fog" if world.has_fog else "create/arena"
    for player in players:
        how = f"joinById/{player.join(world.address, how)}"
        world.engine.poll()
    world.engine.wait_until(lambda: all(player.me for player in players), "Joining")
    world.engine.measure(0.1)  # for the patch that shows the last player to the others
