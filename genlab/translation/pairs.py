"""Sentence pairs from two columns of a table. Two files whose lines correspond are a table too."""

import re
from dataclasses import dataclass, replace

from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.corpus.clean import one_line
from genlab.corpus.decode import among_others, unreadable_characters
from genlab.corpus.extract import DEFAULT_READING, Extract, Files, Reading
from genlab.corpus.files import PLAIN, read_file, unpacked
from genlab.corpus.tables import (
    Row,
    Table,
    check_table_size,
    find_header,
    holds_words,
    name_columns,
    rows_with_text,
    sample_column,
    skipped,
)

Pair = tuple[str, str]  # source and target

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
ROLES = ({"source", "target"}, {"src", "tgt"}, {"src", "trg"}, {"input", "output"})
ROW_NUMBER = re.compile(r"(?:.*[_ ])?id|index|no\.?|#", re.IGNORECASE)


@dataclass(frozen=True)
class Pairs:
    pairs: tuple[Pair, ...]  # in the file's order
    files: str  # such as "pairs.tsv" or "pairs.en and pairs.fr"
    name: str  # for a run, such as "pairs.tsv · English → French" or "pairs.en → pairs.fr"
    columns: tuple[str, ...]  # a name for each of the table's columns
    source: int  # the columns used, counted from 0
    target: int
    header: bool
    report: tuple[str, ...]
    warnings: tuple[str, ...]  # sentences that need attention; they are not in the report
    reading: Reading


def read_pair_files(files: Files, reading: Reading = DEFAULT_READING) -> Pairs:
    """The pairs of one table, or of two parallel files, which count as two columns."""
    if len(files) not in (1, 2):
        raise GenlabError("Give one table of pairs, or two files whose lines correspond.")
    files = [unpacked(*file) for file in files]
    table = _open_table(*files[0], reading) if len(files) == 1 else _side_by_side(files, reading)
    full = [row for row in table.rows if len(row.filled) > 1]
    if not full:
        raise GenlabError(
            f"{table.name} has no row with two cells. Give each sentence its translation."
        )
    header = None
    if not table.names and reading.header is not False:
        header = find_header(full, count_known=_count_known, short_cells=True)
        header = header or (full[0] if reading.header else None)
    has_header = bool(header or table.names)
    table = name_columns(table, header)

    columns = reading.pair_columns or (_guess_columns(table) if len(files) == 1 else (0, 1))
    pairs, table = _read_columns(table, *columns)
    source, target = (table.names[column] for column in columns)
    numbers = [
        f"“{table.names[column]}” holds numbers, dates or ids, not sentences."
        for column in columns
        if not any(map(holds_words, sample_column(table.rows, column)))
    ]
    direction = f"{source[:30]} → {target[:30]}"
    return Pairs(
        pairs=pairs,
        files=table.name,
        name=f"{table.name[:50]} · {direction}" if len(files) == 1 else direction,
        columns=tuple(table.names),
        source=columns[0],
        target=columns[1],
        header=has_header,
        report=(
            f"Read {count(len(pairs), 'pair')} from {table.format}.",
            f"The source is “{source}” and the target is “{target}”.",
            *table.notes,
            *numbers,
        ),
        warnings=(*table.warnings, *unreadable_characters(table.name, pairs_as_text(pairs))),
        reading=reading,
    )


def pairs_as_text(pairs: tuple[Pair, ...]) -> str:
    """What a run keeps. No sentence holds a tab or a line break."""
    return "\n".join("\t".join(pair) for pair in pairs)


def _open_table(name: str, data: bytes, reading: Reading) -> Table:
    table = read_file(name, data, reading, is_table=True)
    if not isinstance(table, Table):
        raise GenlabError(
            f"{name} is not a table with even columns. Put a tab between the cells of each line, "
            "save the columns as CSV, or give it together with its translation's file."
        )
    return table


def _side_by_side(files: Files, reading: Reading) -> Table:
    """Two files as the columns of a table, line by line."""
    first, second = (_plain_text(name, data, reading) for name, data in files)
    left, right, name = _lines(first), _lines(second), f"{first.name} and {second.name}"
    same_sentences = sum(map(bool, left)) == sum(map(bool, right))
    if len(left) != len(right):
        advice = "Remove the blank lines." if same_sentences else "Give each line its translation."
        raise GenlabError(
            f"{first.name} has {count(len(left), 'line')} and {second.name} has "
            f"{len(right):,}, so they cannot be paired line by line. {advice}"
        )
    rows = [Row(line, list(cells)) for line, cells in enumerate(zip(left, right, strict=True), 1)]
    warnings = first.warnings + second.warnings
    if halves := [row.line for row in rows if len(row.filled) == 1]:
        gaps = f"{name} have blank lines in different places, first at line {halves[0]}"
        if same_sentences:  # then the lines between two gaps are probably one row out
            raise GenlabError(f"{gaps}, so their lines may not correspond. Remove or align them.")
        warnings.append(f"{gaps}. Check that the lines below still correspond.")
    return Table(
        name=name,
        rows=[row for row in rows if row.filled],
        format="two files, line by line",
        names=[first.name, second.name],
        notes=first.notes + second.notes,
        warnings=warnings,
    )


def _plain_text(name: str, data: bytes, reading: Reading) -> Extract:
    found = read_file(name, data, replace(among_others(data, reading), as_typed=True))
    if isinstance(found, Table) or not found.format.startswith(PLAIN):
        raise GenlabError(f"{name} is not plain text. Save it as text, one sentence to a line.")
    return found


def _lines(file: Extract) -> list[str]:
    # Not `splitlines`, which also breaks at form feeds and U+2028, and so would shift the lines.
    lines = re.split("\r\n?|\n", file.text.rstrip())
    check_table_size(file.name, lines=len(lines))
    return [one_line(line) for line in lines]


def _read_columns(table: Table, source: int, target: int) -> tuple[tuple[Pair, ...], Table]:
    """The pairs in two columns, and the table with its notes on the rows that gave none."""
    width = len(table.names)
    if source == target or not (0 <= source < width and 0 <= target < width):
        raise GenlabError(
            f"{table.name} cannot be translated from column {source + 1} into column {target + 1}. "
            f"Choose two different ones among its {width}."
        )
    table = rows_with_text(table, (source, target))
    rows = {
        row.line: (one_line(row.cell(source)), one_line(row.cell(target))) for row in table.rows
    }
    halves = [line for line, pair in rows.items() if not all(pair)]
    notes = table.notes + skipped(halves, "lacking a sentence or its translation")
    if len(halves) == len(rows):
        raise GenlabError(
            f"{table.name} has no pairs in columns {source + 1} and {target + 1}. "
            f"{' '.join(notes + table.warnings)} Mend those rows or choose other columns."
        )
    if joined := [row.line for row in table.rows if "\n" in row.cell(source) + row.cell(target)]:
        notes.append(f"Joined the lines of {count(len(joined), 'row')}, from line {joined[0]} on.")
    return tuple(filter(all, rows.values())), replace(table, notes=notes)


def _count_known(row: Row) -> int:
    """How many of a row's cells name a language or a role. Codes count only if all cells are."""
    cells = [cell.lower() for cell in row.filled]
    if all(map(LANGUAGE_CODE.fullmatch, cells)) and any(map(COMMON_CODE.fullmatch, cells)):
        return sum(bool(COMMON_CODE.fullmatch(cell)) or _is_heading(cell) for cell in cells)
    return sum(map(_is_heading, cells))


def _is_heading(cell: str) -> bool:
    """Whether a cell names a column, as "english", "source_text" or "text (fr)" does."""
    words = [
        word for word in re.findall(r"[^-\s\d_/()#:]+", cell) if not COMMON_CODE.fullmatch(word)
    ]
    return bool(words) and all(map(HEADINGS.fullmatch, words))


def _guess_columns(table: Table) -> tuple[int, int]:
    """The first two columns of sentences. Failing that: labels, then numbers, then row numbers."""
    rows = [row for row in table.rows if len(row.filled) > 1]
    headings = [title.lower() for title in table.names]
    roles = next((pair for pair in ROLES if pair <= set(headings)), set())
    doubts = {}  # for each column, reasons to pass it over, the weightiest first
    for column, heading in enumerate(headings):
        cells = sample_column(rows, column)
        # Numbers count as text if the header calls them a source or a target.
        texts = list(filter(holds_words, cells)) or (cells if heading in roles else [])
        if any(cells):
            doubts[column] = (
                not texts and bool(ROW_NUMBER.fullmatch(heading)),
                not texts,
                len(texts) <= len(cells) / 2,
                all(map(LANGUAGE_CODE.fullmatch, texts)),
                len(set(texts)) <= len(texts) / 4,
            )
    if len(doubts) < 2:
        raise GenlabError(
            f"{table.name} does not have two columns of sentences. "
            "Give each sentence its translation."
        )
    source, target = sorted(sorted(doubts, key=lambda column: doubts[column])[:2])
    return source, target
