"""`make soak`: the long runs, which the name of this file keeps out of `make test`."""

import socket
import threading

import psutil
import pytest

from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.tools.load import turns
from gameserver.tools.load.engine import running_engine
from tests.support import crashing
from tests.support.daemon import all_listeners

MIB = 1024 * 1024

pytestmark = pytest.mark.timeout(1800)


def resident(daemon):
    return psutil.Process(daemon.process.pid).memory_info().rss / MIB


def assert_flat(readings):
    """The first fifth is for caches to fill."""
    print("\nMiB resident:", " ".join(f"{each:.1f}" for each in readings))
    assert max(readings) - readings[len(readings) // 5] < 4


def test_200_kills_lose_no_acknowledged_move(start_daemon):
    crashing.crash_repeatedly(start_daemon(crashing.CONFIG), rounds=200, seed=2)


def test_memory_is_flat_over_50_000_matches(start_daemon):
    daemon, readings = start_daemon(), []
    with running_engine() as engine:
        script = turns.seat_players(engine, "xmlbot", daemon["xmlbot"], 50, 9, None)
        engine.start()
        for goal in range(5000, 50_001, 5000):
            while script.finished < goal:
                assert engine.measure(0.5).errors == {}
            readings.append(resident(daemon))
        assert engine.finish() == {}
    assert_flat(readings)


def test_memory_is_flat_over_a_million_positions_on_one_java_stream(start_daemon, stack):
    daemon, readings = start_daemon(all_listeners()), []
    mover, other = (
        stack.enter_context(ObjectPacketsClient(daemon["objectpackets"], 60)) for _ in "ab"
    )
    mover.join("mover")
    other.join("other")
    mover.send(packets.GameStart())
    mover.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 65536)

    def send():
        for first in range(0, 1_000_000, 100):
            mover.send(*(packets.EntityPosition(-1, n, 0, 0, 0) for n in range(first, first + 100)))

    threading.Thread(target=send, daemon=True).start()
    for number in range(1_000_000):
        assert other.wait_for(packets.EntityPosition).x == number
        if number % 100_000 == 99_999:
            readings.append(resident(daemon))
    assert_flat(readings)
