"""The measurements that start a daemon on a prepared store, and time single requests."""

import os
import signal
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from random import sample

from benchmarks import contenders, servers, stores
from benchmarks.bench import Bench, Figures
from benchmarks.servers import BenchmarkError, Server
from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient
from gameserver.tools.load.engine import TIMEOUT, now

_SAMPLES = 5
_RESUMED = "waits for its players to come back"


def long_match(bench: Bench, entries: int) -> Figures:
    store, match = stores.long_match(bench, entries)
    with bench.scratch() as folder:
        stores.copy_store(store, folder)
        with servers.daemon(folder, stores.ENDLESS) as server, _clients(server) as connect:
            first, second = (_take_seat(connect(), match, seat) for seat in (0, 1))
            latecomers = [connect() for _ in range(_SAMPLES)]
            for number, client in enumerate(latecomers):
                client.hello(f"guest-{number}")
            undo = partial(_undo, first, second)
            return {
                "restart_s": server.start_up_seconds,
                "undo_ms": _median_ms([undo] * _SAMPLES),
                "join_ms": _median_ms([partial(each.join, match.room) for each in latecomers]),
            }


def adoption(bench: Bench, entries: int) -> Figures:
    """From stopping the match's node until another has the match."""
    store, match = stores.long_match(bench, entries)
    with contenders.cluster(bench, store, stores.ENDLESS) as start_node:
        first = start_node(may_stop=True)
        _wait_for_match(first)
        second = start_node()
        began = now()
        os.kill(first.pid, signal.SIGTERM)
        _wait_for_match(second)
        figures = {"adopt_ms": 1000 * (now() - began)}
        with _clients(second) as connect:
            _take_seat(connect(), match, 0)
        return figures


def correspondence(bench: Bench) -> Figures:
    """What the idle matches add to a daemon whose store is new."""
    store, matches = stores.idle_matches(bench)
    config = servers.listener("web")
    with bench.scratch() as folder, servers.daemon(folder, config) as empty:
        time.sleep(bench.warm_up)
        least = empty.resident_bytes()
    with bench.scratch() as folder:
        stores.copy_store(store, folder)
        with servers.daemon(folder, config) as server, _clients(server) as connect:
            entering = [partial(_take_seat, connect(), m, 0) for m in sample(matches, _SAMPLES)]
            times = {"enter_ms": _median_ms(entering)}
            time.sleep(bench.warm_up)
            return times | {
                "added_mib": (server.resident_bytes() - least) / 2**20,
                "added_s": server.start_up_seconds - empty.start_up_seconds,
            }


@contextmanager
def _clients(server: Server) -> Iterator[Callable[[], NativeClient]]:
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(NativeClient(server.addresses["web"])))


def _take_seat(client: NativeClient, match: stores.RunningMatch, seat: int) -> NativeClient:
    scene = client.hello("Back", secret=match.secrets[seat]).scene
    if scene is None or scene.view != match.view:
        raise BenchmarkError("the match did not come back as it was stored")
    return client


def _undo(asker: NativeClient, other: NativeClient) -> None:
    asker.do("undo")
    other.ask(requests.AnswerUndo(agree=True), notices.Ok)


def _median_ms(samples: Iterable[Callable[[], object]]) -> float:
    seconds = []
    for request in samples:
        began = now()
        request()
        seconds.append(now() - began)
    return 1000 * statistics.median(seconds)


def _wait_for_match(node: Server) -> None:
    deadline = now() + TIMEOUT
    while _RESUMED not in node.log.read_text():
        if now() > deadline:
            raise BenchmarkError(f"no node took the match up:\n{node.log.read_text()[-2000:]}")
        time.sleep(0.002)
