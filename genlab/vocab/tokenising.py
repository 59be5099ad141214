"""Cutting a text into word tokens: runs of letters and digits, and single marks.

The patterns are written so that Python, JavaScript and the tokenizers library can all read them.
Each export takes them from here, and so gives a prompt the same indexes.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from genlab import limits
from genlab.vocab.broken_words import HYPHEN
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, GAP, SPACED_PHRASES, UNSPACED

LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]&&[^{UNSPACED}]]"
JOINER = "[\u200c\u200d]"  # Hindi and Persian shape letters with these, inside a word
FLAG = r"\p{Regional_Indicator}{2}"
KEYCAP = r"[0-9]\ufe0f?\u20e3"
# A picture with its skin tone, its style or the letters of a region's flag.
PICTURE = "\\p{Extended_Pictographic}[\\p{M}\\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
EMOJI = rf"{FLAG}|{KEYCAP}|{PICTURE}(?:\u200d{PICTURE}){{0,8}}"

LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
NOTHING = "(?!)"  # a pattern that never matches
BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
PHRASE_SCRIPT = regex.compile(f"[{SPACED_PHRASES}]")
CHUNK = regex.compile(r"(?s).{1,200000}[^ \n]{0,1000}")  # ends between words, if there are any


def token_pattern(options: VocabOptions) -> str:
    """A word, an emoji, or any other single character with its accents."""
    longest = limits.TOKEN_CHARACTERS
    inside = f"[{JOINER}{HYPHEN}]" if options.hyphens == "keep" else JOINER
    choices = [rf"[A-Za-z]{{1,{longest}}}(?=[ ,.\n])"]  # most words, matched more quickly
    if "emoji" in options.steps:
        choices.append(EMOJI)
    choices.append(rf"{LETTER}(?:{LETTER}|{inside}(?={LETTER})){{0,{longest - 1}}}")
    if options.hyphens == "keep":
        choices.append("--")
    return "|".join([*choices, r"[^ \n]\p{M}{0,8}"])


def marker_pattern(markers: Sequence[str]) -> str:
    """Any of the markers, longest first. END does not match inside FRIEND."""
    patterns = []
    for marker in sorted(markers, key=len, reverse=True):
        before = r"(?<![\p{L}\p{N}])" if marker[0].isalnum() else ""
        after = r"(?![\p{L}\p{N}])" if marker[-1].isalnum() else ""
        patterns.append(before + regex.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", marker) + after)
    return f"(?:{'|'.join(patterns) or NOTHING})"


def phrase_space_pattern(options: VocabOptions) -> str:
    """A space that works as punctuation, as in Thai, and so is a token."""
    pattern = f"(?<=[{SPACED_PHRASES}]) | (?=[{SPACED_PHRASES}])"
    return pattern if "phrase_spaces" in options.steps else NOTHING


def ligatures(options: VocabOptions) -> dict[str, str]:
    return LIGATURES if "ligatures" in options.steps else {}


def joins_broken_words(options: VocabOptions) -> bool:
    return "broken_words" in options.steps and not options.keep_lines


def plain_spelling(text: str, options: VocabOptions) -> str:
    """One spelling for letters that look the same: é as one character, and ﬁ as two."""
    text = unicodedata.normalize("NFC", text)
    for ligature, letters in ligatures(options).items():
        text = text.replace(ligature, letters)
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
    markers = marker_pattern(whole)
    if options.hyphens == "drop":
        text = regex.sub(f"{markers}(*SKIP)(*FAIL)|{HYPHEN}" if whole else HYPHEN, " ", text)
    text = _single_spaced(text, options)
    pattern = regex.compile(rf" ?(?:{token_pattern(options)})|\n", regex.V1)
    pieces = regex.split(f"( ?{markers})", text, flags=regex.V1) if whole else [text]
    for number, piece in enumerate(pieces):
        if number % 2:  # `split` puts the markers at the odd places
            yield piece
            continue
        if PHRASE_SCRIPT.search(piece):
            piece = regex.sub(phrase_space_pattern(options), GAP, piece)
        for chunk in CHUNK.finditer(piece):  # so that a long book is never one list of strings
            yield from pattern.findall(chunk[0])


def _single_spaced(text: str, options: VocabOptions) -> str:
    """One space between words, and a BREAK only where it is to be a token."""
    if options.keep_lines:
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return BREAK.join(" ".join(line.split()) for line in lines)
    paragraphs = (" ".join(paragraph.split()) for paragraph in BLANK_LINE.split(text))
    return (BREAK if options.keep_paragraphs else " ").join(filter(None, paragraphs))
