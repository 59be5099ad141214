"""A table in any format: its rows, its header, and the column that holds its text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from genlab.common.errors import GenlabError
from genlab.common.wording import count, distinct_names
from genlab.corpus.clean import indents_note, one_line, tidy_characters, tidy_lines
from genlab.corpus.extract import Extract, Reading, with_rows
from genlab.corpus.records import TIME_OF_DAY, holds_dates, oldest_first, read_times, repair

MOST_LINES = 1_000_000
MOST_CELLS = 5_000_000
MOST_COLUMNS = 1_000
SAMPLE_ROWS = 500
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}

NOT_WORDS = re.compile(
    r"""^[\W\d_]*$              # a number or a date
    | ^(?=.*[0-9])[-A-Za-z0-9_#:./]+$  # an id
    | ^https?:// | \bCC[- ]?(BY|0) | \bAttribution:""",
    re.VERBOSE,
)

TITLE_ROWS = 10  # a header is looked for this far down
TEXT_HEADINGS = re.compile(
    r"(?:text|texte|texto|content|body|message|post|tweet|comment|review|lyric|poem|story|quote"
    r"|sentence|line|dialogue|joke|article)s?"
)
OTHER_HEADINGS = re.compile(
    r"(?:id|index|date|time|timestamp|year|created|at|name|first|last|full|given|surname|title"
    r"|author|user|username|speaker|artist|label|category|url|link|word|item|value|count|number"
    r"|description|summary|source|target|english|nom|nombre|datum|titel|titre)s?"
)

NAMES_SHOWN = 20


class Row(NamedTuple):
    line: int  # the first, counted from 1
    cells: list[str]  # as the file has them

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cells)))


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str  # the file's
    rows: list[Row]  # none is blank
    format: str  # ends the sentence "Read posts.csv as ..."
    separator: str | None = None  # between the cells of a CSV or TSV file
    names: list[str] = field(default_factory=list)  # of the columns, once they are known
    notes: list[str] = field(default_factory=list)  # whole sentences for the report
    warnings: list[str] = field(default_factory=list)


def check_table_size(name: str, *, lines: int = 0, cells: int = 0, columns: int = 0) -> None:
    for size, most, unit in (
        (lines, MOST_LINES, "lines"),
        (cells, MOST_CELLS, "cells"),
        (columns, MOST_COLUMNS, "columns"),
    ):
        if size > most:
            raise GenlabError(f"{name} is over the limit of {most:,} {unit}. Use a part of it.")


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


def skipped(lines: Sequence[int], reason: str) -> list[str]:
    """([1, 2], "above the header") -> ["Skipped 2 rows above the header (lines 1, 2)."]"""
    noun = "line" if len(lines) == 1 else "lines"
    first = ", ".join(map(str, lines[:5])) + (" and more" if len(lines) > 5 else "")
    return [f"Skipped {count(len(lines), 'row')} {reason} ({noun} {first})."] if lines else []


def lost(name: str, lines: Sequence[int], reason: str) -> list[str]:
    """The same as a warning, for rows whose words were not read."""
    return [f"{name}: {sentence}" for sentence in skipped(lines, reason)]


def find_header(
    rows: Sequence[Row],
    wanted: str | None = None,
    count_known: Callable[[Row], int] = lambda row: sum(map(is_heading, row.filled)),
    *,
    short_cells: bool = False,
) -> Row | None:
    """The row that names the columns, if there is one.

    A row that has the name `wanted` is the header. `count_known` counts a row's usual names. With
    `short_cells`, a few words above longer sentences may be data, as in "Hello,Bonjour".
    """
    top = rows[:TITLE_ROWS]
    for position, row in enumerate(top):
        below_titles = short_cells or all(len(up.filled) < len(row.filled) for up in top[:position])
        if below_titles and all(map(_is_label, row.filled)) and count_known(row) >= 2:
            return row
    first = next((row for row in top if len(row.filled) > 1), rows[0])  # a title has one cell
    if wanted and wanted.casefold() in (one_line(cell).casefold() for cell in first.filled):
        return first
    if len(first.filled) > 1 and all(map(_is_label, first.filled)):
        body = [row for row in rows if row.line > first.line]
        labelled = (column for column, cell in enumerate(first.cells) if cell.strip())
        columns = [list(filter(None, sample_column(body, column))) for column in labelled]
        # One row of data says too little about columns whose cells may all be short.
        columns = [cells for cells in columns if len(cells) >= (2 if short_cells else 1)]
        above_numbers = any(not any(map(holds_words, cells)) for cells in columns)
        above_sentences = any(
            len(cells) > 1 and not any(map(_is_label, cells)) for cells in columns
        )
        if count_known(first) or above_numbers or (above_sentences and not short_cells):
            return first
    # The first row of a list is its first item, unless it is a usual name for a column.
    return rows[0] if count_known(rows[0]) == len(rows[0].filled) else None


def is_heading(cell: str) -> bool:
    """Whether a cell is a usual name for a column, such as "id", "Full text" or "createdAt"."""
    words = _words(cell)
    return bool(words) and all(
        TEXT_HEADINGS.fullmatch(word) or OTHER_HEADINGS.fullmatch(word) for word in words
    )


def is_text_heading(cell: str) -> bool:
    """Whether a cell names a column of text, as "review_body" does and "review_id" does not."""
    words = _words(cell)
    return bool(words and TEXT_HEADINGS.fullmatch(words[-1]))


def _is_label(cell: str) -> bool:
    is_number = cell[0].isdigit() or not any(map(str.isalpha, cell)) or "://" in cell
    return len(cell) <= 40 and len(cell.split()) <= 4 and cell[-1] not in ".!?,。" and not is_number


def _words(cell: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", cell[:100])
    return re.findall(r"[^\W\d_]+", spaced.lower())


def name_columns(table: Table, header: Row | None) -> Table:
    """The table with a name for each column, and with only the rows below its header."""
    rows, titles, notes = table.rows, table.names, []
    if header:
        below = [row for row in rows if row.line > header.line]
        repeats = {row.line for row in below if len(row.cells) > 1 and row.cells == header.cells}
        notes = [
            f"Line {header.line} is the header.",
            *skipped([row.line for row in rows if row.line < header.line], "above the header"),
            *skipped(sorted(repeats), "repeating the header"),
        ]
        rows, titles = [row for row in below if row.line not in repeats], header.cells
    elif not titles:
        notes = ["There is no header."]
    if not rows:
        raise GenlabError(f"{table.name} has a header but no rows. Fill in the columns below it.")
    width = len(titles) or max(1, usual_width(rows))
    if table.separator == "\t":  # text holds no tabs, so a further cell is a further column
        width = max(width, usual_width(rows))
    elif table.separator is None:
        width = max(width, *(len(row.cells) for row in rows))
    check_table_size(table.name, columns=width)
    return replace(table, rows=rows, names=_column_names(titles, width), notes=notes + table.notes)


def rows_with_text(table: Table, columns: Sequence[int]) -> Table:
    """The table with only the rows that have text in these columns.

    A row with too many cells has unquoted separators, and only its last column can be recovered.
    """
    width, separator = len(table.names), table.separator
    rows, warnings = table.rows, table.warnings
    if separator and separator != "\t" and list(columns) != [width - 1]:
        reason = f"with too many cells; quote text that holds {SEPARATORS[separator]}"
        overfull = {row.line for row in rows if any(map(str.strip, row.cells[width:]))}
        warnings = warnings + lost(table.name, sorted(overfull), reason)
        rows = [row for row in rows if row.line not in overfull]
    empty = [row.line for row in rows if not any(map(row.cell, columns))]
    notes = table.notes + skipped(empty, "with nothing in that column")
    rows = [row for row in rows if any(map(row.cell, columns))]
    return replace(table, rows=rows, notes=notes, warnings=warnings)


def read_columns(table: Table, reading: Reading) -> Extract:
    """Read the columns that were asked for by name or number, or else the one with the text."""
    name, wanted = table.name, list(map(one_line, reading.columns))
    if not table.rows:
        raise GenlabError(f"{name} is blank: its cells are empty. Use one with words in it.")
    named = next((each for each in wanted if not each.isdecimal()), None)
    table = name_columns(table, None if table.names else find_header(table.rows, named))
    columns = list(dict.fromkeys(_find_column(table, each) for each in wanted))
    columns = columns or [_guess_column(table)]
    table = rows_with_text(table, columns)
    names, rows = table.names, table.rows
    if not rows:
        raise GenlabError(f"The column “{names[columns[0]]}” of {name} is empty. Choose another.")
    used = ", and ".join(f"“{names[column]}”, number {column + 1}" for column in columns)
    notes = [f"Used the column {used} of {len(names)}: {count(len(rows), 'row')}.", *table.notes]

    oldest = None
    if not reading.no_clean:
        rows, oldest, order_notes = _in_order_of_date(table, columns)
        notes += order_notes
    written = [_written(table, row, columns) for row in rows]
    texts = written if reading.no_clean else list(map(repair, written))
    if changed := sum(map(str.__ne__, written, texts)):
        notes.append(f"Undid HTML or double encoding in {count(changed, 'row')}.")
    extract = Extract(
        name=name,
        format=table.format,
        notes=notes + indents_note("\n".join(map(str.strip, written))),
        warnings=table.warnings,
        columns={title: column in columns for column, title in enumerate(names)},
        oldest=oldest,
    )
    return with_rows(extract, list(filter(None, map(_tidy_cell, texts))))


def _in_order_of_date(
    table: Table, text_columns: list[int]
) -> tuple[list[Row], float | None, list[str]]:
    """The rows oldest first if a column dates them, the time of the oldest, and what to report."""
    rows = table.rows
    for column, title in enumerate(table.names):
        if column in text_columns or not holds_dates(title, sample_column(rows, column)):
            continue
        dates = [row.cell(column) for row in rows]
        if all(map(TIME_OF_DAY.fullmatch, sample_column(rows, column + 1))):
            dates = [f"{row.cell(column)} {row.cell(column + 1)}" for row in rows]
        times = read_times(dates)
        if times is None:
            note = (
                f"The rows keep their order, since the dates in “{title}” are unclear. "
                "Write them as 2024-03-14 to have the oldest read first."
            )
            return rows, None, [note]
        in_order = [rows[position] for position in oldest_first(times)]
        notes = [] if in_order == rows else [f"Put the rows oldest first, by “{title}”."]
        return in_order, min(times), notes
    return rows, None, []


def _written(table: Table, row: Row, columns: list[int]) -> str:
    """A row's text in these columns. The last column may have its own commas, without quotes."""
    cells, last = list(row.cells), len(table.names) - 1
    if table.separator:
        cells[last:] = [f"{table.separator.strip()} ".join(filter(str.strip, cells[last:]))]
    return "\n".join(cells[column] for column in columns if row.cell(column))


def _tidy_cell(cell: str) -> str:
    if cell.isascii() and cell.isprintable():  # most cells, and several times faster
        return " ".join(cell.split())
    return tidy_lines(tidy_characters(cell))


def _column_names(titles: list[str], width: int) -> list[str]:
    """A different name for each column, so that a menu can offer them."""
    named = zip_longest(range(1, width + 1), map(one_line, titles))
    return distinct_names([title or f"Column {number}" for number, title in named])


def _guess_column(table: Table) -> int:
    """The first column with nearly the most words, among those headed as text if any is."""
    names, body, amounts = table.names, table.rows, {}
    for column in range(len(names)):
        # Each line counts once, so that a repeated label or credit counts for little.
        distinct = set("\n".join(sample_column(body, column)).split("\n"))
        amounts[column] = sum(len(cell) for cell in distinct if holds_words(cell))
    most = max(amounts.values())
    if not most:
        return next((column for column in amounts if any(sample_column(body, column))), 0)
    headed = {
        column: amount
        for column, amount in amounts.items()
        if is_text_heading(names[column]) and amount >= most / 10
    }
    candidates = headed or amounts
    enough = 0.7 * max(candidates.values())
    return next(column for column, amount in candidates.items() if amount >= enough)


def _find_column(table: Table, wanted: str) -> int:
    """The column with this number, or else this name, or else this name in other capitals."""
    numbers = [str(number) for number in range(1, len(table.names) + 1)]
    folded = [title.casefold() for title in table.names]
    for names, sought in ((numbers, wanted), (table.names, wanted), (folded, wanted.casefold())):
        if sought in names:
            return names.index(sought)
    listed = ", ".join(map("{} {}".format, numbers[:NAMES_SHOWN], table.names))
    more = " and more" if len(numbers) > NAMES_SHOWN else ""
    raise GenlabError(f"{table.name} has no column “{wanted}”. Choose from: {listed}{more}.")
