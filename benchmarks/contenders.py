"""Each server under test: how to start it, and how to put players into it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from benchmarks import servers, stores
from benchmarks.bench import Bench
from benchmarks.clients import boardgame, colyseus
from benchmarks.servers import Server, listener
from gameserver.load import relay, turns
from gameserver.load.engine import Address, Engine
from gameserver.load.turns import Script

Seating = TypeVar("Seating")

SeatPair = Callable[[Script, int], None]
"""Sends two players to the table of that number."""
FillRoom = Callable[[Engine, Address, int, float], None]
"""Fills one room with so many racers, who send at that rate."""


@dataclass(frozen=True)
class Target(Generic[Seating]):
    server: Server
    address: Address
    seat: Seating
    warm_up: float


Table = Callable[[Bench], AbstractContextManager[Target[SeatPair]]]
Track = Callable[[Bench], AbstractContextManager[Target[FillRoom]]]


class ReturningPlayer(turns.GomokuJsonPlayer):
    """Has its account already."""

    def log_in(self, uuid: str) -> None:
        self.open("/", {"action": "login2", "userName": self.name, "type": "json", "uuid": uuid})


@contextmanager
def gomokujson(bench: Bench) -> Iterator[Target[SeatPair]]:
    store, accounts = stores.accounts(bench)

    def seat_pair(script: Script, table: int) -> None:
        uuids = dict(accounts[2 * table : 2 * table + 2])
        first, second = (ReturningPlayer(script, name) for name in uuids)
        first.partner, second.partner = second, first
        for player in first, second:
            player.log_in(uuids[player.name])

    with bench.scratch() as folder:
        stores.copy_store(store, folder)
        with servers.daemon(folder, listener("gomokujson", countdown=0)) as server:
            yield Target(server, server.addresses["gomokujson"], seat_pair, bench.warm_up)


@contextmanager
def xmlbot(bench: Bench, *, with_archive: bool = False) -> Iterator[Target[SeatPair]]:
    with bench.scratch() as folder:
        if with_archive:
            stores.copy_store(stores.archive(bench), folder)
        with servers.daemon(folder, listener("xmlbot", game="gomoku")) as server:
            seat_pair = partial(_seat_guests, "xmlbot")
            yield Target(server, server.addresses["xmlbot"], seat_pair, bench.warm_up)


@contextmanager
def native(bench: Bench) -> Iterator[Target[SeatPair]]:
    with bench.scratch() as folder, servers.daemon(folder, listener("web")) as server:
        yield Target(
            server, server.addresses["web"], partial(_seat_guests, "native"), bench.warm_up
        )


@contextmanager
def our_relay(protocol: str, bench: Bench) -> Iterator[Target[FillRoom]]:
    config = listener(protocol, rooms=bench.sizes.rooms)
    with bench.scratch() as folder, servers.daemon(folder, config) as server:
        yield Target(server, server.addresses[protocol], _filler(protocol), bench.warm_up)


@contextmanager
def twisted_relay(bench: Bench) -> Iterator[Target[FillRoom]]:
    with bench.scratch() as folder, servers.twisted_relay(folder, bench.sizes.room_size) as server:
        yield Target(server, server.addresses["peer"], _filler("superlab"), bench.warm_up)


def _node(script: str, seat: Seating) -> Callable[[Bench], AbstractContextManager[Target[Seating]]]:
    @contextmanager
    def start(bench: Bench) -> Iterator[Target[Seating]]:
        with bench.scratch() as folder, servers.node(folder, script) as server:
            yield Target(server, server.addresses["peer"], seat, bench.jit_warm_up)

    return start


def _seat_guests(protocol: str, script: Script, table: int) -> None:
    for side in "ab":
        turns.PLAYERS[protocol](script, f"guest-{table}{side}").enter()


def _filler(protocol: str) -> FillRoom:
    return lambda engine, address, size, hertz: relay.fill_rooms(
        engine, protocol, address, 1, size, hertz
    )


superlab: Track = partial(our_relay, "superlab")
objectpackets: Track = partial(our_relay, "objectpackets")
xmlbot_with_archive: Table = partial(xmlbot, with_archive=True)

boardgame_io: Table = _node("boardgame.js", boardgame.seat_pair)
colyseus_schema: Table = _node("colyseus.js", partial(colyseus.seat_pair, "schema"))
colyseus_bare: Table = _node("colyseus.js", partial(colyseus.seat_pair, "bare"))
colyseus_relay: Track = _node("colyseus.js", colyseus.fill_room)
