"""A table, whichever format it came in."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from genlab.corpus.tidy import tidy_characters, tidy_lines
from genlab.errors import GenlabError
from genlab.wording import count

LINES = 1_000_000
CELLS = 5_000_000
COLUMNS = 1_000
SAMPLE_ROWS = 500
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}

NOT_WORDS = re.compile(
    r"""^[\W\d_]*$              # a number or a date
    | ^(?=.*[0-9])[-A-Za-z0-9_#:./]+$  # an id
    | ^https?:// | \bCC[- ]?(BY|0) | \bAttribution:""",
    re.VERBOSE,
)


class Row(NamedTuple):
    line: int  # the first, counted from 1
    last_line: int
    cells: list[str]  # tidy, with their line breaks; none if the row is broken
    broken: bool = False

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True, kw_only=True)
class Table:
    rows: list[Row]
    format: str  # ends the sentence "Read posts.csv as ..."
    separator: str | None = None  # between the cells of a CSV or TSV file
    keys: list[str] | None = None  # JSON names its columns, so none of its rows is a header
    broken_rows: str = "with a broken quote"  # ends the sentence "Skipped 2 rows ..."
    notes: list[str] = field(default_factory=list)  # whole sentences for the report


def check_table_size(name: str, *, lines: int, cells: int) -> None:
    if lines > LINES:
        raise GenlabError(f"{name} has more than the limit of {LINES:,} lines. Use a part of it.")
    if cells > CELLS:
        raise GenlabError(f"{name} has more than the limit of {CELLS:,} cells. Use a part of it.")


def check_columns(name: str, columns: int) -> None:
    if columns > COLUMNS:
        raise GenlabError(f"{name} has over {COLUMNS:,} columns. Keep those that hold the text.")


def tidy_cell(cell: str) -> str:
    if cell.isascii() and cell.isprintable():  # most cells, and several times faster
        return " ".join(cell.split())
    return tidy_lines(tidy_characters(cell))


def holds_words(cell: str) -> bool:
    """False for an empty cell, a number, a date, an id, an address or a licence."""
    return not NOT_WORDS.search(cell[:200])


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells among rows that have several; 0 if none has."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=0)


def sample_column(rows: Sequence[Row], column: int) -> list[str]:
    """Some of a column's cells, evenly spaced."""
    return [row.cell(column) for row in rows[:: len(rows) // SAMPLE_ROWS + 1]]


def describe_rows(lines: Sequence[int], description: str) -> str:
    """Such as "2 rows above the header (lines 1, 2)"."""
    noun = "line" if len(lines) == 1 else "lines"
    first = ", ".join(map(str, lines[:5])) + (" and more" if len(lines) > 5 else "")
    return f"{count(len(lines), 'row')} {description} ({noun} {first})"
