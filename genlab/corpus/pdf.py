"""A PDF's text layer -> prose."""

import threading
from contextlib import closing

import pypdfium2 as pdfium

from genlab.corpus.extract import Extract, check_size, damaged, left_out
from genlab.corpus.pages import join_lines, strip_margins
from genlab.errors import GenlabError
from genlab.wording import count

PDFIUM = threading.Lock()  # pdfium is not thread-safe, and each visitor has a thread
LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read_pdf(name: str, data: bytes) -> Extract:
    try:
        with PDFIUM:
            pages = _read_pages(name, data)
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
    text, rejoined = join_lines([line for body in bodies for line in body])
    notes = []
    if margins := sum(map(len, pages)) - sum(map(len, bodies)):
        notes.append(f"Left out {count(margins, 'line')} of page numbers and running heads.")
    notes += left_out({"blank or scanned page": pages.count([])})
    if rejoined:
        notes.append(f"Rejoined {count(rejoined, 'word')} broken at line ends.")
    return Extract(text, f"a PDF of {count(len(pages), 'page')}", notes)


def _read_pages(name: str, data: bytes) -> list[list[str]]:
    """Each page's lines. All is closed here, or the collector would close it outside the lock."""
    pages, size = [], 0
    with pdfium.PdfDocument(data) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as layer:
                text = layer.get_text_range()
            size += len(text)
            check_size(name, size)
            # pdfium writes U+FFFE in place of a hyphen and the line break after it.
            lines = text.replace("\ufffe", "-\n").splitlines()
            pages.append([line.strip() for line in lines if line.strip()])
    return pages
