"""A table -> the text of one of its columns."""

from collections import defaultdict

from genlab.corpus.extract import Columns, Extract, with_rows
from genlab.corpus.tables.headings import find_header, is_text_heading, same_name
from genlab.corpus.tables.rows import (
    SEPARATORS,
    Row,
    Table,
    check_columns,
    describe_rows,
    holds_words,
    sample_column,
    usual_width,
)
from genlab.corpus.tidy import one_line
from genlab.errors import GenlabError
from genlab.wording import count

NAMES_SHOWN = 20


def read_column(name: str, table: Table, wanted: str | None) -> Extract:
    """Read the column with the name or number `wanted`, or else the one that holds the text."""
    rows = [row for row in table.rows if row.filled]
    if not rows:
        raise GenlabError(f"{name} is blank: its cells are empty. Use one with words in it.")
    wanted = None if wanted is None else one_line(wanted)
    header = None
    if table.keys is None:
        header = find_header(rows, None if wanted is None or _is_number(wanted) else wanted)
    titles = table.keys or (header.cells if header else [])
    body = [row for row in rows if not header or row.line > header.line]
    if not body:
        raise GenlabError(f"{name} has a header but no rows. Fill in a column below it.")
    width = len(titles) or max(1, usual_width(body))
    if table.separator == "\t":  # text holds no tabs, so a further cell is a further column
        width = max(width, usual_width(body))
    check_columns(name, width)
    names = _column_names(titles, width)
    column = _guess_column(names, body) if wanted is None else _find_column(name, names, wanted)

    cells, skipped, lost = _collect(table, header, column, width)
    if not cells:
        raise GenlabError(f"The column “{names[column]}” of {name} is empty. Choose another one.")
    amount = count(len(cells), "row")
    notes = [f"Used the column “{names[column]}”, number {column + 1} of {width}: {amount}."]
    if table.keys is None:
        notes.append(f"Line {header.line} is the header." if header else "There is no header.")
    notes += table.notes
    notes += [f"Skipped {describe_rows(lines, reason)}." for reason, lines in skipped.items()]
    extract = Extract(
        name=name,
        format=table.format,
        text="",
        notes=notes,
        warnings=[
            f"Skipped in {name}: {describe_rows(lines, reason)}." for reason, lines in lost.items()
        ],
        columns=Columns(names, chosen=names[column]),
    )
    return with_rows(extract, cells)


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
        # Each cell counts once, so that a repeated label or credit counts for little.
        distinct = set(sample_column(body, column))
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


def _collect(
    table: Table, header: Row | None, column: int, width: int
) -> tuple[list[str], dict[str, list[int]], dict[str, list[int]]]:
    """The column's cells; then, by reason, the lines without text and those whose text is lost."""
    cells = []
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
        elif table.separator and any(row.cells[width:]):
            if column == width - 1:  # the last column's own commas, typed without quotes
                cells.append(f"{table.separator.strip()} ".join(filter(None, row.cells[column:])))
            elif table.separator == "\t" and row.cell(column):
                cells.append(row.cell(column))
            else:
                reason = f"with too many cells; quote text that holds {SEPARATORS[table.separator]}"
                lost[reason].append(row.line)
        elif row.cell(column):
            cells.append(row.cell(column))
        else:
            skipped["with nothing in that column"].append(row.line)
    return cells, skipped, lost
