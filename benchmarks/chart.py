"""The comparisons with peers as an SVG bar chart, in colours that suit light and dark pages."""

from collections.abc import Iterator, Sequence
from html import escape

from benchmarks.report import number, unit
from benchmarks.runner import Result

_WIDTH, _BARS_LEFT, _LONGEST_BAR = 780, 230, 450
_ROW, _BAR, _HEADING, _GAP = 26, 16, 28, 18

# A page's theme need not be the system's, so no colour depends on a media query: each is a middle
# tone, with a contrast of over 4 to 1 against both white and GitHub's dark background.
_STYLE = """
text { font: 14px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #737c87 }
.heading { font-size: 15px; font-weight: 600 }
.note { font-size: 12px }
rect { fill: #737c87; fill-opacity: 0.55 }
path { stroke: #737c87; stroke-width: 1.5 }
.ours text { fill: #2678e8; font-weight: 600 }
.ours rect { fill: #2678e8; fill-opacity: 1 }
"""


def svg(results: Sequence[Result]) -> str:
    shapes, top = [], 0
    for result in results:
        if panel := list(_panel(result, top)):
            shapes += panel
            top += _HEADING + _ROW * (len(panel) - 1) + _GAP
    note = "Shorter is better. A bar is the median of the rounds, and a line their range."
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
    ]
    if not rows:
        return
    figure = rows[0].figure
    trials = dict.fromkeys(trial for row in rows for trial in (row.trial, row.against) if trial)
    spreads = {trial: spread for trial in trials if (spread := result.spread(trial, figure))}
    scale = _LONGEST_BAR / max(spread.high for spread in spreads.values())
    heading = f'{escape(result.workload.title)}<tspan dx="12" font-weight="400">{rows[0].title}'
    yield f'<text class="heading" y="{top + 16}">{heading}</tspan></text>'
    for place, (trial, spread) in enumerate(sorted(spreads.items(), key=lambda it: it[1].median)):
        name = trial.name if trial.is_peer else f"gameserver ({trial.name})"
        low, median, high = (scale * max(0, x) for x in (spread.low, spread.median, spread.high))
        yield (
            f'<g class="{"peer" if trial.is_peer else "ours"}"'
            f' transform="translate({_BARS_LEFT} {top + _HEADING + place * _ROW})">'
            f'<text x="-10" y="13" text-anchor="end">{escape(name)}</text>'
            f'<rect width="{median:.1f}" height="{_BAR}" rx="2"/>'
            f'<path d="M{low:.1f} {_BAR / 2:g}H{high:.1f}"/>'
            f'<text x="{high + 8:.1f}" y="13">{number(spread.median)} {unit(figure)}</text></g>'
        )
