"""Sentence pairs from a table, or from two files whose lines correspond."""

import re
from dataclasses import dataclass, replace

from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.common.zips import decompress, is_zip, list_files, open_zip
from genlab.corpus.book import DEFAULT_READING, Files, unreadable_characters
from genlab.corpus.clean import one_line
from genlab.corpus.decode import Decoded, decode_text_file, is_utf8
from genlab.corpus.extract import Reading
from genlab.corpus.files import WORKBOOK
from genlab.corpus.formats.delimited import guess_separator, read_delimited, split_lines
from genlab.corpus.formats.json_records import read_json_table
from genlab.corpus.tables import (
    SEPARATORS,
    Row,
    Table,
    check_table_size,
    describe_rows,
    find_header,
    holds_words,
    lay_out,
    sample_column,
    usable_rows,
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
    columns: tuple[str, ...]  # a name for each of the file's columns
    source: int  # the columns used, counted from 0
    target: int
    header: bool
    report: tuple[str, ...]
    warnings: tuple[str, ...] = ()  # sentences that need attention; they are not in the report
    is_parallel: bool = False  # the columns are two files
    reading: Reading = DEFAULT_READING


def read_pair_files(files: Files, reading: Reading = DEFAULT_READING) -> Pairs:
    """The pairs of one table, or of two parallel files, which count as two columns."""
    if len(files) == 1:
        [(name, data)] = files
        columns, header = reading.pair_columns, reading.header
        pairs = read_pairs(name, data, columns=columns, header=header, encoding=reading.encoding)
    elif len(files) == 2:
        if reading.pair_columns not in (None, (0, 1), (1, 0)):
            raise GenlabError("From and Into are the same file. Choose two different ones.")
        source, target = reading.pair_columns or (0, 1)
        pairs = read_parallel(files[source], files[target], encoding=reading.encoding)
    else:
        raise GenlabError("Give one table of pairs, or two files whose lines correspond.")
    return replace(pairs, reading=reading)


def read_pairs(
    name: str,
    data: bytes,
    *,
    columns: tuple[int, int] | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Pairs:
    """Read a table's pairs. `columns` (source, target) and `header` are worked out unless given."""
    table, decoded = _open_table(name, data, encoding)
    full = [row for row in table.rows if len(row.filled) > 1]
    if not full:
        raise GenlabError(f"{name} has no row with two cells. Give each sentence its translation.")
    heading = None
    if table.keys is None and header is not False:
        heading = find_header(full, count_known=_count_known, short_cells=True)
        heading = heading or (full[0] if header else None)
    layout = lay_out(name, table, full, heading)
    names, body, width = layout.names, layout.body, len(layout.names)
    source, target = columns or guess_pair_columns(name, names, body)
    if source == target:
        raise GenlabError(
            f"{name} cannot be translated from column {source + 1} into the same column. "
            "Choose two different ones."
        )
    if not (0 <= source < width and 0 <= target < width):
        raise GenlabError(f"{name} has {width} columns. Choose two different ones among them.")

    kept, skipped, lost = usable_rows(table, layout, (source, target), are_pairs=True)
    pairs = [
        (" ".join(row.cell(source).split()), " ".join(row.cell(target).split())) for row in kept
    ]
    remarks = [f"Skipped {rows}." for rows in skipped + lost]
    if not pairs:
        raise GenlabError(
            f"{name} has no pairs in columns {source + 1} and {target + 1}. "
            f"{' '.join(remarks)} Mend those rows or choose other columns."
        )
    if joined := [row.line for row in body if row.last_line > row.line]:
        rows = describe_rows(joined, "with a line break inside quotes")
        remarks.append(f"Joined the lines of {rows}.")
    for column in (source, target):
        if not columns and not any(map(holds_words, sample_column(body, column))):
            remarks.append(f"Column {column + 1} holds numbers, dates or ids, not sentences.")

    how = (
        f"separated by {SEPARATORS[table.separator]}" if table.separator else f"from {table.format}"
    )
    report = [
        f"Read {count(len(pairs), 'pair')}, {how}.",
        *layout.notes,
        *_clean_guess(decoded),
        f"The source is {_describe_column(source, names)} "
        f"and the target is {_describe_column(target, names)}.",
    ]
    return Pairs(
        pairs=tuple(pairs),
        columns=names,
        source=source,
        target=target,
        header=heading is not None or table.keys is not None,
        report=(*report, *remarks),
        warnings=_decoding_warnings(name, decoded) if decoded else (),
    )


def read_parallel(
    source: tuple[str, bytes], target: tuple[str, bytes], *, encoding: str | None = None
) -> Pairs:
    """Pair each line of one (file name, contents) with the same line of the other."""
    source_name, target_name = source[0], target[0]
    source_lines, source_text = _read_lines(source, encoding)
    target_lines, target_text = _read_lines(target, encoding)
    same_sentences = sum(map(bool, source_lines)) == sum(map(bool, target_lines))
    if len(source_lines) != len(target_lines):
        advice = "Remove the blank lines." if same_sentences else "Give each line its translation."
        raise GenlabError(
            f"{source_name} has {count(len(source_lines), 'line')} and {target_name} has "
            f"{len(target_lines):,}, so they cannot be paired line by line. {advice}"
        )

    lines = list(zip(source_lines, target_lines, strict=True))
    blank = [number for number, pair in enumerate(lines, start=1) if not any(pair)]
    halves = [number for number, pair in enumerate(lines, start=1) if any(pair) and not all(pair)]
    # With as many gaps on each side, the lines between two gaps are probably one row out.
    if halves and same_sentences:
        raise GenlabError(
            f"{source_name} and {target_name} have blank lines in different places, first at line "
            f"{halves[0]}, so their lines may not correspond. Remove or align the blank lines."
        )
    pairs = tuple(pair for pair in lines if all(pair))
    if not pairs:
        raise GenlabError(f"{source_name} and {target_name} have no line that both fill in.")

    report = [
        f"Read {count(len(pairs), 'pair')}, line by line.",
        f"The source is {source_name} and the target is {target_name}.",
        *_clean_guess(source_text),
        *_clean_guess(target_text),
    ]
    if blank:
        report.append(f"Skipped {describe_rows(blank, 'left blank')}.")
    warnings = _decoding_warnings(source_name, source_text)
    warnings += _decoding_warnings(target_name, target_text)
    if halves:
        rows = describe_rows(halves, "left blank in one file only")
        warnings += (f"Skipped {rows}. Check that the lines below still correspond.",)
    return Pairs(
        pairs=pairs,
        columns=(source_name, target_name),
        source=0,
        target=1,
        header=False,
        report=tuple(report),
        warnings=warnings,
        is_parallel=True,
    )


def _open_table(name: str, data: bytes, encoding: str | None) -> tuple[Table, Decoded | None]:
    """A file that must be a table of several columns, and its text unless it is a workbook."""
    data = decompress(name, data)
    if is_zip(data):
        with open_zip(name, data) as archive:
            if WORKBOOK not in list_files(archive):
                raise GenlabError(f"{name} is not a table. Save it as CSV or .xlsx, or unpack it.")
        from genlab.corpus.formats.excel import read_workbook

        return read_workbook(name, data), None
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GenlabError(f"{name} is an old or locked Office file. Save it as CSV or .xlsx.")
    decoded = decode_text_file(name, data, encoding)
    if not decoded.text.strip():
        raise GenlabError(f"{name} is empty. Choose a file with text in it.")
    if table := read_json_table(name, decoded.text):
        return table, decoded
    lines = split_lines(name, decoded.text)
    separator = guess_separator(lines)
    if separator is None:
        raise GenlabError(
            f"{name} does not divide evenly into columns. Put a tab between the cells of each "
            "line, save the columns as CSV, or give it together with its translation's file."
        )
    return read_delimited(name, lines, separator), decoded


def _describe_column(column: int, names: tuple[str, ...]) -> str:
    number = f"column {column + 1}"
    return number if names[column].lower() == number else f"{number} ({names[column]})"


def _read_lines(file: tuple[str, bytes], encoding: str | None) -> tuple[list[str], Decoded]:
    """A file's tidy lines, without the blank ones at its end."""
    name, data = file
    if is_zip(data) or data.startswith(b"%PDF-"):
        raise GenlabError(f"{name} is not plain text. Save it as text, one sentence to a line.")
    # The two files share one encoding, which must not garble one that is in UTF-8.
    decoded = decode_text_file(name, data, None if is_utf8(data) else encoding)
    # Not `splitlines`, which also breaks at form feeds and U+2028, and so would shift the lines.
    lines = re.split("\r\n?|\n", decoded.text)
    check_table_size(name, lines=len(lines) - 1, cells=0)
    lines = [one_line(line) for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return lines, decoded


def _decoding_warnings(name: str, decoded: Decoded) -> tuple[str, ...]:
    guess = [decoded.guess.sentence] if decoded.guess and decoded.guess.is_doubtful else []
    return (*guess, *unreadable_characters(name, decoded.text))


def _clean_guess(decoded: Decoded | None) -> list[str]:
    guess = decoded and decoded.guess
    return [guess.sentence] if guess and not guess.is_doubtful else []


def _count_known(row: Row) -> int:
    """How many of a row's cells name a language or a role. Codes count only if all cells are."""
    cells = [cell.lower() for cell in row.filled]
    if all(map(LANGUAGE_CODE.fullmatch, cells)) and any(map(COMMON_CODE.fullmatch, cells)):
        return sum(bool(COMMON_CODE.fullmatch(cell)) or _is_heading(cell) for cell in cells)
    return sum(map(_is_heading, cells))


def _is_heading(cell: str) -> bool:
    """Whether a cell names a column, as "english", "source_text" or "text (fr)" does."""
    words = [word for word in re.split(r"[-\s\d_/()#:]+", cell) if word]
    words = [word for word in words if not COMMON_CODE.fullmatch(word)]
    return bool(words) and all(map(HEADINGS.fullmatch, words))


def guess_pair_columns(name: str, names: tuple[str, ...], rows: list[Row]) -> tuple[int, int]:
    """The first two columns of sentences. Failing that: labels, then numbers, then row numbers."""
    headings = [title.lower() for title in names]
    roles = next((pair for pair in ROLES if pair <= set(headings)), set())
    doubts = {}  # for each column, reasons to pass it over, the weightiest first
    for column, heading in enumerate(headings):
        cells = sample_column(rows, column)
        if not any(cells):
            continue
        texts = [cell for cell in cells if holds_words(cell)]
        if not texts and heading in roles:  # numbers that the header calls a source or a target
            texts = cells
        doubts[column] = (
            not texts and bool(ROW_NUMBER.fullmatch(heading)),
            not texts,
            len(texts) <= len(cells) / 2,
            all(map(LANGUAGE_CODE.fullmatch, texts)),
            len(set(texts)) <= len(texts) / 4,
        )
    if len(doubts) < 2:
        raise GenlabError(
            f"{name} does not have two columns of sentences. Give each sentence its translation."
        )
    source, target = sorted(sorted(doubts, key=lambda column: doubts[column])[:2])
    return source, target
