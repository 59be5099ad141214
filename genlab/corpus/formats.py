"""Choose one file's reader.

The contents decide. The name counts only for Markdown, CSV and TSV, which any prose can resemble.
Readers are imported when they are needed: training must run without their libraries.
"""

import re
from dataclasses import replace
from zipfile import ZipFile

from genlab.corpus.extract import Extract, Reading
from genlab.corpus.sizes import check_file_size
from genlab.corpus.subtitles import read_subtitles, subtitle_format
from genlab.corpus.tables.detection import WORKBOOK, find_table
from genlab.corpus.tables.text_column import read_column
from genlab.corpus.unsupported import decode_text_file, refuse_known_zip
from genlab.errors import GenlabError
from genlab.zips import is_zip, list_files, open_zip

EPUB_CONTAINER = "META-INF/container.xml"
WORD_BODY = re.compile(r"word/document\d*\.xml")  # Word on the web writes document2.xml
PDF_HEADER = b"%PDF-"
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")
HTML_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
HTML_LAST_TAG = re.compile(r"</(?:html|body|p|div|section|article|pre|h\d)>$", re.IGNORECASE)


def read_file(name: str, data: bytes, reading: Reading) -> Extract:
    check_file_size(name, len(data))
    if is_zip(data):
        return _read_zipped_document(name, data, reading)
    if _is_pdf(data):
        from genlab.corpus.pdf import read_pdf

        return read_pdf(name, data)
    decoded = decode_text_file(name, data, reading.encoding)
    extract = None if reading.as_typed else _read_structured(name, decoded.text, reading)
    extract = extract or Extract(name=name, format="plain text", text=decoded.text)
    return replace(
        extract, format=f"{extract.format} ({decoded.encoding})", encoding_guess=decoded.guess
    )


def is_document(archive: ZipFile) -> bool:
    """Whether a zip is one EPUB, Word document or workbook, and not a bundle of files."""
    paths = list_files(archive)
    return EPUB_CONTAINER in paths or WORKBOOK in paths or any(map(WORD_BODY.fullmatch, paths))


def _read_zipped_document(name: str, data: bytes, reading: Reading) -> Extract:
    with open_zip(name, data) as archive:
        members = list_files(archive)
        if EPUB_CONTAINER in members:
            from genlab.corpus.epub import read_epub

            return read_epub(name, archive, reading)
        if body := next(filter(WORD_BODY.fullmatch, members), None):
            from genlab.corpus.word_document import read_docx

            return read_docx(name, archive, body)
    if WORKBOOK in members:
        from genlab.corpus.tables.excel import read_workbook

        return read_column(name, read_workbook(name, data), reading.column)
    refuse_known_zip(name, members)
    raise GenlabError(f"{name} is a zip inside a zip or a folder. Unpack it first.")


def _read_structured(name: str, text: str, reading: Reading) -> Extract | None:
    if kind := subtitle_format(name, text):
        return read_subtitles(name, text, kind)
    if name.lower().endswith(MARKDOWN_SUFFIXES):
        from genlab.corpus.markdown import read_markdown

        return read_markdown(name, text)
    if table := find_table(name, text, reading.column):
        return read_column(name, table, reading.column)
    if _is_html(text.strip()):
        from genlab.corpus.html import read_html

        return read_html(name, text)
    return None


def _is_pdf(data: bytes) -> bool:
    """A BOM or a server's headers may come first. A text that mentions the header is not a PDF."""
    before, header, _ = data[:1024].partition(PDF_HEADER)
    if not header:
        return False
    return not before.removeprefix(b"\xef\xbb\xbf").strip() or b"startxref" in data[-1024:]


def _is_html(text: str) -> bool:
    """A page, or a part of one. A book that only mentions some tags is still plain text."""
    return text.startswith("<") and bool(
        HTML_PAGE.search(text[:4096]) or HTML_LAST_TAG.search(text[-16:])
    )
