"""The comparisons with peers as an SVG chart, in colours that suit light and dark pages."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from benchmarks import ladder
from benchmarks.report import is_rate, number, unit
from benchmarks.runner import Result
from benchmarks.workloads import Trial

_WIDTH, _BARS_LEFT, _LONGEST_BAR = 780, 230, 450
_ROW, _BAR, _HEADING, _GAP = 26, 16, 28, 18
_PLOT_LEFT, _PLOT_WIDTH, _PLOT_HEIGHT, _LADDER = 80, 670, 220, 320

# A page's theme need not be the system's, so no colour depends on a media query: each is a middle
# tone, with a contrast of over 4 to 1 against both white and GitHub's dark background.
_STYLE = """
text { font: 14px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #737c87 }
.heading { font-size: 15px; font-weight: 600 }
.note { font-size: 12px }
rect { fill: #737c87; fill-opacity: 0.55 }
path { stroke: #737c87; stroke-width: 1.5 }
.ours text { fill: #2678e8; font-weight: 600 }
.grid { stroke-width: 1; stroke-opacity: 0.25 }
.bound { stroke-dasharray: 5 4 }
polyline { fill: none; stroke: #737c87; stroke-width: 2 }
circle { fill: #737c87 }
.ours polyline { stroke: #2678e8 }
.ours circle { fill: #2678e8 }
.ours rect { fill: #2678e8; fill-opacity: 1 }
"""


def svg(results: Sequence[Result]) -> str:
    shapes: list[str] = []
    top = 0
    for result in results:
        if result.workload.name == "ladder":
            shapes += _ladder(result, top)
            top += _LADDER
        elif panel := list(_panel(result, top)):
            shapes += panel
            top += _HEADING + _ROW * (len(panel) - 1) + _GAP
    note = "A shorter bar is better. It is the median of the rounds, and a line their range."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{top + 18}"'
            f' viewBox="0 0 {_WIDTH} {top + 18}" role="img">',
            "<title>What gameserver costs, beside other servers</title>",
            f"<style>{_STYLE}</style>",
            *shapes,
            f'<text class="note" y="{top + 12}">{note}</text>',
            "</svg>\n",
        ]
    )


def _panel(result: Result, top: int) -> Iterator[str]:
    """A heading and then a bar for each server, if the workload has peers and they were run."""
    rows = [
        row
        for row in result.workload.rows
        if row.against and row.against.is_peer and row.against.name in result.rounds
        if not is_rate(row.figure)
    ]
    if not rows:
        return
    figure = rows[0].figure
    trials = dict.fromkeys(trial for row in rows for trial in (row.trial, row.against) if trial)
    spreads = {trial: spread for trial in trials if (spread := result.spread(trial, figure))}
    scale = _LONGEST_BAR / max(spread.high for spread in spreads.values())
    yield _heading(result, rows[0].title, top)
    for place, (trial, spread) in enumerate(sorted(spreads.items(), key=lambda it: it[1].median)):
        low, median, high = (scale * max(0, x) for x in (spread.low, spread.median, spread.high))
        yield (
            f'<g class="{_side(trial)}"'
            f' transform="translate({_BARS_LEFT} {top + _HEADING + place * _ROW})">'
            f'<text x="-10" y="13" text-anchor="end">{_name(trial)}</text>'
            f'<rect width="{median:.1f}" height="{_BAR}" rx="2"/>'
            f'<path d="M{low:.1f} {_BAR / 2:g}H{high:.1f}"/>'
            f'<text x="{high + 8:.1f}" y="13">{number(spread.median)} {unit(figure)}</text></g>'
        )


def _ladder(result: Result, top: int) -> Iterator[str]:
    """Each server's median round, with the p99 on a logarithmic scale."""
    rounds = {
        trial: sorted(each, key=lambda figures: figures["carried_hz"])[(len(each) - 1) // 2]
        for trial in result.workload.trials
        if (each := result.rounds.get(trial.name))
    }
    tried = [point for figures in rounds.values() for point in ladder.points(figures)]
    rates, delays = [rate for rate, _ in tried], [delay for _, delay in tried]
    lowest = min(0, math.floor(math.log10(min(delays))))
    highest = max(2, math.ceil(math.log10(max(delays))))
    step = 2 ** math.ceil(math.log2(max(rates) / 8000)) * 1000

    def x(rate: float) -> float:
        return round(_PLOT_WIDTH * rate / max(rates), 1)

    def y(delay: float) -> float:
        return round(_PLOT_HEIGHT * (highest - math.log10(delay)) / (highest - lowest), 1)

    def level(delay: float, kind: str) -> str:
        return (
            f'<path class="{kind}" d="M0 {y(delay)}H{_PLOT_WIDTH}"/>'
            f'<text class="note" x="-8" y="{y(delay) + 4}" text-anchor="end">{delay:,g} ms</text>'
        )

    yield _heading(result, "p99 delay, by moves a second", top)
    yield f'<g transform="translate({_PLOT_LEFT} {top + _HEADING + _ROW})">'
    yield from (level(10**power, "grid") for power in range(lowest, highest + 1))
    yield level(ladder.P99_BOUND_MS, "bound")
    for rate in (step * n for n in range(int(max(rates) / step) + 1)):
        place = f'x="{x(rate)}" y="{_PLOT_HEIGHT + 18}" text-anchor="middle"'
        yield f'<text class="note" {place}>{rate:,g}</text>'
    for column, (trial, figures) in enumerate(rounds.items()):
        points = [(x(rate), y(delay)) for rate, delay in ladder.points(figures)]
        line = " ".join(f"{across},{down}" for across, down in points)
        carried = f"{_name(trial)} carries {figures['carried_hz']:,.0f}"
        yield f'<g class="{_side(trial)}"><polyline points="{line}"/>'
        yield from (f'<circle cx="{across}" cy="{down}" r="3"/>' for across, down in points)
        yield f'<text x="{column * _PLOT_WIDTH // 2}" y="-10">● {carried}</text></g>'
    yield "</g>"


def _heading(result: Result, measure: str, top: int) -> str:
    words = f'{escape(result.workload.title)}<tspan dx="12" font-weight="400">{measure}</tspan>'
    return f'<text class="heading" y="{top + 16}">{words}</text>'


def _name(trial: Trial) -> str:
    return escape(trial.name if trial.is_peer else f"gameserver ({trial.name})")


def _side(trial: Trial) -> str:
    return "peer" if trial.is_peer else "ours"
