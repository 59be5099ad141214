"""Files for the person to save."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Mapping

import regex
import streamlit as st


def download(label: str, name: str, suffix: str, contents: Callable[[], bytes | str]) -> None:
    """A button whose file is made only when it is pressed."""
    file, key = file_name(name) + suffix, f"download {label} {name}"
    st.download_button(
        label, contents, file, key=key, on_click="ignore", icon=":material/download:"
    )


def file_name(name: str) -> str:
    """Letters and digits with their marks: in Hindi and Thai, those are the vowels."""
    return "-".join(regex.findall(r"[\p{L}\p{M}\p{N}_]+", name))[:80] or "genlab"


def as_zip(files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def as_csv(rows: Iterable[Mapping[str, object]]) -> bytes:
    """With a BOM, so that Excel reads the accents, and with no cell that would run as a formula."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    for number, row in enumerate(rows):
        if not number:
            writer.writerow(row)
        writer.writerow(map(_inert, row.values()))
    return stream.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    if not isinstance(cell, str) or len(cell.strip()) <= 1:  # a lone mark is no formula
        return cell
    return f"'{cell}" if regex.match(r"[\t\r\n]|\s*[-=+@＝＋－＠]", cell) else cell
