"""Oversized and lopsided files, each read in a process with capped memory and CPU time."""

import bz2
import gzip
import io
import lzma
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.limits import MB
from genlab.corpus import book_from_text, read_book
from genlab.corpus.extract import TAGS
from tests.corpus.builders import epub_of, pdf_of, read, word_xml, zip_of

CAPPED = """
import resource, sys
data = sys.stdin.buffer.read()
if sys.platform == "linux":  # macOS does not cap memory
    resource.setrlimit(resource.RLIMIT_AS, (len(data) + 300_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from genlab.corpus import read_book
from genlab.common.errors import GenlabError
try:
    print(read_book([(sys.argv[1], data)]).report[0])
except GenlabError as error:
    print(error)
"""


def read_capped(data, name="big"):
    pytest.importorskip("resource")
    command = [sys.executable, "-c", CAPPED, name]
    return subprocess.check_output(command, input=data, cwd=Path(__file__).parents[2]).decode()


def docx_stating(size, megabytes=1):
    """A document of so many megabytes, in a zip whose directory gives its size as `size`."""
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as member,
    ):
        member.writelines([bytes(MB)] * megabytes)
    data = bytearray(stream.getvalue())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


TOO_MUCH_TEXT = "is over the limit of 50 MB of text"
TOO_MANY_TAGS = "is over the limit of 1,000,000 tags"
REFUSED = {
    "text": (lambda: b"a" * (limits.TEXT_BYTES + 1), TOO_MUCH_TEXT),
    "file": (lambda: bytes(limits.FILE_BYTES + 1), "is over the limit of 200 MB for a file"),
    "repeated chapter": (lambda: epub_of("a" * MB, repeat=1000), TOO_MUCH_TEXT),
    "Word text": (lambda: docx_stating(60 * MB), TOO_MUCH_TEXT),
    "unpacked": (lambda: docx_stating(600 * MB), "unpacks to more than the limit of 500 MB"),
    "understated size": (lambda: docx_stating(100, megabytes=300), "is truncated or damaged"),
    "gzip": (lambda: gzip.compress(bytes(MB)) * 1_000, TOO_MUCH_TEXT),
    "bzip2": (lambda: bz2.compress(bytes(MB)) * 1_000, TOO_MUCH_TEXT),
    "xz": (lambda: lzma.compress(bytes(MB)) * 1_000, TOO_MUCH_TEXT),
    "XML tags": (lambda: b"<tale>" + b"<p/>" * TAGS + b"</tale>", TOO_MANY_TAGS),
    "members": (lambda: zip_of({str(n): "" for n in range(10_001)}), "holds more than 10,000"),
    "HTML tags": (lambda: b"<html>" + b"<p>a" * TAGS, TOO_MANY_TAGS),
    "EPUB tags": (lambda: epub_of("<p>a" * (TAGS // 10), repeat=10), TOO_MANY_TAGS),
    "Word tags": (lambda: zip_of({"word/document.xml": word_xml("<w:p/>" * TAGS)}), TOO_MANY_TAGS),
}
READ = {
    "no spaces": (lambda: b"a" * (10 * MB), 10 * MB),
    "only spaces": (lambda: b"a" + b" " * MB + b"b", 3),
    "distinct words": (lambda: b" ".join(b"%06d" % n for n in range(MB)), 7 * MB - 1),
    "pile of accents": (lambda: ("q" + "\u0301\u0323" * 200_000).encode(), 31),
    "nested entities": (lambda: b'[{"text": "&' + b"amp;" * 100_000 + b'c"}]', 2),
    "digits in XML": (lambda: b"<tale>" + b"1 " * 100_000 + b"x</tale>", 200_001),
    "RTF fonts": (lambda: rb"{\rtf1{\fonttbl" + rb"\f1\fcharset0 " * 10_000 + b"}ab}", 2),
    "stars": (lambda: b"*" * MB, MB),
    "huge margins": (lambda: b"<html>" + b"<p style='margin-top:99999em'>a" * 5000, 14_998),
}


@pytest.mark.parametrize("case", REFUSED)
def test_past_a_limit_a_file_is_refused(case):
    build, cause = REFUSED[case]
    assert read_capped(build()).startswith(f"big {cause}")


@pytest.mark.parametrize("case", READ)
def test_below_the_limits_a_lopsided_file_is_read(case):
    build, characters = READ[case]
    assert f": {characters:,} characters." in read_capped(build())


CUE = b"1\n00:00:01,000 --> 00:00:02,000\nHi"


@pytest.mark.parametrize("filling", [b"\n", b" \n", b" ", b"<", b"<a", b"{", b"7", b"< "])
def test_a_lopsided_subtitle_is_read(filling):
    assert "as subtitles" in read_capped(CUE + filling * MB + b"there\n")


def test_rows_that_each_open_a_quote_are_skipped_one_by_one():
    rows = b'1,a","b 1\n' * 200_000
    assert "as a table" in read_capped(b"id,text\n1,The ferry.\n" + rows + b"2,Low water.", "a.csv")


@pytest.mark.parametrize(
    ("columns", "rows", "cause"), [(6, 900_000, "5,000,000 cells"), (1_001, 4_900, "1,000 columns")]
)
def test_a_table_past_a_limit_is_refused(columns, rows, cause):
    assert cause in read_capped((b",".join([b"ab"] * columns) + b"\n") * rows, "a.csv")


def test_a_workbooks_tags_are_not_counted_as_its_text(monkeypatch):
    workbook = openpyxl.Workbook()
    for number in range(2_000):
        workbook.active.append([number, f"Row {number}."])
    workbook.save(stream := io.BytesIO())
    monkeypatch.setattr(limits, "TEXT_BYTES", 40_000)
    assert "2,000 rows" in read(stream.getvalue(), "a.xlsx").report[1]


def test_markdown_has_a_lower_limit():
    with pytest.raises(GenlabError, match=r"a\.md is over the limit of 10 MB for Markdown"):
        read(b"a" * (10 * MB + 1), "a.md")


def test_the_text_limit_holds_for_pastes_pdfs_and_files_together(monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 20)
    assert book_from_text("é" * 10).text == "é" * 10
    with pytest.raises(GenlabError, match="Pasted text is over the limit"):
        book_from_text("é" * 11)
    with pytest.raises(GenlabError, match="book is over the limit"):
        read(pdf_of(["The water was low."], ["The ferry was late."]))
    with pytest.raises(GenlabError, match=r"With b\.txt, the book is over the limit"):
        read_book([("a.txt", b"The water was low."), ("b.txt", b"The ferry was late.")])
