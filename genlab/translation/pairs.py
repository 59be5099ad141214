"""Sentence pairs from a TSV or CSV file: finding the header and the two columns of sentences."""

import re
from collections import defaultdict
from dataclasses import dataclass

from genlab.corpus import decode_text
from genlab.errors import GenlabError
from genlab.translation.table import SEPARATORS, Row, read_table, usual_width
from genlab.wording import count

COLUMNS = 100
TITLE_ROWS = 10  # a header is looked for this far down
SAMPLE_ROWS = 500

HEADINGS = re.compile(
    """(?x) source | target | src | tgt | trg | input | output | original | translation
    | sentences? | phrases? | words? | te?xt | lang | language | id | attribution | front | back
    | english | french | german | spanish | italian | portuguese | dutch | russian | polish | czech
    | swedish | danish | norwegian | finnish | greek | turkish | ukrainian | arabic | hebrew | hindi
    | chinese | japanese | korean | vietnamese | latin | anglais | fran[cç]ais | allemand | espagnol
    | deutsch | englisch | französisch | espa[nñ]ol | ingl[eéê]s | italiano | português | русский
    | cible | traduction | texte | quelle | ziel | übersetzung | origen | destino | traducción"""
)
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_]\w{2,4})?", re.IGNORECASE)
COMMON_CODE = re.compile(r"eng?|fr[ae]?|deu?|es|spa|ita?|pt|por|nld?|rus?|zh|cmn|ja|jpn")
NOT_A_SENTENCE = re.compile(
    r"""^[\W\d_]*$              # a number or a date
    | ^(?=.*[0-9])[-A-Za-z0-9_#:./]+$  # an id
    | ^https?:// | \bCC[- ]?(BY|0) | \bAttribution:""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Pairs:
    pairs: tuple[tuple[str, str], ...]  # (source, target), in the file's order
    columns: tuple[str, ...]  # a name for each of the file's columns
    source: int  # the columns used, counted from 0
    target: int
    header: bool
    report: tuple[str, ...]


def read_pairs(
    name: str, data: bytes, *, columns: tuple[int, int] | None = None, header: bool | None = None
) -> Pairs:
    """Read the pairs. `columns` (source, target) and `header` are worked out unless given."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # .xlsx, .ods and .zip; .xls
        raise GenlabError(f"{name} is a workbook or a zip. Save it as CSV, or unpack it.")
    rows, separator = read_table(name, decode_text(name, data))
    full = [row for row in rows if sum(map(bool, row.cells or ())) > 1]
    if not full:
        raise GenlabError(f"{name} has no row with two cells. Give each sentence its translation.")
    heading = _find_header(full) if header is not False else None
    if header and not heading:
        heading = full[0]
    titles = (heading.cells or []) if heading else []
    body = [row for row in full if not heading or row.line > heading.line]
    if not body:
        raise GenlabError(f"{name} has a header but no pairs. Fill in two columns below it.")

    width = len(titles) or usual_width(body)
    if separator == "\t":  # sentences hold no tabs, so a further cell is a further column
        width = max(width, usual_width(body))
    if width > COLUMNS:
        raise GenlabError(f"{name} has over {COLUMNS} columns. Keep the two that hold sentences.")
    names = tuple(_cell(titles, column) or f"Column {column + 1}" for column in range(width))
    source, target = columns or _sentence_columns(name, body, width)
    if source == target or not (0 <= source < width and 0 <= target < width):
        raise GenlabError(f"{name} has {width} columns. Choose two different ones among them.")

    pairs = []
    skipped: dict[str, list[int]] = defaultdict(list)  # reason -> line numbers
    for row in rows:
        if row is heading:
            continue
        cells = row.cells or []
        pair = _cell(cells, source), _cell(cells, target)
        if row.cells is None:
            skipped["with a broken quote or an overlong cell"].append(row.line)
        elif not any(cells):
            skipped["left blank"].append(row.line)
        elif heading and row.line < heading.line:
            skipped["above the header"].append(row.line)
        elif cells == titles:
            skipped["repeating the header"].append(row.line)
        elif separator != "\t" and any(cells[width:]):
            reason = f"with too many cells; quote sentences that hold {SEPARATORS[separator]}"
            skipped[reason].append(row.line)
        elif not all(pair):
            skipped["lacking a sentence or its translation"].append(row.line)
        else:
            pairs.append(pair)

    remarks = [f"Skipped {_rows(lines, reason)}." for reason, lines in skipped.items()]
    if not pairs:
        raise GenlabError(
            f"{name} has no pairs in columns {source + 1} and {target + 1}. "
            f"{' '.join(remarks)} Mend those rows or choose other columns."
        )
    if joined := [row.line for row in body if row.last_line > row.line]:
        remarks.append(f"Joined the lines of {_rows(joined, 'with a line break inside quotes')}.")
    source_name, target_name = (
        f"column {column + 1}" + (f" ({names[column]})" if _cell(titles, column) else "")
        for column in (source, target)
    )
    report = (
        f"Read {count(len(pairs), 'pair')}, separated by {SEPARATORS[separator]}.",
        f"Line {heading.line} is the header." if heading else "There is no header.",
        f"The source is {source_name} and the target is {target_name}.",
        *remarks,
    )
    return Pairs(tuple(pairs), names, source, target, heading is not None, report)


def _find_header(rows: list[Row]) -> Row | None:
    """The row that names the columns. One below the first needs two known names to count."""
    for position, row in enumerate(rows[:TITLE_ROWS]):
        cells = [cell.lower() for cell in row.cells or () if cell]
        if any(cell[-1] in ".!?。" and " " in cell for cell in cells):
            continue
        known = sum(map(_is_heading, cells))
        only_codes = all(map(LANGUAGE_CODE.fullmatch, cells))
        if position == 0 and (known or (only_codes and any(map(COMMON_CODE.fullmatch, cells)))):
            return row
        if known >= 2 or (only_codes and all(map(COMMON_CODE.fullmatch, cells))):
            return row
    return None


def _is_heading(cell: str) -> bool:
    """Such as "english", "source_text", "text (fr)" or "french words/sentences"."""
    words = [word for word in re.split(r"[-\s\d_/()#:]+", cell) if word]
    words = [word for word in words if not COMMON_CODE.fullmatch(word)]
    return bool(words) and all(map(HEADINGS.fullmatch, words))


def _sentence_columns(name: str, rows: list[Row], width: int) -> tuple[int, int]:
    """The first two columns of sentences. Columns of repeated labels are a last resort."""
    sample = rows[:: len(rows) // SAMPLE_ROWS + 1]
    doubts = {}
    for column in range(width):
        cells = [_cell(row.cells or [], column) for row in sample]
        texts = [cell for cell in cells if not NOT_A_SENTENCE.search(cell[:200])]
        if texts:
            doubts[column] = (
                len(texts) <= len(cells) / 2,
                all(map(LANGUAGE_CODE.fullmatch, texts)),
                len(set(texts)) <= len(texts) / 4,
            )
    if len(doubts) < 2:
        raise GenlabError(
            f"{name} does not have two columns of sentences. Give each sentence its translation."
        )
    source, target = sorted(sorted(doubts, key=doubts.__getitem__)[:2])
    return source, target


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _rows(lines: list[int], description: str) -> str:
    """Such as "2 rows above the header (lines 1, 2)"."""
    first = ", ".join(map(str, lines[:5])) + (" and more" if len(lines) > 5 else "")
    return f"{count(len(lines), 'row')} {description} (line{'s' * (len(lines) > 1)} {first})"
