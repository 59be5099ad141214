"""Telling a table from prose, and choosing its reader."""

import re

from genlab.corpus.decoding import Decoded
from genlab.corpus.tables.delimited import (
    evenness,
    first_rows,
    guess_separator,
    read_delimited,
    split_lines,
)
from genlab.corpus.tables.headings import find_header, is_heading
from genlab.corpus.tables.json_lines import read_json_table
from genlab.corpus.tables.rows import SEPARATORS, Row, Table, holds_words, sample_column
from genlab.corpus.unsupported import decode_text_file
from genlab.errors import GenlabError
from genlab.zips import is_zip, list_files, open_zip

WORKBOOK = "xl/workbook.xml"
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
SAMPLE_CHARACTERS = 100_000
QUOTED = re.compile(r'"[^"]*"')


def read_table(name: str, data: bytes, encoding: str | None = None) -> tuple[Table, Decoded | None]:
    """A file that must be a table of several columns, and its text unless it is a workbook."""
    if is_zip(data):
        with open_zip(name, data) as archive:
            if WORKBOOK not in list_files(archive):
                raise GenlabError(f"{name} is not a table. Save it as CSV or .xlsx, or unpack it.")
        from genlab.corpus.tables.excel import read_workbook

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


def find_table(name: str, text: str, column: str | None) -> Table | None:
    """The table in a text that may as well be prose or a list; None if it is one of those."""
    if table := read_json_table(name, text):
        return table
    if not text.strip():
        return None
    if name.lower().endswith(DELIMITED_SUFFIXES):
        lines = split_lines(name, text)
        if separator := _header_separator(lines) or _cell_separator(lines):
            return read_delimited(name, lines, separator)
        table = read_delimited(name, lines, "\t")
        return table if column or _is_one_column(table, lines) else None

    # Under any other name it takes a header and even rows, or the person's word.
    sample = split_lines(name, text[:SAMPLE_CHARACTERS])
    separator = _header_separator(sample)
    if not (separator and _divides_exactly(sample, separator)):
        separator = _cell_separator(sample) if column else None
    return read_delimited(name, split_lines(name, text), separator) if separator else None


def _header_separator(lines: list[str]) -> str | None:
    """The separator that divides the first line into short names, most of them usual headings."""
    first = next((line for line in lines if line.strip()), "")
    for separator in SEPARATORS:
        for row in first_rows([first], separator):
            headings = sum(map(is_heading, row.cells))
            if len(row.cells) > 1 and headings >= len(row.filled) / 2 and find_header([row]):
                return separator
    return None


def _divides_exactly(lines: list[str], separator: str) -> bool:
    rows = first_rows(lines, separator)
    even = len(rows) >= 3 and evenness(rows) >= 0.95
    return even and not _is_punctuation(lines, separator)


def _cell_separator(lines: list[str]) -> str | None:
    separator = guess_separator(lines)
    if separator and _is_punctuation(lines, separator):
        return separator if _has_number_column(first_rows(lines, separator)) else None
    return separator


def _is_punctuation(lines: list[str], separator: str) -> bool:
    """In prose a space follows a comma. Programs write the next cell straight after it."""
    filled = [line for line in lines[:1_000] if line.strip()]
    if separator == "\t" or all(line.endswith(f"{separator}\n") for line in filled):
        return False
    unquoted = QUOTED.sub('"', "".join(filled))
    spaced = re.findall(rf"""{re.escape(separator)}[”’']*\s(?!")""", unquoted)
    return len(spaced) >= 0.7 * unquoted.count(separator)


def _has_number_column(rows: list[Row]) -> bool:
    for column in range(len(rows[-1].cells)):
        cells = sample_column(rows, column)
        if sum(bool(cell) and not holds_words(cell) for cell in cells) >= 0.8 * len(cells):
            return True
    return False


def _is_one_column(table: Table, lines: list[str]) -> bool:
    """A spreadsheet's single column has a heading, or quotes around its cells with commas."""
    rows = [row for row in table.rows if row.filled]
    was_unquoted = any(
        lines[row.line - 1].startswith('"') and not row.cell(0).startswith('"') for row in rows
    )
    return bool(rows) and (was_unquoted or find_header(rows) is not None)
