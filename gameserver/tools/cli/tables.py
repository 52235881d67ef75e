"""Tables for the terminal, in which other people's text stays text."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gameserver.framework.text import printable

_UNWRAPPED = 100_000


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that begins with ">" is of a column of numbers. A row is always one line."""
    columns = (Column(h.lstrip(">"), justify="right" if h[0] == ">" else "left") for h in headings)
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=_UNWRAPPED).print(table)
