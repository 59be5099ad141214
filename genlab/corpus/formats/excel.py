"""An Excel workbook -> the rows of its fullest sheet."""

import io
import re
import warnings
from contextlib import closing
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils.escape import unescape

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.limits import check_text_size
from genlab.common.zips import damaged, open_zip
from genlab.corpus.clean import one_line
from genlab.corpus.tables import Row, Table, check_table_size, tidy_row

CELL_TAG = re.compile(rb"<(?:x:)?c[ >]")
MARKUP_BYTES = 200  # the most that the tags around one cell and its row usually take


def read_workbook(name: str, data: bytes) -> Table:
    _check_size(name, data)
    try:
        sheets = _read_sheets(name, data)
    except GenlabError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a malformed workbook
        raise damaged(name) from error
    if not sheets:
        raise GenlabError(f"{name} has no sheet with cells that can be read. Save it as CSV.")
    chosen = max(sheets, key=lambda title: sum(len(row.filled) for row in sheets[title]))
    notes = []
    if others := [f"“{title}”" for title in sheets if title != chosen]:
        notes.append(f"Used the fullest sheet, “{chosen}”, and left out {', '.join(others)}.")
    return Table(rows=sheets[chosen], format="an Excel sheet", notes=notes)


def _check_size(name: str, data: bytes) -> None:
    """Count the cells without parsing them, so that a workbook past a limit is refused quickly."""
    cells = size = 0
    with open_zip(name, data) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".xml"):
                size += member.file_size
                with archive.open(member) as file:
                    while chunk := file.read(limits.MB):
                        cells += len(CELL_TAG.findall(chunk))
                        check_table_size(name, lines=0, cells=cells)
    check_text_size(name, size - MARKUP_BYTES * cells)


def _read_sheets(name: str, data: bytes) -> dict[str, list[Row]]:
    """The rows of each visible sheet that has any, all of one width."""
    sheets = {}
    cells = characters = 0
    # openpyxl warns of each feature that it would lose on saving.
    with warnings.catch_warnings(action="ignore"), closing(_open(data)) as workbook:
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs state a wrong size
            rows: list[Row] = []
            for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                texts = [_text_of(value) for value in values]
                cells += max(1, len(texts))
                characters += sum(map(len, texts))
                check_table_size(name, lines=len(rows), cells=cells)
                check_text_size(name, characters)
                row = tidy_row(Row(line, line, texts))
                if any(row.cells):
                    while not row.cells[-1]:
                        row.cells.pop()
                    rows.append(row)
            if rows:
                width = max(len(row.cells) for row in rows)
                check_table_size(name, lines=len(rows), cells=len(rows) * width)
                for row in rows:
                    row.cells.extend([""] * (width - len(row.cells)))
                sheets[one_line(sheet.title)] = rows
    return sheets


def _open(data: bytes) -> openpyxl.Workbook:
    return openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=True, keep_links=False
    )


def _text_of(value: Any) -> str:
    if value is None or value in ERROR_CODES:
        return ""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's own precision: 0.1 + 0.2 shows as 0.3
    return unescape(str(value))
