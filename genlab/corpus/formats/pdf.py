"""A PDF's text layer -> prose, with its page numbers dropped and its lines rejoined."""

import ctypes
import re
import threading
from contextlib import closing, suppress
from itertools import pairwise
from statistics import median_low

import pypdfium2 as pdfium

from genlab.common.errors import GenlabError
from genlab.common.limits import check_text_size
from genlab.common.wording import count, left_out
from genlab.common.zips import damaged
from genlab.corpus.extract import Extract, Reading
from genlab.corpus.margins import SENTENCE_ENDS, Page, PrintedLine, margins_note, strip_margins
from genlab.vocab.hyphens import mend_broken_words

BREAK_AT_NUMBER = re.compile(r"(?<=\d-)\n(?=\w)|(?<=\w-)\n(?=\d)")  # its hyphen stays: "1914-18"
BLANK_LINE_GAP = 1.4  # times the usual distance between lines

PDFIUM = threading.Lock()  # pdfium is not thread-safe, and each visitor has a thread
LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def keep_lines(pages: list[Page]) -> str:
    """The lines as printed, with a blank line wherever the gap between two is wide."""
    gaps = [below.depth - above.depth for page in pages for above, below in pairwise(page)]
    usual_gap = median_low([gap for gap in gaps if gap > 0] or [0.0])
    lines = []
    for page in pages:
        for row, line in enumerate(page):
            if row and line.depth - page[row - 1].depth > BLANK_LINE_GAP * usual_gap:
                lines.append("")
            lines.append(line.text)
    return "\n".join(lines)


def join_lines(lines: list[str]) -> tuple[str, int]:
    """The lines as paragraphs, and how many broken words were made whole."""
    full = sorted(map(len, lines))[len(lines) * 3 // 4]
    text = "".join(line + ("\n\n" if _ends_paragraph(line, full) else "\n") for line in lines)
    [mended] = mend_broken_words([BREAK_AT_NUMBER.sub("", text)], is_typeset=True)
    return mended, text.count("\n") - mended.count("\n")


def _ends_paragraph(line: str, full: int) -> bool:
    """Whether a line is a paragraph's last, which stops short of the margin."""
    share = 0.92 if line.endswith(SENTENCE_ENDS) else 0.6
    return len(line) < share * full and not line.endswith("-")


def read_pdf(name: str, data: bytes, reading: Reading) -> Extract:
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
    notes = margins_note(sum(map(len, pages)) - sum(map(len, bodies)))
    notes += left_out({"blank or scanned page": pages.count([])})
    if rejoined and not reading.keep_lines:
        notes.append(f"Rejoined {count(rejoined, 'word')} broken at line ends.")
    return Extract(
        name=name,
        format=f"a PDF of {count(len(pages), 'page')}",
        text=text,
        lines=keep_lines(bodies),
        title=title,
        notes=notes,
    )


def _read_document(name: str, data: bytes) -> tuple[list[Page], str]:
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


def _read_lines(layer: pdfium.PdfTextPage) -> Page:
    lines, offset = [], 0
    # pdfium writes U+FFFE in place of a hyphen and the line break after it.
    for line in layer.get_text_range().replace("\ufffe", "\ufffe\n").splitlines(keepends=True):
        if text := line.replace("\ufffe", "-").strip():
            lines.append(PrintedLine(text, -_baseline(layer, offset)))
        offset += len(line.replace("\ufffe\n", "-").encode("utf-16-le", errors="replace")) // 2
    return lines


def _baseline(layer: pdfium.PdfTextPage, offset: int) -> float:
    """The height of the character at this offset, in UTF-16 units, of the page's text."""
    x, y = ctypes.c_double(), ctypes.c_double()
    index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
    pdfium.raw.FPDFText_GetCharOrigin(layer, index, x, y)
    return y.value
