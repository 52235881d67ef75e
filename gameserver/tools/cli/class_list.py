"""Reads the names in a class list, as a spreadsheet saves it."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import webencodings

from gameserver.framework.names import name_key
from gameserver.framework.settings import ConfigError

_DELIMITERS = ",;\t"
_NOT_TEXT = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how .xlsx, .ods and .xls begin


class Entry(NamedTuple):
    name: str
    password: str | None = None
    line: int | None = None


def tidy(name: str) -> str:
    """Without what a text file leaves around a name: line ends, and a byte-order mark."""
    return " ".join(name.replace("\ufeff", "").split())


def read_class_list(path: Path, columns: Sequence[str], encoding: str) -> list[Entry]:
    """The name is the cells of these `columns`, joined. Rows above their headings are skipped."""
    text, wanted = _read(path, encoding), [name_key(each) for each in columns]
    headed = [found for each in _DELIMITERS if (found := _find_headings(text, each, wanted))]
    if not headed:
        raise ConfigError(
            f"{path} has no row with the heading {' and '.join(map(repr, columns))}."
            " Add one above the names, or give their heading with --column."
        )
    headings, line, delimiter = max(headed, key=lambda each: len(each[0]))
    try:
        rows = [each for each in _rows(text, delimiter, strict=True) if each[0] > line]
        entries = list(_entries(headings, rows, wanted))
    except csv.Error as error:
        raise ConfigError(f"{path}: {error}") from None
    if not entries:
        raise ConfigError(f"{path} has no names below its headings.")
    return entries


def _read(path: Path, encoding: str) -> str:
    if (data := path.read_bytes()).startswith(_NOT_TEXT):
        raise ConfigError(f"{path} is a workbook. Save it as CSV.")
    try:
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except LookupError:
        raise ConfigError(f"There is no encoding called {encoding}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(
            f"{path}: line {line} is not {encoding}. Save the file as CSV UTF-8,"
            " or give its encoding, as in --encoding windows-1252."
        ) from None
    return text


def _rows(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it begins. Empty ones are left out."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(map(tidy, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise csv.Error(f"line {line} has a fault in its quotes ({error}).") from None


def _find_headings(
    text: str, delimiter: str, wanted: Sequence[str]
) -> tuple[list[str], int, str] | None:
    for line, cells in _rows(text, delimiter, strict=False):
        if set(wanted) <= set(headings := [name_key(each) for each in cells]):
            return headings, line, delimiter
    return None


def _entries(
    headings: list[str], rows: Sequence[tuple[int, list[str]]], wanted: Sequence[str]
) -> Iterator[Entry]:
    for heading in *wanted, "password":
        if headings.count(heading) > 1:
            raise csv.Error(f"two columns have the heading {heading!r}.")
    for line, cells in rows:
        if any(map(tidy, cells[len(headings) :])):
            why = "Put a name that has a comma in quotes."
            raise csv.Error(f"line {line} has more cells than there are headings. {why}")
        if [name_key(each) for each in cells] == headings:
            continue  # as where two lists were joined
        row = dict(zip(headings, cells, strict=False))
        name = tidy(" ".join(row.get(each, "") for each in wanted))
        if not any(map(str.isalnum, name)):  # such as a line of dashes
            raise csv.Error(f"line {line} has no name with a letter or a digit.")
        yield Entry(name, row.get("password", "").strip() or None, line)
