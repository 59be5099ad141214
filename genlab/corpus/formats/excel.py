"""An Excel workbook -> the rows of its fullest sheet."""

import io
import re
import warnings
from collections import defaultdict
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
from genlab.corpus.tables import Row, Table, check_table_size

CELL_TAG = re.compile(rb"<(?:x:)?c[ >]")
MARKUP_BYTES = 200  # the most that the tags around one cell and its row usually take


def read_workbook(name: str, data: bytes) -> Table:
    _check_size(name, data)
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that saving would lose
            sheets = _read_sheets(name, data)
    except GenlabError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a malformed workbook
        raise damaged(name) from error
    if not sheets:
        raise GenlabError(f"{name} has no sheet with cells that can be read. Save it as CSV.")
    chosen = max(sheets, key=lambda title: sum(len(row.filled) for row in sheets[title]))
    others = ", ".join(f"“{title}”" for title in sheets if title != chosen)
    notes = [f"Used the fullest sheet, “{chosen}”, and left out {others}."] if others else []
    return Table(name=name, rows=sheets[chosen], format="an Excel sheet", notes=notes)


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
                        check_table_size(name, cells=cells)
    check_text_size(name, size - MARKUP_BYTES * cells)


def _read_sheets(name: str, data: bytes) -> dict[str, list[Row]]:
    """The rows of each visible sheet that has any."""
    sheets = defaultdict(list)
    cells = characters = 0
    workbook = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=True, keep_links=False
    )
    with closing(workbook):
        for sheet in (each for each in workbook.worksheets if each.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs state a wrong size
            for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                row = Row(line, [_text_of(value) for value in values])
                cells += max(1, len(row.cells))
                characters += sum(map(len, row.cells))
                if row.filled:
                    while not row.cells[-1]:
                        row.cells.pop()
                    sheets[one_line(sheet.title)].append(row)
                check_table_size(name, lines=line if row.filled else 0, cells=cells)
                check_text_size(name, characters)
    return sheets


def _text_of(value: Any) -> str:
    if value is None or value in ERROR_CODES:
        return ""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's own precision: 0.1 + 0.2 shows as 0.3
    return unescape(str(value))
