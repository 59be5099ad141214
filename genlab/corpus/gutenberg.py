"""Leave out what Project Gutenberg wraps around a book.

Marker lines say where a book starts and ends, but not where its header starts or its licence
ends, and one file may hold several texts. So boilerplate is followed outward from each marker
only for as long as it keeps naming Gutenberg.
"""

import re
import string

from genlab.wording import count

# The rest of a marker: a title that may wrap once before its closing stars.
_TITLE = r"(?:[^*\n]{0,300}+(?:\n[^*\n]{1,200}+)?\*++|.{0,300})"
START = (
    rf"\*++ *+START OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG{_TITLE}"
    r"|\*++ ?END[* ]{1,3}THE SMALL PRINT(?:(?s:.{0,100}?)\*END\*++|.{0,100})"
)
END = (
    rf"\*++ *+END OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG{_TITLE}"
    r"|\**+(?-i:E)nd of (?:the |this )?Project Gutenberg.{0,300}+(?:\n *+[^*\n].{0,80}$)?"
)
MARKER = re.compile(rf"^ *+(?:(?P<start>{START})|(?P<end>{END}))", re.IGNORECASE | re.MULTILINE)
CREDIT = re.compile(
    r"\s*+(?:(?:This )?e-?(?:text|book) (?:was )?)?"
    r"(?:(?:produced|prepared|scanned|transcribed) by|transcribed from|an anonymous volunteer)"
    r"(?:(?s:.{0,500}?)\n *+\n|.{0,200}\n)",
    re.IGNORECASE,
)
TITLE_LINE = re.compile(r"^ *+Title ?: *+(.+)", re.MULTILINE)
TITLE_IN_BANNER = re.compile(
    r"Project Gutenberg(?:['’]s)? e-?(?:book|text),? (?:of )?([^*\[]{1,200}?)\s*(?:[*\[]|\n\n|$)",
    re.IGNORECASE,
)
SMALL_WORDS = re.compile(r"(?<=\w )(?:A|An|And|At|By|For|In|Of|On|Or|The|To)(?= )")
HEADER_CHARACTERS = 20_000
GUTENBERG = re.compile("gutenberg", re.IGNORECASE)
GUTENBERG_BACKWARD = re.compile("gutenberg"[::-1], re.IGNORECASE)
BLANK_LINE = re.compile(r"\n *+\n")
REACH = 5_000  # characters; no header or licence goes further without naming Gutenberg
SCRAP = 500  # characters; less than this outside the books is not a text of its own


def strip_gutenberg(text: str) -> tuple[str, list[str]]:
    """The text without its boilerplate, and a sentence on what went."""
    kept = []
    position, previous = 0, None
    for marker in MARKER.finditer(text):
        kept.append(_between(text[position : marker.start()], previous, marker.lastgroup))
        position, previous = marker.end(), marker.lastgroup
    if not kept:
        return text, []
    kept.append(_between(text[position:], previous, None))
    removed = count(len(text) - sum(map(len, kept)), "character")
    note = f"Left out Project Gutenberg's header, credits and licence: {removed}."
    return "\n\n".join(kept), [note]


def is_whole_ebook(text: str) -> bool:
    """Whether the text has both its start and its end."""
    return {marker.lastgroup for marker in MARKER.finditer(text)} == {"start", "end"}


def is_cut_short(text: str) -> bool:
    """Whether a START line has no end after it. Books with the old small print often have none."""
    is_open = False
    for marker in MARKER.finditer(text):
        if marker.lastgroup == "end":
            is_open = False
        elif "SMALL PRINT" not in marker[0].upper():
            is_open = True
    return is_open


def gutenberg_title(text: str) -> str:
    """From the header's Title line, the start marker or the opening banner; else empty."""
    marker = MARKER.search(text, 0, HEADER_CHARACTERS)
    if not marker or marker.lastgroup != "start":
        return ""
    header = text[: marker.start()]
    found = (
        TITLE_LINE.search(header)
        or TITLE_IN_BANNER.search(marker[0])
        or TITLE_IN_BANNER.search(header)
    )
    if not found or found[1].isdecimal():  # a marker may give only the book's number
        return ""
    if found[1].isupper():
        return SMALL_WORDS.sub(lambda word: word[0].lower(), string.capwords(found[1]))
    return found[1]


def _between(text: str, before: str | None, after: str | None) -> str:
    """What to keep between two markers, each "start", "end", or None for the file's edge."""
    if before == "start" and (credit := CREDIT.match(text)):
        text = text[credit.end() :]
    if before == "end":
        text = text[_boilerplate_length(text, GUTENBERG) :]
    if after == "start":  # a header is a licence read backward
        text = text[: len(text) - _boilerplate_length(text[::-1], GUTENBERG_BACKWARD)]
    outside = before != "start" and after != "end"
    return "" if outside and len(text.strip()) < SCRAP else text


def _boilerplate_length(text: str, name: re.Pattern[str]) -> int:
    """How far the opening paragraphs keep mentioning `name`."""
    end = 0
    while mention := name.search(text, end, end + REACH):
        end = mention.end()
    if not end:
        return 0
    paragraph_end = BLANK_LINE.search(text, end, end + SCRAP)
    return paragraph_end.start() if paragraph_end else max(end, text.find("\n", end, end + SCRAP))
