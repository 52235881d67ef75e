from pathlib import Path

import pytest
from lxml import etree

from benchmarks import chart, contenders, report, runner, trials
from benchmarks.bench import Bench, Sizes
from benchmarks.servers import BenchmarkError
from benchmarks.workloads import workloads
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.turns import XmlPlayer
from tests.support.needs import program

pytestmark = pytest.mark.long

TINY = Sizes(
    matches=2,
    moves=11,
    paced_rate=100,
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
MAY_BE_ZERO = "kib", "busy_%", "added_mib", "added_s"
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
        assert f"| {row.title} | {row.trial.name}: **" in table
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


def test_publishing_replaces_only_the_table():
    page = (Path(__file__).parents[2] / "docs/performance.md").read_text("utf-8")
    published = report.replace_table(page, "NEW")
    assert "<!-- results -->\n\nNEW\n\n<!-- end of results -->" in published
    assert published.partition("## Method")[1:] == page.partition("## Method")[1:]


def test_the_table_and_the_chart_give_medians_and_judge_their_ratio():
    costs = {"superlab": [9, 4, 5], "Colyseus broadcast": [10], "objectpackets": [8]}
    rounds = {
        name: [{"cpu_us": x, "p50_ms": 10 / x, "p99_ms": 1} for x in each]
        for name, each in costs.items()
    }
    results = [runner.Result(WORKLOADS["relay"], rounds)]
    table = report.markdown(results, {}).replace("\N{MULTIPLICATION SIGN}", "x")
    assert "superlab: **5.00 µs** (4.00 to 9.00)" in table
    assert "| 0.50 x | 1 x: met |" in table
    assert "| 2.00 x | 1.5 x: **missed** |" in table
    bars = etree.fromstring(chart.svg(results)).iter("{*}rect")
    ours, theirs = (float(bar.get("width")) for bar in bars)
    assert ours / theirs == 0.5
