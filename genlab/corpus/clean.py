"""Cleaning a text: one spelling whichever program saved it, and no publisher's boilerplate.

Project Gutenberg's marker lines say where a book starts and ends, but not where its header starts
or its licence ends. So boilerplate is followed outward from each marker for as long as it keeps
naming Gutenberg. Aozora Bunko's notation goes too:

    ［＃５字下げ］一人｜麦藁帽《むぎわらぼう》を   ->   一人麦藁帽を
"""

import re
import string
import unicodedata
from collections.abc import Collection

import regex

from genlab.common.wording import count, left_out

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}m")  # a terminal's
# The two joiners, U+200C and U+200D, stay: they are part of the spelling in Persian and Hindi.
INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
LINE_END = re.compile(r"[\r\v\f\x85\u2028]")
ODD_SPACE = re.compile(r"[\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# No script stacks more marks than this on a letter, and NFC sorts a pile in quadratic time.
PILE_OF_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")
INDENT = re.compile(r"\n[ \t]++\S")
OLD_HYPHEN = re.compile(r"[¬⸗](?<=\w.)(?= *+$)", re.MULTILINE)  # as OCR and Fraktur have it

ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n")
ESCAPED_QUOTE = re.compile(r"""\\+(["'])""")
# In a program, a path or LaTeX, a backslash is meant: print("Hi\n"), C:\notes, \begin.
MEANT_BACKSLASH = re.compile(r"""\\[^nr"'\s]|\b[A-Z]:\\|\\n["'`](?!\w)""")
SPLIT_MARK = re.compile(r" ?@([-,.])@ ?")  # WikiText writes "five @-@ arch" and "1 @,@ 200"

BLOCK = re.compile(r"^(?: *+[^\n]++\n?)++", re.MULTILINE)  # the lines between blank lines
WIDEST_WRAP = 200  # characters; a longer line was never wrapped
LONGEST_PARAGRAPH = 20  # lines; a longer block may be several paragraphs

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
HEADER_CHARACTERS, LICENCE_CHARACTERS = 20_000, 30_000  # at most, as a rule
GUTENBERG = re.compile("gutenberg", re.IGNORECASE)
GUTENBERG_BACKWARD = re.compile("gutenberg"[::-1], re.IGNORECASE)
BLANK_LINE = re.compile(r"\n *+\n")
REACH = 5_000  # characters; no header or licence goes further without naming Gutenberg
SCRAP = 500  # characters; so little before a header or after a licence goes with it

# In a PDF from Archive of Our Own, nothing marks where a summary or an author's note ends.
AO3_TAGS = re.compile(
    r"\A.{0,500}?Posted\s+originally\s+on\s+the\s+Archive\s+of\s+Our\s+Own\s+at"
    r".{0,10000}?Chapters:\s+\d+/[\d?]+",
    re.DOTALL,
)
AO3_FAREWELL = re.compile(
    r"Please\s+drop\s+by\s+the\s+archive\s+and\s+comment.{0,99}\Z", re.I | re.S
)

# Chinese sets titles in the brackets that Aozora uses for ruby, so look for a surer sign first.
SIGN = re.compile("［＃|青空文庫作成ファイル|《》：ルビ|[一-鿿々]《[ぁ-ゖ]{1,30}》")
LEGEND = re.compile(
    r"^-{20,}+\s{1,9}[【［]テキスト中に現れる記号について.{0,3000}?^-{20,}+", re.M | re.S
)
COLOPHON = re.compile(r"^底本：(?:(?s:.{0,3000}?)ボランティアの皆さんです。|(?:.+\n?){1,30})", re.M)
RUBY = re.compile("《[^《》\n]{1,100}+》")
TYPESETTING_NOTE = re.compile("［＃[^［］\n]{1,300}+］")
# A character that Shift-JIS lacks is described, with its plane, row and cell in JIS X 0213.
RARE_CHARACTER = re.compile(r"※［＃[^［］\n]{0,100}?([12])-([1-8]?\d|9[0-4])-([1-8]?\d|9[0-4])］")


def tidy_characters(text: str) -> str:
    """NFC, LF line ends, plain spaces, and nothing that cannot be seen."""
    text = LINE_END.sub("\n", text.replace("\r\n", "\n").replace("\u2029", "\n\n"))
    text = COLOUR_CODE.sub("", text.replace("\xad\n", ""))  # a soft hyphen's word is mended
    text = ODD_SPACE.sub(" ", INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", PILE_OF_MARKS.sub(r"\1", text))


def one_line(text: str) -> str:
    return " ".join(tidy_characters(text).split())


def tidy_lines(text: str) -> str:
    """One space between words and no indents. Line breaks and blank lines stay as they are."""
    return re.sub("   *", " ", text).replace(" \n", "\n").replace("\n ", "\n").strip()


def indents_note(text: str) -> list[str]:
    lines = len(INDENT.findall(f"\n{text}"))
    return [f"Left out the indents of {count(lines, 'line')}."] if lines else []


def tidy_paragraphs(text: str) -> str:
    """One blank line between paragraphs, one space between words, and no indents."""
    paragraphs = (_split_block(block[0].rstrip()) for block in BLOCK.finditer(text))
    return tidy_lines("\n\n".join(paragraphs))


def _split_block(block: str) -> str:
    """Divide a block of lines into its paragraphs.

    Some books mark a paragraph by a new line or by an indent, not by a blank line.
    """
    lines = block.split("\n")
    if max(map(len, lines)) > WIDEST_WRAP:
        block = "\n\n".join(lines)
    elif len(lines) > LONGEST_PARAGRAPH and not all(line[0] == " " for line in lines):
        block = block.replace("\n ", "\n\n")
    return block


def undo_notation(text: str, markers: Collection[str]) -> tuple[str, list[str]]:
    """Read what other tools wrote for a line break, a hyphen and an unknown word."""
    text = OLD_HYPHEN.sub("-", text) if "¬" in text or "⸗" in text else text
    breaks = marks = unknown = 0
    if text.count("\\n") > 1 and text.count("\\n") > 2 * len(MEANT_BACKSLASH.findall(text)):
        text, breaks = ESCAPED_BREAK.subn("\n", ESCAPED_QUOTE.sub(r"\1", text))
    if re.search("@[-,.]@", text):
        text, marks = SPLIT_MARK.subn(r"\1", text)
    if "<unk>" not in markers:
        text, unknown = re.subn("<unk>", "<UNK>", text)
    found = {
        "\\n as a line break": breaks,
        "@-@ and the like as plain marks": marks,
        "<unk> as UNK": unknown,
    }
    return text, [f"Read {what}, {count(times, 'time')}." for what, times in found.items() if times]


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
    markers = list(MARKER.finditer(text, len(text) - LICENCE_CHARACTERS)) or MARKER.finditer(text)
    kinds = [marker.lastgroup for marker in markers if "SMALL PRINT" not in marker[0].upper()]
    return kinds[-1:] == ["start"]


def gutenberg_title(text: str) -> str:
    """The book's title, from its Gutenberg header, start marker or banner. Empty if it has none."""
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
    if after == "start":  # the same search finds a header, if the text is reversed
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


def strip_ao3(text: str) -> tuple[str, list[str]]:
    """The text without Archive of Our Own's tags and last line, and a sentence on what went."""
    tags = AO3_TAGS.match(text)
    if not tags:
        return text, []
    kept = AO3_FAREWELL.sub("", text[tags.end() :].rstrip())
    removed = count(len(text) - len(kept), "character")
    note = (
        f"Left out Archive of Our Own's tags and links: {removed}. "
        "To leave out the summary and the author's notes too, download the work as EPUB or HTML."
    )
    return kept, [note]


def strip_aozora(text: str) -> tuple[str, list[str]]:
    """The text without the notation, and a sentence on what went."""
    if not _is_aozora(text):
        return text, []
    text, legends = LEGEND.subn("", text)
    text, colophons = COLOPHON.subn("", text)
    text, readings = RUBY.subn("", text.replace("｜", ""))
    text, notes = TYPESETTING_NOTE.subn("", RARE_CHARACTER.sub(_look_up, text))
    return text, left_out(
        {
            "Aozora Bunko ruby reading": readings,
            "typesetting note": notes,
            "notation key": legends,
            "colophon": colophons,
        }
    )


def aozora_title(text: str) -> str:
    """The first line of a file that has Aozora Bunko's notation key or colophon; else empty."""
    if not (_is_aozora(text) and (LEGEND.search(text) or COLOPHON.search(text))):
        return ""
    first_line = text.lstrip().partition("\n")[0]
    return TYPESETTING_NOTE.sub("", RUBY.sub("", first_line.replace("｜", "")))


def _is_aozora(text: str) -> bool:
    """Looking for single characters first is many times faster, and rules out most books."""
    return any(mark in text for mark in "＃青《") and bool(SIGN.search(text))


def _look_up(note: re.Match[str]) -> str:
    plane, row, cell = map(int, note.groups())
    code = (b"\x8f" if plane == 2 else b"") + bytes([0xA0 + row, 0xA0 + cell])
    return code.decode("euc_jis_2004", errors="ignore")
