"""CSV and TSV -> rows, and telling such a table from prose."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from genlab.common import limits
from genlab.common.zips import has_suffix
from genlab.corpus.tables import (
    SEPARATORS,
    Row,
    Table,
    check_table_size,
    find_header,
    holds_words,
    is_heading,
    lost,
    sample_column,
    usual_width,
)

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
SAMPLE_CHARACTERS = 100_000
QUOTED = re.compile(r'"[^"]*"')

FIRST_ROWS = 1_000
TOP_ROWS = 50  # enough to refuse a table that is too wide
LONG_ROW_LINES = 20


def find_table(name: str, text: str, is_asked: bool) -> Table | None:
    """The table in a text that may as well be prose or a list; None if it is one of those."""
    if has_suffix(name, DELIMITED_SUFFIXES):
        lines = _split_lines(name, text)
        separator = _header_separator(lines) or _cell_separator(lines)
        table = _read(name, lines, separator or "\t")
        return table if separator or is_asked or _is_one_column(table, lines) else None

    # Under any other name, a table needs a header and even rows, unless a column was asked for.
    sample = _split_lines(name, text[:SAMPLE_CHARACTERS])
    separator = _header_separator(sample)
    if not (separator and _divides_exactly(sample, separator)):
        separator = _cell_separator(sample) if is_asked else None
    return _read(name, _split_lines(name, text), separator) if separator else None


def divide_into_columns(name: str, text: str) -> Table | None:
    """The table in a text that is said to be one; None if no separator divides its lines evenly."""
    lines = _split_lines(name, text)
    separator = _guess_separator(lines)
    return _read(name, lines, separator) if separator else None


def _header_separator(lines: list[str]) -> str | None:
    """The separator that divides the first line into short names, most of them usual headings."""
    first = next((line for line in lines if line.strip()), "")
    for separator in SEPARATORS:
        for row in _first_rows([first], separator):
            headings = sum(map(is_heading, row.cells))
            if len(row.cells) > 1 and headings >= len(row.filled) / 2 and find_header([row]):
                return separator
    return None


def _divides_exactly(lines: list[str], separator: str) -> bool:
    rows = _first_rows(lines, separator)
    even = len(rows) >= 3 and _evenness(rows) >= 0.95
    return even and not _is_punctuation(lines, separator)


def _cell_separator(lines: list[str]) -> str | None:
    """The separator, unless it is only punctuation. A column of numbers shows that it is not."""
    separator = _guess_separator(lines)
    if separator and _is_punctuation(lines, separator):
        rows = _first_rows(lines, separator)
        columns = (sample_column(rows, column) for column in range(len(rows[-1].cells)))
        return separator if any(map(_holds_numbers, columns)) else None
    return separator


def _is_punctuation(lines: list[str], separator: str) -> bool:
    """Whether the separator is only the punctuation of prose.

    In prose a space follows a comma. Programs write the next cell straight after it.
    """
    filled = [line for line in lines[:1_000] if line.strip()]
    if separator == "\t" or all(line.endswith(f"{separator}\n") for line in filled):
        return False
    unquoted = QUOTED.sub('"', "".join(filled))
    spaced = re.findall(rf"""{re.escape(separator)}[”’']*\s(?!")""", unquoted)
    return len(spaced) >= 0.7 * unquoted.count(separator)


def _holds_numbers(cells: list[str]) -> bool:
    return sum(bool(cell) and not holds_words(cell) for cell in cells) >= 0.8 * len(cells)


def _is_one_column(table: Table, lines: list[str]) -> bool:
    """Whether this is a spreadsheet's one column: it has a heading, or quoted cells."""
    rows = table.rows
    was_unquoted = any(
        lines[row.line - 1].startswith('"') and not row.cell(0).startswith('"') for row in rows
    )
    return bool(rows) and (was_unquoted or find_header(rows) is not None)


def _split_lines(name: str, text: str) -> list[str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\n")
    lines = text.count("\n") + 1
    check_table_size(name, lines=lines, cells=lines + max(map(text.count, SEPARATORS)))
    return [line.rstrip(" ") + "\n" for line in text.split("\n")]


def _read(name: str, lines: list[str], separator: str) -> Table:
    check_table_size(name, columns=usual_width(islice(_split(lines, separator), TOP_ROWS)))
    rows = list(_split(lines, separator))
    if separator == "\t" and not _quotes_wrap_cells(rows, lines):
        rows = list(_split(lines, separator, quoted=False))
    return Table(
        name=name,
        rows=[row for row in rows if row.filled],
        format=f"a table separated by {SEPARATORS[separator]}",
        separator=separator,
        warnings=lost(name, [row.line for row in rows if not row.cells], "with a broken quote"),
    )


def _guess_separator(lines: list[str]) -> str | None:
    """The separator that divides the rows most evenly. csv.Sniffer is misled by prose."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:FIRST_ROWS]
    if sum("\t" in line.strip() for line in sample) > len(sample) / 2:
        return "\t"
    shares = {separator: _evenness(_first_rows(filled, separator)) for separator in SEPARATORS}
    best = max(shares, key=lambda separator: shares[separator])
    return best if shares[best] >= 0.5 else None


def _first_rows(lines: list[str], separator: str) -> list[Row]:
    return list(islice(_split(lines, separator), FIRST_ROWS))


def _evenness(rows: list[Row]) -> float:
    """The share of rows that have the usual number of cells; 0 if that is only one."""
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / len(rows) if width else 0.0


def _split(lines: list[str], separator: str, *, quoted: bool = True) -> Iterator[Row]:
    """Split lines into rows. Blank lines give none, and a broken row has no cells.

    Each row gets a reader of its own, so that a broken quote costs one line and no more.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))  # a cell may be a story
    start = 0
    # A broken quote was followed as far as this line. Another that opens above it would run as
    # far, and following each again would take quadratic time, so those rows get one line each.
    doomed = 0
    while start < len(lines):
        stop = start + 1 if start < doomed else len(lines)
        reader = csv.reader(
            (lines[index] for index in range(start, stop)),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        end = start + reader.line_num
        if cells is None or _swallows_rows(lines, start, end, separator):
            doomed = max(doomed, end - (1 if cells is None else LONG_ROW_LINES))
            end = start + 1
            yield Row(start + 1, [])
        elif cells:
            yield Row(start + 1, cells)
        start = end


def _swallows_rows(lines: list[str], start: int, end: int, separator: str) -> bool:
    """Whether a quote was left open, and a stray one many rows below happens to close it."""
    if end - start <= LONG_ROW_LINES:
        return False
    # In a poem or a story, a space or the line's end follows each comma.
    return all(
        separator in line.rstrip(f"{separator}\n").replace(f"{separator} ", "")
        for line in lines[start + 1 : end - 1]
    )


def _quotes_wrap_cells(rows: list[Row], lines: list[str]) -> bool:
    """Whether a TSV file quotes as spreadsheets do. In Tatoeba's files, quotes are just text."""
    width = max(1, usual_width(rows))
    doubles_quotes = any('""' in line for line in lines)
    for row in rows:
        inside = "".join(row.cells)
        tab, line_break = "\t" in inside, "\n" in inside
        swallows = (tab and line_break) or ((tab or line_break) and len(row.cells) != width)
        if not row.cells or swallows or ('"' in inside and not doubles_quotes):
            return False
    return True
