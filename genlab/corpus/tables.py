"""A table in any format: its rows, its header, and the column that holds its text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from genlab.common.errors import GenlabError
from genlab.common.wording import count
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
    last_line: int
    cells: list[str]  # tidy, with their line breaks; none if the row is broken
    broken: bool = False
    written: Sequence[str] = ()  # the cells as the file has them, if tidying changed any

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


class Layout(NamedTuple):
    header: Row | None
    body: list[Row]  # the rows below it that are not blank
    names: tuple[str, ...]  # a different one for each column
    notes: list[str]  # sentences for the report


def check_table_size(name: str, *, lines: int, cells: int) -> None:
    if lines > MOST_LINES:
        raise GenlabError(
            f"{name} has more than the limit of {MOST_LINES:,} lines. Use a part of it."
        )
    if cells > MOST_CELLS:
        raise GenlabError(
            f"{name} has more than the limit of {MOST_CELLS:,} cells. Use a part of it."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise GenlabError(
            f"{name} has over {MOST_COLUMNS:,} columns. Keep those that hold the text."
        )


def tidy_cell(cell: str) -> str:
    if cell.isascii() and cell.isprintable():  # most cells, and several times faster
        return " ".join(cell.split())
    return tidy_lines(tidy_characters(cell))


def tidy_row(row: Row) -> Row:
    cells = [tidy_cell(cell) for cell in row.cells]
    return row if cells == row.cells else row._replace(cells=cells, written=row.cells)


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
    """Describe some rows for the report, as "2 rows above the header (lines 1, 2)"."""
    noun = "line" if len(lines) == 1 else "lines"
    first = ", ".join(map(str, lines[:5])) + (" and more" if len(lines) > 5 else "")
    return f"{count(len(lines), 'row')} {description} ({noun} {first})"


def count_headings(row: Row) -> int:
    """How many of a row's cells are usual names for a column."""
    return sum(map(is_heading, row.filled))


def find_header(
    rows: Sequence[Row],
    wanted: str | None = None,
    count_known: Callable[[Row], int] = count_headings,
    *,
    short_cells: bool = False,
) -> Row | None:
    """The row that names the columns, among rows that are not blank.

    A row that has the name `wanted` is the header. `count_known` counts a row's usual names. With
    `short_cells`, a few words above longer sentences may be data, as in "Hello,Bonjour".
    """
    top = rows[:TITLE_ROWS]
    for position, row in enumerate(top):
        below_titles = short_cells or all(len(up.filled) < len(row.filled) for up in top[:position])
        if below_titles and _all_labels(row) and count_known(row) >= 2:
            return row
    first = first_full_row(rows)
    if wanted and any(same_name(wanted, cell) for cell in first.filled):
        return first
    if len(first.filled) > 1 and _all_labels(first):
        columns = _cells_below(first, [row for row in rows if row.line > first.line])
        # One row of data says too little about columns whose cells may all be short.
        columns = [cells for cells in columns if len(cells) >= (2 if short_cells else 1)]
        above_numbers = any(not any(map(holds_words, cells)) for cells in columns)
        above_sentences = any(
            len(cells) > 1 and not any(map(_is_label, cells)) for cells in columns
        )
        if count_known(first) or above_numbers or (above_sentences and not short_cells):
            return first
    # In one column, or one beside a nameless index, only a usual name is not an item.
    return rows[0] if count_known(rows[0]) == len(rows[0].filled) else None


def first_full_row(rows: Sequence[Row]) -> Row:
    """The first row with several cells, which titles above a table do not have."""
    return next((row for row in rows[:TITLE_ROWS] if len(row.filled) > 1), rows[0])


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


def same_name(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


def _cells_below(row: Row, body: Sequence[Row]) -> list[list[str]]:
    columns = [column for column, cell in enumerate(row.cells) if cell]
    return [list(filter(None, sample_column(body, column))) for column in columns]


def _all_labels(row: Row) -> bool:
    return all(map(_is_label, row.filled))


def _is_label(cell: str) -> bool:
    is_number = cell[0].isdigit() or not any(map(str.isalpha, cell)) or "://" in cell
    return len(cell) <= 40 and len(cell.split()) <= 4 and cell[-1] not in ".!?,。" and not is_number


def _words(cell: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", cell[:100])
    return re.findall(r"[^\W\d_]+", spaced.lower())


def lay_out(name: str, table: Table, rows: list[Row], header: Row | None) -> Layout:
    """Name the columns of a table's `rows`, which are not blank."""
    titles = table.keys or (header.cells if header else [])
    body = [row for row in rows if not header or row.line > header.line]
    if not body:
        raise GenlabError(f"{name} has a header but no rows. Fill in the columns below it.")
    width = len(titles) or max(1, usual_width(body))
    if table.separator == "\t":  # text holds no tabs, so a further cell is a further column
        width = max(width, usual_width(body))
    check_columns(name, width)
    notes = []
    if table.keys is None:
        notes.append(f"Line {header.line} is the header." if header else "There is no header.")
    return Layout(header, body, _column_names(titles, width), notes + table.notes)


def read_columns(name: str, table: Table, reading: Reading) -> Extract:
    """Read the columns that were asked for by name or number, or else the one with the text."""
    rows = [row for row in table.rows if row.filled]
    if not rows:
        raise GenlabError(f"{name} is blank: its cells are empty. Use one with words in it.")
    wanted = list(map(one_line, reading.columns))
    named = next((each for each in wanted if not _is_number(each)), None)
    layout = lay_out(name, table, rows, find_header(rows, named) if table.keys is None else None)
    names, width = layout.names, len(layout.names)
    columns = list(dict.fromkeys(_find_column(name, names, each) for each in wanted))
    columns = columns or [_guess_column(names, layout.body)]

    kept, skipped, lost = usable_rows(table, layout, columns)
    if not kept:
        raise GenlabError(f"The column “{names[columns[0]]}” of {name} is empty. Choose another.")
    used = ", and ".join(f"“{names[column]}”, number {column + 1}" for column in columns)
    notes = [f"Used the column {used} of {width}: {count(len(kept), 'row')}.", *layout.notes]
    notes += [f"Skipped {rows}." for rows in skipped]
    oldest = None
    if not reading.no_clean:
        kept, oldest, order_notes = _in_order_of_date(kept, names, columns)
        notes += order_notes
    written = [_written(row, columns, width, table.separator) for row in kept]
    cells, cell_notes = _texts(written, no_clean=reading.no_clean)
    extract = Extract(
        name=name,
        format=table.format,
        text="",
        notes=notes + cell_notes,
        warnings=[f"Skipped in {name}: {rows}." for rows in lost],
        columns={title: column in columns for column, title in enumerate(names)},
        oldest=oldest,
    )
    return with_rows(extract, cells)


def _in_order_of_date(
    rows: list[Row], names: tuple[str, ...], text_columns: list[int]
) -> tuple[list[Row], float | None, list[str]]:
    """The rows oldest first if a column dates them, the time of the oldest, and what to report."""
    for column, title in enumerate(names):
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


def _written(row: Row, columns: list[int], width: int, separator: str | None) -> str:
    """A row's cells as the file has them. The last may have its own commas, without quotes."""
    cells = list(row.written or row.cells)
    if separator:
        cells[width - 1 :] = [f"{separator.strip()} ".join(filter(str.strip, cells[width - 1 :]))]
    return "\n".join(cells[column] for column in columns if row.cell(column))


def _texts(written: list[str], *, no_clean: bool) -> tuple[list[str], list[str]]:
    """The cells repaired and tidy, and what to report."""
    texts = [tidy_cell(cell) for cell in written]
    notes = indents_note("\n".join(map(str.strip, written)))
    if no_clean:
        return texts, notes
    repaired = [tidy_cell(repair(cell)) for cell in written]
    if changed := sum(map(str.__ne__, texts, repaired)):
        notes.append(f"Undid HTML or double encoding in {count(changed, 'row')}.")
    return list(filter(None, repaired)), notes


def _column_names(titles: list[str], width: int) -> tuple[str, ...]:
    """A different name for each column, so that a menu can offer them."""
    names: list[str] = []
    for column in range(width):
        title = one_line(titles[column]) if column < len(titles) else ""
        if title in names:
            title = f"{title} ({column + 1})"
        names.append(title or f"Column {column + 1}")
    return tuple(names)


def _guess_column(names: tuple[str, ...], body: list[Row]) -> int:
    """The first column with nearly the most words, among those headed as text if any is."""
    amounts = {}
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


def _find_column(name: str, names: tuple[str, ...], wanted: str) -> int:
    if _is_number(wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    if wanted in names:
        return names.index(wanted)
    for column, title in enumerate(names):
        if same_name(title, wanted):
            return column
    listed = ", ".join(f"{number} {title}" for number, title in enumerate(names[:NAMES_SHOWN], 1))
    more = " and more" if len(names) > NAMES_SHOWN else ""
    raise GenlabError(f"{name} has no column “{wanted}”. Choose from: {listed}{more}.")


def _is_number(wanted: str) -> bool:
    return wanted.isdecimal() and len(wanted) < 10


def usable_rows(
    table: Table, layout: Layout, columns: Sequence[int], *, are_pairs: bool = False
) -> tuple[list[Row], list[str], list[str]]:
    """The rows with text in `columns`; then, by reason, those without and those whose text is lost.

    A pair needs both of its cells, and unquoted commas leave its columns in doubt.
    """
    header, width = layout.header, len(layout.names)
    takes_extra_cells = table.separator == "\t" or (list(columns) == [width - 1] and not are_pairs)
    kept = []
    skipped: dict[str, list[int]] = defaultdict(list)
    lost: dict[str, list[int]] = defaultdict(list)
    for row in table.rows:
        if row.broken:
            lost[table.broken_rows].append(row.line)
        elif row is header or not row.filled:
            continue
        elif header and row.line < header.line:
            skipped["above the header"].append(row.line)
        elif header and width > 1 and row.cells == header.cells:
            skipped["repeating the header"].append(row.line)
        elif table.separator and any(row.cells[width:]) and not takes_extra_cells:
            reason = f"with too many cells; quote text that holds {SEPARATORS[table.separator]}"
            lost[reason].append(row.line)
        elif are_pairs and not all(map(row.cell, columns)):
            skipped["lacking a sentence or its translation"].append(row.line)
        elif any(map(row.cell, columns)):
            kept.append(row)
        else:
            skipped["with nothing in that column"].append(row.line)
    return kept, _described(skipped), _described(lost)


def _described(rows: dict[str, list[int]]) -> list[str]:
    return [describe_rows(lines, reason) for reason, lines in rows.items()]
