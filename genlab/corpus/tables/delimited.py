"""The text of a CSV or TSV file -> rows."""

import csv
from collections.abc import Iterator
from itertools import islice

from genlab import limits
from genlab.corpus.tables.rows import (
    SEPARATORS,
    Row,
    Table,
    check_columns,
    check_table_size,
    tidy_cell,
    usual_width,
)

SAMPLE_ROWS = 1_000
TOP_ROWS = 50  # enough to refuse a table that is too wide
LONG_ROW_LINES = 20


def split_lines(name: str, text: str) -> list[str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\n")
    lines = text.count("\n") + 1
    check_table_size(name, lines=lines, cells=lines + max(map(text.count, SEPARATORS)))
    return [line.rstrip(" ") + "\n" for line in text.split("\n")]


def read_delimited(name: str, lines: list[str], separator: str) -> Table:
    check_columns(name, usual_width(islice(_split(lines, separator), TOP_ROWS)))
    rows = list(_split(lines, separator))
    if separator == "\t" and not _quotes_wrap_cells(rows, lines):
        rows = list(_split(lines, separator, quoted=False))
    tidied = [row._replace(cells=[tidy_cell(cell) for cell in row.cells]) for row in rows]
    return Table(rows=tidied, format="a table", separator=separator)


def guess_separator(lines: list[str]) -> str | None:
    """The one that divides rows most evenly. csv.Sniffer is misled by the punctuation of prose."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:SAMPLE_ROWS]
    if sum("\t" in line.strip() for line in sample) > len(sample) / 2:
        return "\t"
    shares = {separator: evenness(first_rows(filled, separator)) for separator in SEPARATORS}
    best = max(shares, key=lambda separator: shares[separator])
    return best if shares[best] >= 0.5 else None


def first_rows(lines: list[str], separator: str) -> list[Row]:
    """A sample of the rows that are not blank, untidied."""
    rows = (row for row in _split(lines, separator) if row.cells or row.broken)
    return list(islice(rows, SAMPLE_ROWS))


def evenness(rows: list[Row]) -> float:
    """The share of rows that have the usual number of cells; 0 if that is only one."""
    width = usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / len(rows) if width else 0.0


def _split(lines: list[str], separator: str, *, quoted: bool = True) -> Iterator[Row]:
    """Each row gets a reader of its own, so that a broken quote costs one line and no more."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES))  # a cell may be a story
    start = 0
    # A quote that is left open before this line is known to end as badly as the last one did.
    # To follow each such quote again would take quadratic time.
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
            yield Row(start + 1, end, [], broken=True)
        else:
            yield Row(start + 1, end, cells)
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
        if row.broken:
            return False
        inside = "".join(row.cells)
        tab, line_break = "\t" in inside, "\n" in inside
        swallows = (tab and line_break) or ((tab or line_break) and len(row.cells) != width)
        if swallows or ('"' in inside and not doubles_quotes):
            return False
    return True
