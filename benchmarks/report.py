"""The results as Markdown."""

from collections.abc import Iterator, Mapping, Sequence

from benchmarks.runner import Result, Spread
from benchmarks.workloads import Row

_UNITS = {
    "us": "µs",
    "ms": "ms",
    "s": "s",
    "kib": "KiB",
    "mib": "MiB",
    "kbps": "kB/s",
    "hz": "Hz",
    "%": "%",
}
_COLUMNS = ("measure", "ours", "against", "ratio", "must reach", "aim for")
_TIMES = "\N{MULTIPLICATION SIGN}"
_BEGIN, _END = "<!-- results -->", "<!-- end of results -->"
_FLAT_OUT = 95


def unit(figure: str) -> str:
    """A figure's name ends in its unit."""
    return _UNITS[figure.rpartition("_")[2]]


def number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def markdown(results: Sequence[Result], facts: Mapping[str, str]) -> str:
    table = [_COLUMNS, ("---",) * len(_COLUMNS)]
    for result in results:
        table.append((f"**{result.workload.title}**", *[""] * (len(_COLUMNS) - 1)))
        table += [
            _cells(result, row) for row in result.workload.rows if row.trial.name in result.rounds
        ]
    blocks = [
        [f"| {' | '.join(cells)} |" for cells in table],
        ["Each figure is the median of the rounds, with their range. A ratio is of the medians."],
        [f"- {name}: {fact}" for name, fact in facts.items()],
        *([caveat] for result in results for caveat in _caveats(result)),
    ]
    return "\n\n".join("\n".join(block) for block in blocks)


def replace_table(page: str, table: str) -> str:
    """The page, with the table in place of what stood between its two marks."""
    before, _, rest = page.partition(_BEGIN)
    return f"{before}{_BEGIN}\n\n{table}\n\n{rest[rest.index(_END) :]}"


def _cells(result: Result, row: Row) -> tuple[str, ...]:
    ours, theirs = (result.spread(trial, row.figure) for trial in (row.trial, row.against))
    assert ours is not None
    own = _figure(row.trial.name, ours, row.figure)
    if row.against is None:
        bounds = (_bound(ours.median, each, unit(row.figure)) for each in (row.must, row.aim))
        return row.title, own, "", "", *bounds
    if theirs is None or theirs.median <= 0:
        return row.title, own, f"{row.against.name}: no figure", "", "", ""
    ratio = ours.median / theirs.median
    bounds = (_bound(ratio, each, _TIMES) for each in (row.must, row.aim))
    other = _figure(row.against.name, theirs, row.figure)
    return row.title, own, other, f"{ratio:.2f} {_TIMES}", *bounds


def _figure(name: str, spread: Spread, figure: str) -> str:
    median = f"{number(spread.median)} {unit(figure)}"
    return f"{name}: **{median}** ({number(spread.low)} to {number(spread.high)})"


def _bound(value: float, bound: float | None, suffix: str) -> str:
    if bound is None:
        return ""
    return f"{bound:g} {suffix}: {'met' if value <= bound else '**missed**'}"


def _caveats(result: Result) -> Iterator[str]:
    for trial in result.workload.trials:
        where = f"**Caution**, {result.workload.name}, {trial.name}"
        generator = result.spread(trial, "generator_busy_%")
        if generator and generator.median > _FLAT_OUT:
            yield f"{where}: the load generator was flat out, so it set the pace."
