"""Cutting a text into word tokens: runs of letters and digits, and single marks."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import regex

from genlab import limits
from genlab.vocab.broken_words import HYPHEN
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, GAP, SPACED_PHRASES, UNSPACED

LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
JOINER = "[\u200c\u200d]"  # Hindi and Persian shape letters with these, inside a word
FLAG = r"\p{Regional_Indicator}{2}"
KEYCAP = r"[0-9]\ufe0f?\u20e3"
# A picture with its skin tone, its style or the letters of a region's flag.
PICTURE = r"\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
EMOJI = rf"{FLAG}|{KEYCAP}|{PICTURE}(?:\u200d{PICTURE}){{0,8}}"

LIGATURE = regex.compile("[ﬀ-ﬆ]")
BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
PHRASE_SCRIPT = regex.compile(f"[{SPACED_PHRASES}]")
PHRASE_SPACE = regex.compile(f"(?<=[{SPACED_PHRASES}]) | (?=[{SPACED_PHRASES}])")
CHUNK = regex.compile(r"(?s).{1,200000}[^ \n]{0,1000}")  # ends between words, if there are any


def plain_spelling(text: str, options: VocabOptions) -> str:
    """One spelling for letters that look the same: é as one character, and ﬁ as two."""
    text = unicodedata.normalize("NFC", text)
    if options.rules > 1:
        text = LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return text


def tidy_markers(markers: Iterable[str]) -> tuple[str, ...]:
    """Markers as people type them -> each once, spelled as the text will be."""
    typed = (marker.encode(errors="replace").decode() for marker in markers)
    plain = (" ".join(plain_spelling(marker, VocabOptions()).split()) for marker in typed)
    return tuple(dict.fromkeys(plain))


def written_tokens(text: str, options: VocabOptions, whole: Sequence[str]) -> Iterator[str]:
    """The tokens with their capitals and any space before: 'It is.' -> 'It', ' is', '.'

    Each string in `whole` is one token, wherever it stands.
    """
    markers = _any_of(whole)
    if options.hyphens == "drop":
        text = regex.sub(f"{markers}(*SKIP)(*FAIL)|{HYPHEN}" if whole else HYPHEN, " ", text)
    text = _single_spaced(text, options)
    pattern = _token_pattern(keep_hyphens=options.hyphens == "keep", emoji=options.rules > 1)
    pieces = regex.split(f"( ?{markers})", text, flags=regex.V1) if whole else [text]
    for number, piece in enumerate(pieces):
        if number % 2:  # `split` puts the markers at the odd places
            yield piece
            continue
        if options.rules > 1 and PHRASE_SCRIPT.search(piece):
            piece = PHRASE_SPACE.sub(GAP, piece)
        for chunk in CHUNK.finditer(piece):  # so that a long book is never one list of strings
            yield from pattern.findall(chunk[0])


def _single_spaced(text: str, options: VocabOptions) -> str:
    """One space between words, and a BREAK only where it is to be a token."""
    if options.keep_lines:
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return BREAK.join(" ".join(line.split()) for line in lines)
    paragraphs = (" ".join(paragraph.split()) for paragraph in BLANK_LINE.split(text))
    return (BREAK if options.keep_paragraphs else " ").join(filter(None, paragraphs))


@cache
def _token_pattern(*, keep_hyphens: bool, emoji: bool) -> regex.Pattern[str]:
    longest = limits.TOKEN_CHARACTERS
    inside = f"[{JOINER}{HYPHEN}]" if keep_hyphens else JOINER
    choices = [rf"[A-Za-z]{{1,{longest}}}+(?=[ ,.\n])"]  # most words, matched more quickly
    if emoji:
        choices.append(EMOJI)
    choices.append(rf"{LETTER}(?:{LETTER}|{inside}(?={LETTER})){{0,{longest - 1}}}")
    if keep_hyphens:
        choices.append("--")
    choices.append(r"[^ \n]\p{M}{0,8}")  # any other character, with its accents
    return regex.compile(rf" ?(?:{'|'.join(choices)})|\n", regex.V1)


def _any_of(markers: Sequence[str]) -> str:
    """A pattern that tries the longest first. END does not match inside FRIEND."""
    patterns = []
    for marker in sorted(markers, key=len, reverse=True):
        before = r"(?<![\p{L}\p{N}])" if marker[0].isalnum() else ""
        after = r"(?![\p{L}\p{N}])" if marker[-1].isalnum() else ""
        patterns.append(before + regex.escape(marker) + after)
    return f"(?:{'|'.join(patterns)})"
