"""Finding the row that names a table's columns."""

import re
from collections.abc import Sequence

from genlab.corpus.tables.rows import Row, holds_words, sample_column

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


def find_header(rows: Sequence[Row], wanted: str | None = None) -> Row | None:
    """The header among rows that are not blank. A row that has the name `wanted` is one."""
    top = rows[:TITLE_ROWS]
    for position, row in enumerate(top):
        below_titles = all(len(above.filled) < len(row.filled) for above in top[:position])
        if below_titles and _all_labels(row) and sum(map(is_heading, row.filled)) >= 2:
            return row
    first = first_full_row(rows)
    if wanted and any(same_name(wanted, cell) for cell in first.filled):
        return first
    if len(first.filled) > 1 and _all_labels(first):
        body = [row for row in rows if row.line > first.line]
        if any(map(is_heading, first.filled)) or _labels_differ_from(first, body):
            return first
    # One column, or one beside a nameless index: only a usual heading is not an item.
    return rows[0] if all(map(is_heading, rows[0].filled)) else None


def first_full_row(rows: Sequence[Row]) -> Row:
    """The first row with several cells, which titles above a table do not have."""
    return next((row for row in rows[:TITLE_ROWS] if len(row.filled) > 1), rows[0])


def labels_numbers(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row is all labels, and one of them stands above only numbers, dates or ids."""
    if not _all_labels(row):
        return False
    columns = _cells_below(row, body)
    return any(cells and not any(map(holds_words, cells)) for cells in columns)


def is_heading(cell: str) -> bool:
    """Such as "id", "Full text" or "createdAt"."""
    words = _words(cell)
    return bool(words) and all(
        TEXT_HEADINGS.fullmatch(word) or OTHER_HEADINGS.fullmatch(word) for word in words
    )


def is_text_heading(cell: str) -> bool:
    """Such as "text" or "review_body", but not "review_id"."""
    words = _words(cell)
    return bool(words and TEXT_HEADINGS.fullmatch(words[-1]))


def same_name(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


def _labels_differ_from(row: Row, body: Sequence[Row]) -> bool:
    """Whether a label stands above numbers, or above nothing but sentences."""
    above_sentences = any(
        len(cells) > 1 and not any(map(_is_label, cells)) for cells in _cells_below(row, body)
    )
    return above_sentences or labels_numbers(row, body)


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
