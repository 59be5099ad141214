"""What genlab does to a typed text before it splits it, as a list of replacements.

JavaScript and the tokenizers library can both read these patterns, so the web page and the
transformers folder share them.
"""

from collections.abc import Iterator
from itertools import count

from genlab.vocab import UNK, Vocabulary
from genlab.vocab.scripts import GAP, HYPHEN
from genlab.vocab.split import LIGATURES, PHRASE_SPACE, marker_pattern

Replacement = tuple[str, str]  # a pattern, and what takes its place

BEGINNING, END = r"(?<![\s\S])", r"(?![\s\S])"
SPACE = r"[\p{White_Space}\x1c-\x1f]"
LINE_SPACE = rf"[{SPACE}&&[^\n]]"
# Private-use characters stand in for a paragraph break and for each marker while the rest changes.
PARAGRAPH, FIRST_MARKER = "\U000f0001", 0xF0002


def tidying(vocabulary: Vocabulary) -> Iterator[Replacement]:
    """These follow NFC. They leave a stand-in for each marker, so that lowercasing spares it."""
    yield from LIGATURES.items()
    for stand_in, marker in stand_ins(vocabulary):
        spaces = " " if vocabulary.is_exact else f"{SPACE}+"
        yield marker_pattern([marker]).replace(" ", spaces), stand_in
    yield from vocabulary.quote_swaps
    if vocabulary.options.hyphens == "drop":
        yield HYPHEN, " "
    yield from _spacing(vocabulary)
    yield PHRASE_SPACE, GAP


def stand_ins(vocabulary: Vocabulary) -> list[Replacement]:
    """These put the markers back."""
    markers = sorted([*vocabulary.options.markers, UNK], key=len, reverse=True)
    return list(zip(map(chr, count(FIRST_MARKER)), markers, strict=False))


def _spacing(vocabulary: Vocabulary) -> Iterator[Replacement]:
    options = vocabulary.options
    if options.keep_lines:
        yield r"\r\n?", "\n"
    if vocabulary.is_exact:
        yield rf"[{SPACE}&&[^\t\n]]", " "
        return
    if options.keep_lines:
        yield f"{LINE_SPACE}+", " "
        yield r" \n ?|\n ", "\n"
    else:
        yield rf"{BEGINNING}{SPACE}+|(?<!{SPACE}){SPACE}+(?<! ){END}", ""
        if options.keep_paragraphs:
            yield rf"(?<!{SPACE}){LINE_SPACE}*\n{LINE_SPACE}*\n{SPACE}*(?!{SPACE}|{END})", PARAGRAPH
        yield f"{SPACE}+", " "
        yield PARAGRAPH, "\n"
    # Among characters, the space that begins the next word is a token already.
    yield f"{BEGINNING} " if options.kind == "char" else f"{BEGINNING} | {END}", ""
