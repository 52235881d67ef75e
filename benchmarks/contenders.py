"""Each server under test: how to start it, and how to put players into it."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from benchmarks import servers, stores
from benchmarks.backends import Postgres, Redis, cluster_table
from benchmarks.bench import Bench
from benchmarks.clients import arena, boardgame, cards, colyseus, workerd
from benchmarks.servers import EXAMPLES, Server, games, listener
from gameserver.tools.load import relay, turns
from gameserver.tools.load.engine import Address, Engine
from gameserver.tools.load.turns import Script

WAVE = 100
"""Tables that are filled at once. Colyseus's are filled one by one, by its HTTP matchmaking."""
_MEETING_TIME = 0.5

Seating = TypeVar("Seating")

SeatTable = Callable[[Script, int], None]
"""Sends players to the table of that number."""
FillRoom = Callable[[Engine, Address, int, float], None]
"""Fills one room with so many racers, who send at that rate."""
FillWorld = Callable[[arena.World], None]


@dataclass(frozen=True)
class Target(Generic[Seating]):
    server: Server
    address: Address
    seat: Seating
    warm_up: float


Table = Callable[[Bench], AbstractContextManager[Target[SeatTable]]]
Track = Callable[[Bench], AbstractContextManager[Target[FillRoom]]]
Field = Callable[[Bench, bool], AbstractContextManager[Target[FillWorld]]]
"""It is told whether the world has fog."""


class ReturningPlayer(turns.GomokuJsonPlayer):
    """Has its account already."""

    def log_in(self, uuid: str) -> None:
        self.open("/", {"action": "login2", "userName": self.name, "type": "json", "uuid": uuid})


@contextmanager
def gomokujson(bench: Bench) -> Iterator[Target[SeatTable]]:
    store, accounts = stores.accounts(bench)
    with bench.scratch() as folder:
        stores.copy_store(store, folder)
        with servers.daemon(folder, listener("gomokujson", countdown=0)) as server:
            address = server.addresses["gomokujson"]
            yield Target(server, address, partial(_seat_accounts, accounts, address), bench.warm_up)


@contextmanager
def cluster(bench: Bench, store: Path, config: str) -> Iterator[Callable[..., Server]]:
    """Copies the store into a new cluster, and gives a function that starts a node of it."""
    with ExitStack() as stack:
        redis, postgres = stack.enter_context(Redis()), stack.enter_context(Postgres())
        config += cluster_table(redis, postgres.new_database())
        (store / "cluster.toml").write_text(config)
        migrate = [sys.executable, "-m", "gameserver", "migrate", "--config", "cluster.toml"]
        subprocess.run(migrate, cwd=store, check=True, capture_output=True)

        def start_node(may_stop: bool = False) -> Server:
            folder = stack.enter_context(bench.scratch())
            node = stack.enter_context(servers.daemon(folder, config, may_stop=may_stop))
            time.sleep(_MEETING_TIME)
            return node

        yield start_node


@contextmanager
def two_nodes(bench: Bench, *, forwarded: bool) -> Iterator[Target[SeatTable]]:
    """With `forwarded`, each room has one player on each node."""
    store, accounts = stores.accounts(bench)
    with cluster(bench, store, listener("gomokujson", countdown=0)) as start_node:
        one, two = start_node(), start_node()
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
def xmlbot(bench: Bench, *, with_archive: bool = False) -> Iterator[Target[SeatTable]]:
    with bench.scratch() as folder:
        if with_archive:
            stores.copy_store(stores.archive(bench), folder)
        with servers.daemon(folder, listener("xmlbot", game="gomoku")) as server:
            seat_pair = partial(_seat_guests, "xmlbot")
            yield Target(server, server.addresses["xmlbot"], seat_pair, bench.warm_up)


@contextmanager
def _web(
    seat: Seating, bench: Bench, config: str = "", *, interpreted: bool = False
) -> Iterator[Target[Seating]]:
    with (
        bench.scratch() as folder,
        servers.daemon(folder, config + listener("web"), interpreted=interpreted) as server,
    ):
        yield Target(server, server.addresses["web"], seat, bench.warm_up)


def native(bench: Bench, *, interpreted: bool = False) -> AbstractContextManager[Target[SeatTable]]:
    return _web(partial(_seat_guests, "native"), bench, interpreted=interpreted)


def native_whist(bench: Bench) -> AbstractContextManager[Target[SeatTable]]:
    return _web(cards.seat_native, bench, games(EXAMPLES / "whist.py"))


def native_arena(bench: Bench, has_fog: bool) -> AbstractContextManager[Target[FillWorld]]:
    config = games(EXAMPLES / "arena.py") + "[options.arena]\nfog = true\n" * has_fog
    return _web(arena.fill_native, bench, config)


@contextmanager
def colyseus_arena(bench: Bench, has_fog: bool) -> Iterator[Target[FillWorld]]:
    """Its server has a room of each kind. Ticks are few, so its JIT needs longer to warm up."""
    with bench.scratch() as folder, servers.node(folder, "colyseus.js") as server:
        yield Target(server, server.addresses["peer"], arena.fill_colyseus, 3 * bench.jit_warm_up)


@contextmanager
def durable_objects(bench: Bench) -> Iterator[Target[SeatTable]]:
    with bench.scratch() as folder, servers.workerd(folder) as server:
        yield Target(server, server.addresses["peer"], workerd.seat_pair, bench.jit_warm_up)


@contextmanager
def our_relay(protocol: str, bench: Bench) -> Iterator[Target[FillRoom]]:
    config = listener(protocol, rooms=bench.sizes.rooms)
    with bench.scratch() as folder, servers.daemon(folder, config) as server:
        yield Target(server, server.addresses[protocol], _filler(protocol), bench.warm_up)


def _node(script: str, seat: Seating) -> Callable[[Bench], AbstractContextManager[Target[Seating]]]:
    @contextmanager
    def start(bench: Bench) -> Iterator[Target[Seating]]:
        with bench.scratch() as folder, servers.node(folder, script) as server:
            yield Target(server, server.addresses["peer"], seat, bench.jit_warm_up)

    return start


def _seat_guests(protocol: str, script: Script, table: int) -> None:
    turns.PLAYERS[protocol](script, f"guest-{table}")


def _filler(protocol: str) -> FillRoom:
    return lambda engine, address, size, hertz: relay.fill_rooms(
        engine, protocol, address, 1, size, hertz
    )


superlab: Track = partial(our_relay, "superlab")
objectpackets: Track = partial(our_relay, "objectpackets")
native_interpreted: Table = partial(native, interpreted=True)
xmlbot_with_archive: Table = partial(xmlbot, with_archive=True)

boardgame_io: Table = _node("boardgame.js", boardgame.seat_pair)
boardgame_whist: Table = _node("boardgame.js", cards.seat_boardgame)
colyseus_schema: Table = _node("colyseus.js", partial(colyseus.seat_pair, "schema"))
colyseus_bare: Table = _node("colyseus.js", partial(colyseus.seat_pair, "bare"))
colyseus_relay: Track = _node("colyseus.js", colyseus.fill_room)
