"""A PDF's text layer -> prose."""

import ctypes
import threading
from contextlib import closing, suppress

import pypdfium2 as pdfium

from genlab.corpus.extract import Extract, left_out
from genlab.corpus.pdf_layout import PrintedLine, join_lines, keep_lines, strip_margins
from genlab.corpus.sizes import check_text_size
from genlab.errors import GenlabError
from genlab.wording import count
from genlab.zips import damaged

PDFIUM = threading.Lock()  # pdfium is not thread-safe, and each visitor has a thread
LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read_pdf(name: str, data: bytes) -> Extract:
    try:
        with PDFIUM:
            pages, title = _read_document(name, data)
    except pdfium.PdfiumError as error:
        if error.err_code in LOCKED:
            raise GenlabError(f"{name} is locked with a password. Use an unlocked copy.") from error
        raise damaged(name) from error
    bodies = strip_margins(pages)
    # A scan may still have a typed cover sheet or stamped page numbers.
    if sum(map(bool, bodies)) <= len(pages) / 10:
        raise GenlabError(
            f"{name} is a scanned PDF: its pages have no text layer. Run OCR on it first."
        )
    text, rejoined = join_lines([line.text for body in bodies for line in body])
    notes = []
    if margins := sum(map(len, pages)) - sum(map(len, bodies)):
        notes.append(f"Left out {count(margins, 'line')} of page numbers and running heads.")
    notes += left_out({"blank or scanned page": pages.count([])})
    rejoining = []
    if rejoined:
        rejoining.append(f"Rejoined {count(rejoined, 'word')} broken at line ends.")
    return Extract(
        name=name,
        format=f"a PDF of {count(len(pages), 'page')}",
        text=text,
        lines=keep_lines(bodies),
        title=title,
        notes=notes,
        paragraph_notes=rejoining,
    )


def _read_document(name: str, data: bytes) -> tuple[list[list[PrintedLine]], str]:
    """Each page's lines, and the title.

    All is closed here, or the garbage collector would close it outside the lock.
    """
    pages, size, title = [], 0, ""
    with pdfium.PdfDocument(data) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as layer:
                pages.append(_read_lines(layer))
            size += sum(len(line.text) + 1 for line in pages[-1])
            check_text_size(name, size)
        with suppress(UnicodeError):
            title = document.get_metadata_value("Title")
    return pages, title


def _read_lines(layer: pdfium.PdfTextPage) -> list[PrintedLine]:
    lines, offset = [], 0
    # pdfium writes U+FFFE in place of a hyphen and the line break after it.
    for line in layer.get_text_range().replace("\ufffe", "\ufffe\n").splitlines(keepends=True):
        if text := line.replace("\ufffe", "-").strip():
            lines.append(PrintedLine(text, _baseline(layer, offset)))
        offset += len(line.replace("\ufffe\n", "-").encode("utf-16-le", errors="replace")) // 2
    return lines


def _baseline(layer: pdfium.PdfTextPage, offset: int) -> float:
    """The height of the character at this offset, in UTF-16 units, of the page's text."""
    x, y = ctypes.c_double(), ctypes.c_double()
    index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
    pdfium.raw.FPDFText_GetCharOrigin(layer, index, x, y)
    return y.value
