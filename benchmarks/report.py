"""The results as Markdown: the headline comparisons, and then the other rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from benchmarks.ladder import P99_BOUND_MS
from benchmarks.runner import Result, Spread
from benchmarks.workloads import Row, Trial

_UNITS = {
    "us": "µs",
    "ms": "ms",
    "s": "s",
    "kib": "KiB",
    "mib": "MiB",
    "kbps": "kB/s",
    "hz": "a second",
    "%": "%",
}
_COLUMNS = ("ours", "against", "ratio", "must reach", "aim for")
_TIMES = "\N{MULTIPLICATION SIGN}"
_BEGIN, _END = "<!-- results -->", "<!-- end of results -->"
_FLAT_OUT = 90
_SLIP_MS = P99_BOUND_MS / 2


def unit(figure: str) -> str:
    """A figure's name ends in its unit."""
    return _UNITS[figure.rpartition("_")[2]]


def is_rate(figure: str) -> bool:
    """More of a rate is better. Every other figure is a cost."""
    return figure.endswith("_hz")


def number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def markdown(results: Sequence[Result], facts: Mapping[str, str]) -> str:
    legend = "A figure is the median of its rounds, with their range if it has several."
    blocks = [
        _table("side by side", _headlines(results)),
        *([caveat] for result in results for caveat in _caveats(result)),
        _table("measure", (cells for result in results for cells in _others(result))),
        [f"{legend} It is given once. A ratio is of the medians."],
        [f"- {name}: {fact}" for name, fact in facts.items()],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def replace_table(page: str, table: str) -> str:
    """The page, with the table in place of what stood between its two marks."""
    before, _, rest = page.partition(_BEGIN)
    return f"{before}{_BEGIN}\n\n{table}\n\n{rest[rest.index(_END) :]}"


def _table(heading: str, rows: Iterable[Sequence[str]]) -> list[str]:
    head = [(heading, *_COLUMNS), ("---",) * (1 + len(_COLUMNS))]
    return [f"| {' | '.join(cells)} |" for cells in head + body] if (body := [*rows]) else []


def _headlines(results: Sequence[Result]) -> Iterator[Sequence[str]]:
    """Rows with the same headline share a line."""
    lines = defaultdict(list)
    for result in results:
        for row in _measured(result):
            if row.headline:
                figures = (_figure(result, each, row.figure) for each in (row.trial, row.against))
                lines[row.headline].append((*figures, *_verdict(result, row)))
    for headline, rows in lines.items():
        yield headline, *("; ".join(filter(None, cells)) for cells in zip(*rows, strict=True))


def _others(result: Result) -> Iterator[Sequence[str]]:
    rows = _measured(result)
    given = {
        (each, row.figure) for row in rows if row.headline for each in (row.trial, row.against)
    }

    def named(trial: Trial | None, figure: str) -> str:
        if trial is None or (trial, figure) in given:
            return trial.name if trial else ""
        given.add((trial, figure))
        return f"{trial.name}: {_figure(result, trial, figure)}"

    if rows := [row for row in rows if not row.headline]:
        yield f"**{result.workload.title}**", *[""] * len(_COLUMNS)
    for row in rows:
        figures = (named(each, row.figure) for each in (row.trial, row.against))
        yield row.title, *figures, *_verdict(result, row)


def _measured(result: Result) -> list[Row]:
    return [row for row in result.workload.rows if result.spread(row.trial, row.figure)]


def _figure(result: Result, trial: Trial | None, figure: str) -> str:
    spread = result.spread(trial, figure)
    return f"**{number(spread.median)} {unit(figure)}**{_range(spread)}" if spread else "no figure"


def _range(spread: Spread) -> str:
    return "" if spread.low == spread.high else f" ({number(spread.low)} to {number(spread.high)})"


def _verdict(result: Result, row: Row) -> tuple[str, ...]:
    """The ratio, and whether each bound is met."""
    ours, theirs = (result.spread(trial, row.figure) for trial in (row.trial, row.against))
    assert ours is not None
    if row.against is None:
        return "", *_bounds(row, ours.median, unit(row.figure))
    if theirs is None or theirs.median <= 0:
        return "", "", ""
    ratio = ours.median / theirs.median
    return f"{ratio:.2f} {_TIMES}", *_bounds(row, ratio, _TIMES)


def _bounds(row: Row, value: float, suffix: str) -> Iterator[str]:
    for bound in row.must, row.aim:
        if bound is None:
            yield ""
        else:
            is_met = value >= bound if is_rate(row.figure) else value <= bound
            yield f"{bound:g} {suffix}: {'met' if is_met else '**missed**'}"


def _caveats(result: Result) -> Iterator[str]:
    for trial in result.workload.trials:
        where = f"**Caution**, {result.workload.name}, {trial.name}"
        busy, slip, at_top = (
            spread.median if (spread := result.spread(trial, figure)) else 0
            for figure in ("generator_busy_%", "generator_slip_ms", "is_at_top")
        )
        if at_top:
            yield f"{where}: it carried the highest rate that was offered."
        elif busy > _FLAT_OUT:
            yield f"{where}: the load generator took {busy:.0f}% of a core, so it set the pace."
        elif slip > _SLIP_MS:
            yield f"{where}: the load generator itself sent 1% of the moves {slip:.0f} ms late."
