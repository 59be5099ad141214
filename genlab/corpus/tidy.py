"""One spelling for the same text, whichever program saved it."""

import io
import re
import unicodedata

import regex

# A soft hyphen takes its line break with it, and so mends the word. The two joiners, U+200C
# and U+200D, stay: they are part of the spelling in Persian and Hindi.
INVISIBLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m"  # a terminal's colour code
    r"|\xad\n?|[\x00-\x08\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)
LINE_END = re.compile(r"[\r\v\f\x85\u2028]")
ODD_SPACE = re.compile(r"[\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# No script stacks more marks than this on a letter, and NFC sorts a pile in quadratic time.
PILE_OF_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")

BLOCK = re.compile(r"^(?: *+[^\n]++\n?)++", re.MULTILINE)  # the lines between blank lines
WIDEST_WRAP = 200  # characters; a longer line was never wrapped
LONGEST_PARAGRAPH = 20  # lines; a longer block may be several paragraphs


def tidy_characters(text: str) -> str:
    """NFC, LF line ends, plain spaces, and nothing that cannot be seen."""
    text = LINE_END.sub("\n", text.replace("\r\n", "\n").replace("\u2029", "\n\n"))
    text = ODD_SPACE.sub(" ", INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", PILE_OF_MARKS.sub(r"\1", text))


def one_line(text: str) -> str:
    return " ".join(tidy_characters(text).split())


def tidy_lines(text: str) -> str:
    """One space between words and no indents. Line breaks and blank lines stay as they are."""
    return re.sub("  +", " ", text).replace(" \n", "\n").replace("\n ", "\n").strip()


def tidy_paragraphs(text: str) -> str:
    """One blank line between paragraphs, one space between words, and no indents."""
    tidy = io.StringIO()
    for block in BLOCK.finditer(text):
        tidy.write(_split_block(block[0].rstrip()))
        tidy.write("\n\n")
    return tidy.getvalue().rstrip()


def _split_block(block: str) -> str:
    """Some books mark a paragraph by a new line or by an indent, not by a blank line."""
    lines = block.split("\n")
    if max(map(len, lines)) > WIDEST_WRAP:
        block = "\n\n".join(lines)
    elif len(lines) > LONGEST_PARAGRAPH and not all(line[0] == " " for line in lines):
        block = block.replace("\n ", "\n\n")
    return tidy_lines(block)
