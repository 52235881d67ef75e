"""CSV for a spreadsheet to open, in which other people's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# What a spreadsheet would take for a formula, or for a number or a date.
_NOT_TEXT = re.compile(r"\s*[=+\-@']|[\d\W]*(\de[\d\W]+)?$|(true|false)$", re.IGNORECASE)


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([map(_cell, row) for row in rows])
    text = buffer.getvalue()
    # Without a byte-order mark, Excel garbles all but ASCII.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value and _NOT_TEXT.match(value) else value
