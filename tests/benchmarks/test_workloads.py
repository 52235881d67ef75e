import os
import signal
from dataclasses import replace

import pytest

from benchmarks import contenders, report, runner, trials
from benchmarks.bench import Bench, Sizes
from benchmarks.servers import PEERS, BenchmarkError
from benchmarks.timetable import Timetable
from benchmarks.workloads import workloads
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import now, running_engine
from gameserver.tools.load.turns import XmlPlayer
from tests.support.needs import program

pytestmark = pytest.mark.long

TINY = Sizes(
    matches=2,
    moves=11,
    paced_rate=100,
    fewest_on_ladder=1,
    most_on_ladder=2,
    card_tables=2,
    world_players=3,
    steering_hertz=20,
    rooms=2,
    room_size=3,
    idle_players=10,
    idle_connections=20,
    few_matches=2,
    many_matches=4,
    short_moves=9,
    archive=30,
    few_entries=20,
    many_entries=10_000,
    slow_matches=30,
)
MAY_BE_ZERO = "carried_hz", "kib", "busy_%", "added_mib", "added_s"
WORKLOADS = {workload.name: workload for workload in workloads(TINY)}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(
        tmp_path_factory.mktemp("bench"), seconds=0.1, sizes=TINY, warm_up=0.05, settling=0
    )


@pytest.mark.parametrize("name", WORKLOADS)
def test_our_side_of_each_workload_runs(bench, name, request):
    if name in ("cluster", "long"):
        program("redis-server")
        request.getfixturevalue("postgres")
    workload = WORKLOADS[name]
    result = runner.run(workload, bench, 1, wanted=lambda trial: not trial.is_peer, tell=print)
    table = report.markdown([result], {})
    for row in workload.rows:
        assert (f"| {row.headline} | **" if row.headline else f"| {row.title} | ") in table
        assert row.figure in MAY_BE_ZERO or result.spread(row.trial, row.figure).median > 0


def test_an_error_that_a_client_sees_fails_the_trial(bench, monkeypatch):
    send_move = XmlPlayer.send_move
    monkeypatch.setattr(XmlPlayer, "send_move", lambda player, x, y: send_move(player, y, x))
    with pytest.raises(BenchmarkError, match="not the one played"):
        trials.turns(contenders.xmlbot, bench, matches=1, moves=11)


def test_a_view_that_shows_what_the_fog_hides_fails_the_trial(bench):
    def without_fog(bench, has_fog):
        return contenders.native_arena(bench, False)

    with pytest.raises(UnexpectedMessage, match="what the fog hides"):
        trials.world(without_fog, bench, has_fog=True)


def test_a_move_behind_a_late_one_is_late_too(bench):
    """Ten moves fall due in the first 0.1 s of a halt of 0.5 s. Only one of them is sent in it."""
    with contenders.native(bench) as target, running_engine() as engine:
        timetable = Timetable(engine, target, moves=11, pause=0.01)
        timetable.seat(1)
        os.kill(target.server.pid, signal.SIGSTOP)
        engine.at(now() + 0.5, lambda: os.kill(target.server.pid, signal.SIGCONT))
        figures = trials.open_loop(timetable, target.server, seconds=0.1, matches=1)
    assert figures["p50_ms"] > 300
    assert round(figures["rate_hz"] * figures["seconds"]) == 10


@pytest.mark.skipif(
    not (PEERS / "node_modules/workerd").exists(), reason="`make bench` installs it"
)
def test_workerd_plays_whole_games(bench):
    figures = trials.turns(contenders.durable_objects, replace(bench, jit_warm_up=0.05), 2, 11)
    assert figures["rate_hz"] * figures["seconds"] > 21
