"""The command behind `make bench`."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks import chart, machine, report, runner, saved
from benchmarks.bench import Bench, Sizes
from benchmarks.servers import BenchmarkError, install_node_peers
from benchmarks.workloads import Trial, workloads
from gameserver.framework.wire.sockets import raise_file_limit

_RESULTS = Path(__file__).parent / "results"
_PUBLISHED = _RESULTS / "published.json"
_DOCS = Path(__file__).parents[1] / "docs"
_WORKLOADS = {workload.name: workload for workload in workloads(Sizes())}
_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--only", type=click.Choice(list(_WORKLOADS)), multiple=True, help="May be repeated.")
@click.option("--trial", "names", multiple=True, help="Run only the trials of this name.")
@click.option("--rounds", type=click.IntRange(1, 100), default=3)
@click.option(
    "--seconds",
    type=click.FloatRange(0.1, 60),
    default=2.5,
    help="The length of a window. For turns it is rounded to whole games, and is one at least.",
)
@click.option("--peers/--no-peers", default=True, help="Measure the other servers too.")
@click.option("--json", "json_file", type=_FILE, default=_RESULTS / "latest.json")
@click.option(
    "--publish",
    is_flag=True,
    help="Put the tables and the chart into the docs. With --only, the other workloads keep the"
    " figures that were last published from this checkout.",
)
def main(
    only: tuple[str, ...],
    names: tuple[str, ...],
    rounds: int,
    seconds: float,
    peers: bool,
    json_file: Path,
    publish: bool,
) -> None:
    """Measure the daemon beside other servers, on loopback, and print a Markdown table.

    Every round starts each server afresh. Any error fails the run; a missed bound does not.
    """
    if sys.platform != "linux":
        raise click.ClickException("the benchmark needs Linux, to read a process's CPU clock")
    chosen = [workload for name, workload in _WORKLOADS.items() if name in only or not only]

    def wanted(trial: Trial) -> bool:
        return (peers or not trial.is_peer) and (not names or trial.name in names)

    trials = [trial for workload in chosen for trial in workload.trials]
    if not any(map(wanted, trials)):
        raise click.UsageError(f"The trials are: {'; '.join({t.name: t for t in trials})}.")
    if publish and (names or not peers):
        raise click.UsageError("--publish needs every trial of a workload.")
    has_peers = publish or any(trial.is_peer and wanted(trial) for trial in trials)
    tell = partial(click.echo, err=True)
    results: list[runner.Result] = []
    raise_file_limit()
    try:
        for file in _RESULTS / "scratch", json_file:
            file.parent.mkdir(parents=True, exist_ok=True)
        if has_peers:
            install_node_peers()
        facts = machine.describe(_RESULTS, with_peers=has_peers) | {"Rounds": str(rounds)}
        kept = saved.load(_PUBLISHED, workloads(Sizes()), facts) if publish and only else []
        with tempfile.TemporaryDirectory(dir=_RESULTS) as folder:
            bench = Bench(Path(folder), seconds)
            for workload in chosen:
                results.append(runner.run(workload, bench, rounds, wanted=wanted, tell=tell))
                saved.save(json_file, results, facts, bench.sizes)
        click.echo(report.markdown(results, facts))
        if publish:
            newest = {result.workload.name: result for result in kept + results}
            _publish(list(newest.values()), facts)
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(str(error)) from None
    tell(f"Every round's figures are in {json_file}")


def _publish(results: list[runner.Result], facts: dict[str, str]) -> None:
    page, table = _DOCS / "performance.md", report.markdown(results, facts)
    page.write_text(report.replace_table(page.read_text("utf-8"), table), "utf-8")
    (_DOCS / "images/performance.svg").write_text(chart.svg(results), "utf-8")
    saved.save(_PUBLISHED, results, facts, Sizes())


if __name__ == "__main__":
    main()
