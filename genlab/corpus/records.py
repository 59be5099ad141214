"""Undoing what an app's export does to its records: their encoding, and their order."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

import regex

from genlab.corpus.stamps import DATE

# Only HTML's commonest tags: in "press <Enter>" or "x <y and z> 1" the brackets are text.
ATTRIBUTES = r"""(?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+/?>"""
LINE_TAG = re.compile(rf"(?:<br{ATTRIBUTES}|</li>)\n?", re.IGNORECASE)
BLOCKS = "p|div|blockquote|pre|ul|ol|hr|h[1-6]|table|thead|tbody|t[rdh]|section|article|figcaption"
BLOCK_TAG = re.compile(rf"(?:</?(?:{BLOCKS}){ATTRIBUTES}\s*+)++", re.IGNORECASE)
INLINE_TAG = re.compile(
    rf"</?(?:a|b|i|u|em|strong|span|font|small|cite|code|sub|sup|img|iframe|li|figure){ATTRIBUTES}"
    r"|<!--[^<>]*+>|<(script|style)\b[^<]*+</\1>",
    re.IGNORECASE,
)
SURELY_HTML = re.compile(r"</\w+>|<(?:br|hr|img)\b", re.IGNORECASE)
# ftfy undoes one layer of "&amp;amp;amp;" at a time, which is quadratic in their number.
NESTED_AMPERSAND = re.compile(r"&(?:amp;|#0*38;|#x0*26;){2,}", re.IGNORECASE)

DATED = regex.compile(rf"{DATE}|\w{{3}} \w{{3}} +\d\d? \d\d:\d\d:\d\d (?:\S+ )?\d{{4}}")
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[-+][\d:]+)?)?")
# Seconds since 1970, or thousandths and less; or a spreadsheet's count of days.
COUNTED = re.compile(r"(?:\d{9,19}|[34]\d{4})(?:\.\d+)?")
TIME_HEADING = re.compile(
    r"time|(?<![a-z])(?:dat[eu]|sent\b|ts\b)|created|posted|utc", re.IGNORECASE
)
LATER_HEADING = re.compile(r"edit(?!ion)|updat|modif|birth", re.IGNORECASE)
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?")
LONGEST_DATE = 60  # characters
DATED_SHARE = 0.75  # of the records
DAY_OR_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]\d\d")
YEAR_MONTH_DAY = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")


def repair(cell: str) -> str:
    """A cell as it was typed: "CafÃ© &amp; <b>tea</b>" -> "Café & tea"."""
    cell = without_tags(cell)
    if cell.isascii() and "&" not in cell:  # most cells, and many times faster
        return cell
    import ftfy

    return ftfy.fix_text(
        NESTED_AMPERSAND.sub("&amp;", cell),
        unescape_html=True,
        uncurl_quotes=False,
        fix_latin_ligatures=False,
        fix_character_width=False,
        fix_line_breaks=False,
        remove_control_chars=False,
        normalization=None,
    )


def without_tags(text: str) -> str:
    """A post's words, if it was stored as HTML."""
    if not SURELY_HTML.search(text):
        return text
    return BLOCK_TAG.sub("\n\n", INLINE_TAG.sub("", LINE_TAG.sub("\n", text)))


def holds_dates(heading: str, sample: Sequence[str]) -> bool:
    """Whether a column tells when nearly every record was written."""
    if LATER_HEADING.search(heading):
        return False
    dates = sum(len(cell) <= LONGEST_DATE and bool(DATED.match(cell)) for cell in sample)
    if TIME_HEADING.search(heading):  # under any other heading, a long number is an id
        dates += sum(bool(COUNTED.fullmatch(cell)) for cell in sample)
    return dates >= DATED_SHARE * len(sample)


def read_times(dates: Sequence[str]) -> list[float] | None:
    """Each date as a number. None if they cannot be read, or their order is in doubt.

    01/02/2024 may have its day or its month first. Another date, such as 13/02/2024, settles it.
    """
    numeric = [found for found in map(DAY_OR_MONTH.match, dates) if found]
    if any(int(found[1]) > 12 or found[2] == "." for found in numeric):
        return _times(dates, day_first=True)
    times = _times(dates, day_first=False)
    if times and numeric and not any(int(found[3]) > 12 for found in numeric):
        others = _times(dates, day_first=True)
        if not others or oldest_first(others) != oldest_first(times):
            return None
    return times


def oldest_first(times: Sequence[float]) -> list[int]:
    """The records' positions in order of time. Records of one day follow the file's direction."""
    positions = list(range(len(times)))
    steps = [after > before for before, after in pairwise(times) if after != before]
    if sum(steps) < len(steps) / 2:
        positions.reverse()
    return sorted(positions, key=times.__getitem__)


def _times(dates: Sequence[str], *, day_first: bool) -> list[float] | None:
    """A record without a date takes the time of the one before it."""
    times = [_time(date, day_first) for date in dates]
    known = [time for time in times if time is not None]
    if len(known) < DATED_SHARE * len(times):
        return None
    filled = [known[0]]
    for time in times:
        filled.append(filled[-1] if time is None else time)
    return filled[1:]


def _time(date: str, day_first: bool) -> float | None:
    from dateutil import parser

    if COUNTED.fullmatch(date):  # only the order matters, so any unit will do
        return float(date)
    date = YEAR_MONTH_DAY.sub(r"\1-\2-\3 ", date[:LONGEST_DATE])
    day_first = day_first and not date[:4].isdigit()  # or dateutil reads 2024-03-04 as 3 April
    with suppress(ValueError, ArithmeticError):
        if ISO.fullmatch(date):  # the commonest kind, and many times faster
            moment = datetime.fromisoformat(date)
        else:
            moment = parser.parse(date, dayfirst=day_first, tzinfos=lambda _, offset: offset or 0)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
