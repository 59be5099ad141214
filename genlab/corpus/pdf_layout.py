"""Undo typesetting: printed pages, each a list of lines, back to paragraphs."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
PAGE_NUMBER = re.compile(rf"[-–—\[( ]*+(?:[Pp]age )?(?:\d+(?: ?(?:of|/) ?\d+)?|{ROMAN})[-–—\]) ]*")
OUTER_NUMBER = re.compile(r"^\d{1,5}\b|\b\d{1,5}$")
HEADING = re.compile(r"(?:chapter|part|book|chapitre|kapitel|capítulo|глава) \d+", re.IGNORECASE)
WORD = re.compile(r"\w++(?:-\w++)?")
BROKEN_WORD = re.compile(r"\b(\w++)-\n(?=(\w+))")
SENTENCE_ENDS = tuple(".!?:…\"'”’»)。！？」")
BLANK_LINE_GAP = 1.4  # times the usual distance between lines


class PrintedLine(NamedTuple):
    text: str
    height: float  # of its baseline above the foot of the page


def strip_margins(pages: list[list[PrintedLine]]) -> list[list[PrintedLine]]:
    """Drop page numbers and running heads from the top and the foot of each page."""
    for _ in range(2):  # the number and the head may have a line each
        pages = _strip_edges(pages)
    return pages


def _strip_edges(pages: list[list[PrintedLine]]) -> list[list[PrintedLine]]:
    seen_on: defaultdict[str | int, set[int]] = defaultdict(set)
    for index, lines in enumerate(pages):
        for line in lines[:1] + lines[-1:]:
            for trait in _traits(line.text, index):
                seen_on[trait].add(index)

    def is_margin(line: str, index: int) -> bool:
        nearby = {index - 2, index - 1, index + 1, index + 2}  # left and right pages may differ
        repeats = (seen_on[trait] for trait in _traits(line, index))
        return bool(PAGE_NUMBER.fullmatch(line)) or any(
            len(indexes) >= min(3, len(pages)) and indexes & nearby for indexes in repeats
        )

    return [
        [
            line
            for row, line in enumerate(lines)
            if 0 < row < len(lines) - 1 or not is_margin(line.text, index)
        ]
        for index, lines in enumerate(pages)
    ]


def _traits(line: str, index: int) -> list[str | int]:
    """What a running head shares with others: its words, or a number in step with the pages."""
    numbers = [] if HEADING.fullmatch(line) else OUTER_NUMBER.findall(line)
    return [line, *(int(number) - index for number in numbers)]


def keep_lines(pages: list[list[PrintedLine]]) -> str:
    """The lines as printed, with a blank line wherever the gap between two is wide."""
    gaps = [above.height - below.height for page in pages for above, below in pairwise(page)]
    usual_gap = median_low([gap for gap in gaps if gap > 0] or [0.0])
    lines = []
    for page in pages:
        for row, line in enumerate(page):
            if row and page[row - 1].height - line.height > BLANK_LINE_GAP * usual_gap:
                lines.append("")
            lines.append(line.text)
    return "\n".join(lines)


def join_lines(lines: list[str]) -> tuple[str, int]:
    """The lines as paragraphs, and how many broken words were made whole."""
    full = sorted(map(len, lines))[len(lines) * 3 // 4]
    text = "".join(line + ("\n\n" if _ends_paragraph(line, full) else "\n") for line in lines)
    spellings = Counter(word[0] for word in WORD.finditer(text.lower()))

    def rejoin(broken: re.Match[str]) -> str:
        """The book's other lines tell whether this is "wonder-ful" or "tea-party"."""
        head, tail = broken.groups()
        usual = spellings[f"{head}-{tail}".lower()] > spellings[f"{head}{tail}".lower()]
        compound = head[-1].isdigit() or (head[-1].islower() and not tail[0].islower())
        return f"{head}-" if usual or compound else head

    return BROKEN_WORD.subn(rejoin, text)


def _ends_paragraph(line: str, full: int) -> bool:
    """A paragraph's last line stops short of the margin."""
    share = 0.92 if line.endswith(SENTENCE_ENDS) else 0.6
    return len(line) < share * full and not line.endswith("-")
