"""The command behind `make bench`."""

import json
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from benchmarks import chart, machine, report, runner
from benchmarks.bench import Bench, Sizes
from benchmarks.servers import BenchmarkError, install_node_peers
from benchmarks.workloads import workloads
from gameserver.framework.wire.sockets import raise_file_limit

_RESULTS = Path(__file__).parent / "results"
_WORKLOADS = {workload.name: workload for workload in workloads(Sizes())}
_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--only", type=click.Choice(list(_WORKLOADS)), multiple=True, help="May be repeated.")
@click.option("--rounds", type=click.IntRange(1, 100), default=5)
@click.option(
    "--seconds",
    type=click.FloatRange(0.1, 60),
    default=2.5,
    help="The length of a window. For turns it is rounded to whole games, and is one at least.",
)
@click.option("--peers/--no-peers", default=True, help="Measure the other servers too.")
@click.option("--json", "json_file", type=_FILE, default=_RESULTS / "latest.json")
@click.option("--chart", "chart_file", type=_FILE, help="Draw the comparisons with peers, as SVG.")
def main(
    only: tuple[str, ...],
    rounds: int,
    seconds: float,
    peers: bool,
    json_file: Path,
    chart_file: Path | None,
) -> None:
    """Measure the daemon beside other servers, on loopback, and print a Markdown table.

    Every round starts each server afresh. Any error fails the run; a missed bound does not.
    """
    if sys.platform != "linux":
        raise click.ClickException("the benchmark needs Linux, to read a process's CPU clock")
    chosen = [workload for name, workload in _WORKLOADS.items() if name in only or not only]
    peers = peers and any(trial.is_peer for workload in chosen for trial in workload.trials)
    tell = partial(click.echo, err=True)
    results: list[runner.Result] = []
    raise_file_limit()
    try:
        for file in filter(None, (_RESULTS / "scratch", json_file, chart_file)):
            file.parent.mkdir(parents=True, exist_ok=True)
        if peers:
            install_node_peers()
        facts = machine.describe(_RESULTS, with_node=peers) | {"Rounds": str(rounds)}
        with tempfile.TemporaryDirectory(dir=_RESULTS) as folder:
            bench = Bench(Path(folder), seconds)
            for workload in chosen:
                results.append(runner.run(workload, bench, rounds, peers=peers, tell=tell))
                raw = {result.workload.name: result.rounds for result in results}
                document = {"machine": facts, "sizes": asdict(bench.sizes), "workloads": raw}
                json_file.write_text(json.dumps(document, indent=2) + "\n")
        click.echo(report.markdown(results, facts))
        if chart_file:
            chart_file.write_text(chart.svg(results), encoding="utf-8")
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(str(error)) from None
    tell(f"Every round's figures are in {json_file}")


if __name__ == "__main__":
    main()
