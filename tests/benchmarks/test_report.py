from pathlib import Path

import pytest
from lxml import etree

from benchmarks import chart, machine, report, saved
from benchmarks.bench import Sizes
from benchmarks.runner import Result
from benchmarks.servers import BenchmarkError
from benchmarks.workloads import workloads

WORKLOADS = {workload.name: workload for workload in workloads(Sizes())}


def printed(*results):
    return report.markdown(results, {}).replace("\N{MULTIPLICATION SIGN}", "x")


def climbs(**more):
    ours = {"carried_hz": 8000, "p99_ms at 1000": 2, "p99_ms at 8000": 40, "p99_ms at 9000": 90}
    theirs = {"carried_hz": 2000, "p99_ms at 2000": 9, "p99_ms at 4000": 900}
    return Result(WORKLOADS["ladder"], {"native": [ours | more], "workerd": [theirs]})


def test_publishing_replaces_only_the_table():
    page = (Path(__file__).parents[2] / "docs/performance.md").read_text("utf-8")
    published = report.replace_table(page, "NEW")
    assert "<!-- results -->\n\nNEW\n\n<!-- end of results -->" in published
    assert published.partition("## Method")[1:] == page.partition("## Method")[1:]


def test_the_table_and_the_chart_give_medians_and_judge_their_ratio():
    costs = {"superlab": [9, 4, 5], "Colyseus broadcast": [10], "objectpackets": [8]}
    rounds = {name: [{"cpu_us": x, "p99_ms": 10 / x} for x in each] for name, each in costs.items()}
    result = Result(WORKLOADS["relay"], rounds)
    table = printed(result)
    assert "superlab: **5.00 µs** (4.00 to 9.00) | Colyseus broadcast: **10.0 µs** |" in table
    assert table.count("5.00 µs") == 1
    assert "| 0.50 x | 1 x: met |" in table
    assert "| 2.00 x | 1.5 x: **missed** |" in table
    bars = etree.fromstring(chart.svg([result])).iter("{*}rect")
    ours, theirs = (float(bar.get("width")) for bar in bars)
    assert ours / theirs == 0.5


def test_eight_headlines_come_first_and_the_two_worlds_share_one():
    results = [
        Result(each, {t.name: [{row.figure: 1 for row in each.rows}] for t in each.trials})
        for each in WORKLOADS.values()
    ]
    _, _, *lines = printed(*results).partition("\n\n")[0].splitlines()
    assert len(lines) == 8
    assert "| 1.00 x; 1.00 x | 2 x: met; 2.2 x: met |" in lines[5]


def test_a_rate_must_be_above_its_bound():
    assert "| 4.00 x | 3 x: met | 6 x: **missed** |" in printed(climbs())


@pytest.mark.parametrize(
    ("figure", "words"),
    [("generator_busy_%", "set the pace"), ("generator_slip_ms", "late"), ("is_at_top", "highest")],
)
def test_a_limit_that_is_not_the_servers_is_told(figure, words):
    assert "Caution" not in printed(climbs())
    (caution,) = (it for it in printed(climbs(**{figure: 95})).splitlines() if "Caution" in it)
    assert words in caution


def test_the_chart_has_a_point_for_each_rate_on_its_side_of_the_bound():
    picture = etree.fromstring(chart.svg([climbs()]))
    (bound,) = picture.iterfind(".//{*}path[@class='bound']")
    height = float(bound.get("d").split()[1].partition("H")[0])
    are_above = [float(point.get("cy")) < height for point in picture.iter("{*}circle")]
    assert are_above == [False, False, True, False, True]


def test_saved_figures_come_back_only_for_the_same_setting(tmp_path):
    file, ladder = tmp_path / "figures.json", [WORKLOADS["ladder"]]
    with pytest.raises(BenchmarkError, match="publish a whole run"):
        saved.load(file, ladder, {})
    saved.save(file, [climbs()], {"Python": "3.14", machine.LOAD: "0"}, Sizes())
    assert saved.load(file, ladder, {"Python": "3.14", machine.LOAD: "1"}) == [climbs()]
    with pytest.raises(BenchmarkError, match=r"Python: 3\.14"):
        saved.load(file, ladder, {"Python": "3.11"})
