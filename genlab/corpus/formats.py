"""Choose a file's reader by its contents, so that its name changes nothing.

Readers are imported when they are needed: training must run without their libraries.
"""

import re

from genlab import limits
from genlab.corpus.decoding import decode
from genlab.corpus.extract import WAY_OUT, Extract
from genlab.errors import GenlabError
from genlab.zips import open_zip

UNSUPPORTED = {
    rb"\{\\rtf": "an RTF document",
    rb"\xd0\xcf\x11\xe0": "an old or password-locked Office document",
    rb".{60}BOOKMOBI|\xeaDRMION": "a Kindle book",
    rb".{0,200}<FictionBook": "a FictionBook",
    rb"AT&TFORM": "a DjVu scan",
    rb"%!PS": "a PostScript file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "a picture",
}
UNSUPPORTED_ZIPS = {
    "content.xml": "an OpenDocument file",
    "xl/workbook.xml": "an Excel workbook",
    "ppt/presentation.xml": "a PowerPoint presentation",
}
WORD_BODY = re.compile(r"word/document\d*\.xml")  # Word on the web writes document2.xml
HTML_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
HTML_LAST_TAG = re.compile(r"</(?:html|body|p|div|section|article|pre|h\d)>$", re.IGNORECASE)


def read_file(name: str, data: bytes) -> Extract:
    if len(data) > limits.FILE_BYTES:
        limit = limits.FILE_BYTES // limits.MB
        raise GenlabError(f"{name} is over the limit of {limit} MB for a file. Use a smaller one.")
    if data[:1024].lstrip().startswith(b"%PDF-"):
        from genlab.corpus.pdf import read_pdf

        return read_pdf(name, data)
    if data.startswith(b"PK\x03\x04"):
        return _read_zip(name, data)
    for signature, kind in UNSUPPORTED.items():
        if re.match(signature, data, re.DOTALL):
            raise _unsupported(name, kind)
    text, encoding = decode(name, data)
    if _is_html(text.strip()):
        from genlab.corpus.html import read_html

        return read_html(name, text, encoding)
    return Extract(text, f"plain text ({encoding})")


def _read_zip(name: str, data: bytes) -> Extract:
    with open_zip(name, data) as archive:
        members = archive.namelist()
        if "META-INF/container.xml" in members:
            from genlab.corpus.epub import read_epub

            return read_epub(name, archive)
        if body := next(filter(WORD_BODY.fullmatch, members), None):
            from genlab.corpus.word import read_docx

            return read_docx(name, archive, body)
    kinds = (kind for member, kind in UNSUPPORTED_ZIPS.items() if member in members)
    raise _unsupported(name, next(kinds, "a zip archive"))


def _is_html(text: str) -> bool:
    """A page, or a part of one. A book that only mentions some tags is still plain text."""
    return text.startswith("<") and bool(
        HTML_PAGE.search(text[:4096]) or HTML_LAST_TAG.search(text[-16:])
    )


def _unsupported(name: str, kind: str) -> GenlabError:
    return GenlabError(f"{name} is {kind}, which is not a supported type. {WAY_OUT}")
