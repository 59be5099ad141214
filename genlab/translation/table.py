"""Splitting the text of a TSV or CSV file into rows of tidy cells."""

import csv
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from genlab.corpus.tidy import tidy_characters
from genlab.errors import GenlabError

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas"}  # rarest in prose first
LINES = 1_000_000
CELLS = 5_000_000
ROW_LINES = 20  # a quoted cell may hold line breaks, but one that runs on was never closed
SAMPLE_LINES = 1_000


class Row(NamedTuple):
    line: int  # the first, counted from 1
    last_line: int
    cells: list[str] | None  # None if its quotes are broken


def read_table(name: str, text: str) -> tuple[list[Row], str]:
    """The rows, and the separator that divides their cells."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\n")
    if text.count("\n") >= LINES:
        raise GenlabError(f"{name} has more than the limit of {LINES:,} lines. Use a part of it.")
    if max(map(text.count, SEPARATORS)) >= CELLS:
        raise GenlabError(f"{name} has more than the limit of {CELLS:,} cells. Use a part of it.")
    lines = [line.rstrip(" ") + "\n" for line in text.split("\n")]
    separator = _separator(name, lines)
    rows = _split(lines, separator)
    if separator == "\t" and not _quotes_wrap_cells(rows, text):
        rows = _split(lines, separator, quoted=False)
    tidied = [Row(line, last, cells and list(map(_tidy, cells))) for line, last, cells in rows]
    return tidied, separator


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells among rows that have several; 0 if none has."""
    widths = Counter(len(row.cells) for row in rows if row.cells and len(row.cells) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=0)


def _separator(name: str, lines: list[str]) -> str:
    """The one that divides rows most evenly. csv.Sniffer is misled by the punctuation of prose."""
    sample = [line for line in lines if line.strip()][:SAMPLE_LINES]
    if not sample:
        raise GenlabError(f"{name} is empty. Put a sentence and its translation on each line.")
    if sum("\t" in line.strip() for line in sample) > len(sample) / 2:
        return "\t"

    def evenness(separator: str) -> float:
        rows = _split(sample, separator)
        width = usual_width(rows)
        return sum(len(row.cells) == width for row in rows if row.cells) / len(rows)

    best = max(SEPARATORS, key=evenness)
    if evenness(best) < 0.5:
        raise GenlabError(
            f"{name} does not divide evenly into columns. Put a sentence, a tab and its "
            "translation on each line, or save two columns from a spreadsheet as CSV."
        )
    return best


def _split(lines: list[str], separator: str, *, quoted: bool = True) -> list[Row]:
    """Each row gets a reader of its own, so that a broken quote costs one line and no more."""
    rows, start = [], 0
    while start < len(lines):
        reader = csv.reader(
            lines[start : start + ROW_LINES],
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            cells = next(reader)
            rows.append(Row(start + 1, start + reader.line_num, cells))
        except csv.Error:
            rows.append(Row(start + 1, start + 1, None))
        start = rows[-1].last_line
    return rows


def _quotes_wrap_cells(rows: list[Row], text: str) -> bool:
    """Whether a TSV file quotes as spreadsheets do. In Tatoeba's files, quotes are just text."""
    width, doubles_quotes = usual_width(rows), '""' in text
    for row in rows:
        if row.cells is None:
            return False
        inside = "".join(row.cells)
        tab, line_break = "\t" in inside, "\n" in inside
        swallows = (tab and line_break) or ((tab or line_break) and len(row.cells) != width)
        if swallows or ('"' in inside and not doubles_quotes):
            return False
    return True


def _tidy(cell: str) -> str:
    return " ".join(tidy_characters(cell).split())
