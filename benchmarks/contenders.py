"""Each server under test: how to start it, and how to put players into it."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from benchmarks import servers, stores
from benchmarks.backends import Postgres, Redis, cluster_table
from benchmarks.bench import Bench
from benchmarks.clients import boardgame, colyseus
from benchmarks.servers import Server, listener
from gameserver.tools.load import relay, turns
from gameserver.tools.load.engine import Address, Engine
from gameserver.tools.load.turns import Script

_MEETING_TIME = 1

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
def gomokujson(bench: Bench, *, interpreted: bool = False) -> Iterator[Target[SeatPair]]:
    store, accounts = stores.accounts(bench)
    with bench.scratch() as folder:
        stores.copy_store(store, folder)
        config = listener("gomokujson", countdown=0)
        with servers.daemon(folder, config, interpreted=interpreted) as server:
            address = server.addresses["gomokujson"]
            yield Target(server, address, partial(_seat_accounts, accounts, address), bench.warm_up)


@contextmanager
def two_nodes(bench: Bench, *, forwarded: bool) -> Iterator[Target[SeatPair]]:
    """With `forwarded`, each room has one player on each node."""
    store, accounts = stores.accounts(bench)
    with ExitStack() as stack:
        redis, postgres = stack.enter_context(Redis()), stack.enter_context(Postgres())
        config = cluster_table(redis, postgres.new_database()) + listener("gomokujson", countdown=0)
        folders = [stack.enter_context(bench.scratch()) for _ in range(2)]
        stores.copy_store(store, folders[0])
        (folders[0] / "cluster.toml").write_text(config)
        migrate = [sys.executable, "-m", "gameserver", "migrate", "--config", "cluster.toml"]
        subprocess.run(migrate, cwd=folders[0], check=True, capture_output=True)
        one, two = (stack.enter_context(servers.daemon(folder, config)) for folder in folders)
        time.sleep(_MEETING_TIME)
        seat = partial(
            _seat_accounts, accounts, (two if forwarded else one).addresses["gomokujson"]
        )
        yield Target(replace(one, partner=two), one.addresses["gomokujson"], seat, bench.warm_up)


def _seat_accounts(
    accounts: Sequence[tuple[str, str]], second_address: Address, script: Script, table: int
) -> None:
    uuids = dict(accounts[2 * table : 2 * table + 2])
    first, second = (ReturningPlayer(script, name) for name in uuids)
    first.partner, second.partner, second.address = second, first, second_address
    for player in first, second:
        player.log_in(uuids[player.name])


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
def our_relay(
    protocol: str, bench: Bench, *, interpreted: bool = False
) -> Iterator[Target[FillRoom]]:
    config = listener(protocol, rooms=bench.sizes.rooms)
    with (
        bench.scratch() as folder,
        servers.daemon(folder, config, interpreted=interpreted) as server,
    ):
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
superlab_interpreted: Track = partial(our_relay, "superlab", interpreted=True)
gomokujson_interpreted: Table = partial(gomokujson, interpreted=True)
xmlbot_with_archive: Table = partial(xmlbot, with_archive=True)

boardgame_io: Table = _node("boardgame.js", boardgame.seat_pair)
colyseus_schema: Table = _node("colyseus.js", partial(colyseus.seat_pair, "schema"))
colyseus_bare: Table = _node("colyseus.js", partial(colyseus.seat_pair, "bare"))
colyseus_relay: Track = _node("colyseus.js", colyseus.fill_room)
