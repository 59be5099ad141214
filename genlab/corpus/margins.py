"""Leaving out page numbers and running heads, in a PDF or in plain text that was made from one."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from genlab.common.wording import count

ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
PAGE_NUMBER = re.compile(rf"[-–—\[( ]*+(?:[Pp]age )?(?:\d+(?: ?(?:of|/) ?\d+)?|{ROMAN})[-–—\]) ]*")
NUMBER = re.compile(r"\b\d{1,5}\b")
HEADING = re.compile(r"(?:chapter|part|book|chapitre|kapitel|capítulo|глава) \d+", re.IGNORECASE)
SENTENCE_ENDS = tuple(".!?:…\"'”’»)。！？」")
SAYS_PAGE = re.compile(r"\bpage\W*\d", re.IGNORECASE)
WIDEST_HEAD = 150  # characters
SHORTEST_PAGE, LONGEST_PAGE = 200, 10_000


class PrintedLine(NamedTuple):
    text: str
    depth: float  # how far down it stands: in points in a PDF, or in lines in plain text


Page = list[PrintedLine]


def strip_margins(pages: list[Page]) -> list[Page]:
    """Drop page numbers and running heads from the top and the foot of each page."""
    for _ in range(2):  # the number and the head may have a line each
        pages = _strip_edges(pages)
    return pages


def margins_note(lines: int) -> list[str]:
    return [f"Left out {count(lines, 'line')} of page numbers and running heads."] if lines else []


def _strip_edges(pages: list[Page]) -> list[Page]:
    seen_on: defaultdict[object, set[int]] = defaultdict(set)
    for index, lines in enumerate(pages):
        for line in lines[:1] + lines[-1:]:
            for trait in _traits(line.text, index):
                seen_on[trait].add(index)

    def is_margin(line: str, index: int) -> bool:
        nearby = set(range(index - 4, index + 5))  # left and right pages may differ
        repeats = (len(seen_on[trait] & nearby) for trait in _traits(line, index))
        return bool(PAGE_NUMBER.fullmatch(line)) or max(repeats) >= (2 if len(pages) < 3 else 3)

    return [
        [
            line
            for row, line in enumerate(lines)
            if 0 < row < len(lines) - 1 or not is_margin(line.text, index)
        ]
        for index, lines in enumerate(pages)
    ]


def _traits(line: str, index: int) -> list[object]:
    """What a running head shares with others: its words, or a number in step with the pages."""
    traits: list[object] = [line]
    for number in [] if HEADING.fullmatch(line) else NUMBER.finditer(line[:WIDEST_HEAD]):
        is_outermost = number.start() == 0 or number.end() == len(line)
        traits.append((int(number[0]) - index, "" if is_outermost else NUMBER.sub("", line)))
    return traits


def strip_text_margins(text: str) -> tuple[str, list[str]]:
    """Plain text without its margins. Its pages end at form feeds, or else at their numbers."""
    tails = Counter(NUMBER.sub("", tail) for tail in re.findall("[0-9].*", text))
    if "\f" not in text and sum(n for n in tails.values() if n > 2) < len(text) / LONGEST_PAGE:
        return text, []  # as with nearly every book, and many times faster
    lines = text.replace("\f", "\n\f\n").split("\n")
    printed = [
        PrintedLine(line.strip(" "), row) for row, line in enumerate(lines) if line.strip(" ")
    ]
    ends = [at for at, line in enumerate(printed) if line.text == "\f"] or _page_numbers(printed)
    if len(ends) < 2:
        return text.replace("\f", "\n"), []
    pages = [printed[start + 1 : end] for start, end in pairwise([-1, *ends, len(printed)])]
    bodies = [body for body in strip_margins(pages) if body]
    removed = sum(line.text != "\f" for line in printed) - sum(map(len, bodies))

    pieces = []
    for body in bodies:
        pieces += lines[int(body[0].depth) : int(body[-1].depth) + 1]
        if body[-1].text.endswith(SENTENCE_ENDS):  # or else the paragraph goes on overleaf
            pieces.append("")
    return "\n".join(pieces), margins_note(removed)


def _page_numbers(lines: Page) -> list[int]:
    """The positions of the lines that number the pages: those that differ only in a number."""
    alike = defaultdict(list)
    for position, line in enumerate(lines):
        if len(line.text) <= WIDEST_HEAD and NUMBER.search(line.text):
            alike[NUMBER.sub("0", line.text)].append(position)
    return sorted(at for group in alike.values() if _number_pages(lines, group) for at in group)


def _number_pages(lines: Page, positions: list[int]) -> bool:
    """Whether these lines count up, a page apart. Unlike headings, they often split a sentence."""
    if len(positions) < 3:
        return False
    numbers = [sum(map(int, NUMBER.findall(lines[at].text))) for at in positions]
    in_step = sum(after - before in (1, 2) for before, after in pairwise(numbers))
    if in_step < 0.6 * len(positions):
        return False
    sizes = [sum(len(line.text) for line in lines[a + 1 : b]) for a, b in pairwise(positions)]
    usual = median(sizes)
    if usual < SHORTEST_PAGE or median(abs(size - usual) for size in sizes) > 0.2 * usual:
        return False
    splits = sum(
        _splits_sentence(lines[max(at - 2, 0) : at], lines[at + 1 : at + 3]) for at in positions
    )
    return splits >= len(positions) / 4 or bool(SAYS_PAGE.search(lines[positions[0]].text))


def _splits_sentence(above: Page, below: Page) -> bool:
    """Whether a sentence of prose runs on from the lines above a margin to those below it."""
    is_prose = any(re.search(r"[.!?]\W* \w", line.text) for line in above + below)
    is_open = bool(above) and not above[-1].text.endswith(SENTENCE_ENDS)
    return is_prose and is_open and any(line.text[0].islower() for line in below)
