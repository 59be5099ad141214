"""Splitting a text into word tokens, with one regular expression.

    'It’s late, Anna.'  ->  it ’ s late , anna .

In English, the expression comes down to `\\w+|\\S`: a run of letters and digits, or any one mark.
Python, JavaScript and the tokenizers library can all read it, so each export takes it from here.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from genlab.common import limits
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import (
    BREAK,
    EMOJI,
    GAP,
    HYPHEN,
    LETTER,
    SPACED_PHRASES,
    UNK,
    Casing,
    lower,
)

JOINER = "[\u200c\u200d]"  # Hindi and Persian shape letters with these, inside a word
LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
PHRASE_SCRIPT = regex.compile(f"[{SPACED_PHRASES}]")
PHRASE_SPACE = rf"(?<=[{SPACED_PHRASES}]) (?=\S)|(?<=\S) (?=[{SPACED_PHRASES}])"
BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")


def token_pattern(options: VocabOptions) -> str:
    """The regular expression for one token. Of its choices, the first that matches wins."""
    longest = limits.TOKEN_CHARACTERS
    keeps_hyphens = options.hyphens == "keep"
    inside = f"[{JOINER}{HYPHEN}]" if keeps_hyphens else JOINER
    choices = [
        marker_pattern([*options.markers, UNK]),
        rf"[A-Za-z]{{1,{longest}}}(?=[ ,.\n])",  # an English word; this choice only halves the time
        EMOJI,
        rf"{LETTER}(?:{LETTER}|{inside}(?={LETTER})){{0,{longest - 1}}}",  # a word or a number
        *(["--"] if keeps_hyphens else []),
        r"[^ \t\n]\p{M}{0,8}",  # any other character, with its accents
        BREAK,
    ]
    return "|".join(choices)


def written_tokens(text: str, options: VocabOptions) -> Iterator[str]:
    """The tokens with their capitals and any space before: 'It is.' -> 'It', ' is', '.'"""
    if options.hyphens == "drop":
        text = replace_outside_markers(HYPHEN, " ", text, options)
    text = tidy_spaces(text, options)
    if PHRASE_SCRIPT.search(text):
        text = replace_outside_markers(PHRASE_SPACE, GAP, text, options)
    pattern = regex.compile(rf"[ \t]*+(?:{token_pattern(options)})", regex.V1)
    return map(regex.Match.group, pattern.finditer(text.rstrip(" \t"), concurrent=False))


def as_word(form: str, options: VocabOptions, casing: Casing) -> str:
    """' The' -> 'the'"""
    word = form.lstrip(" \t")
    if options.keep_case or word in options.markers or word == UNK:
        return word
    return lower(word, casing)


def split_typed(text: str, options: VocabOptions) -> list[str]:
    """The tokens of a prompt, as written."""
    return list(written_tokens(plain_spelling(text), options))


def plain_spelling(text: str) -> str:
    """One spelling for letters that look the same: é as one character, and ﬁ as two."""
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    for ligature, letters in LIGATURES.items():
        text = text.replace(ligature, letters)
    return text


def tidy_spaces(text: str, options: VocabOptions) -> str:
    """One space between words, and a BREAK only where it is to be a token.

    With capitals and lines kept, spaces and tabs stay too, since characters will spell them.
    """
    if not options.keep_lines:
        paragraphs = (" ".join(paragraph.split()) for paragraph in BLANK_LINE.split(text))
        return (BREAK if options.keep_paragraphs else " ").join(filter(None, paragraphs))
    text = text.replace("\r\n", BREAK).replace("\r", BREAK)
    if options.keep_case:
        return regex.sub(r"[[\s\x1c-\x1f]--[ \t\n]]", " ", text, flags=regex.V1)
    return BREAK.join(" ".join(line.split()) for line in text.split(BREAK))


def marker_pattern(markers: Sequence[str]) -> str:
    """Any of the markers, longest first. END does not match inside FRIEND."""
    patterns = []
    for marker in sorted(markers, key=len, reverse=True):
        before = r"(?<![\p{L}\p{N}])" if marker[0].isalnum() else ""
        after = r"(?![\p{L}\p{N}])" if marker[-1].isalnum() else ""
        patterns.append(before + regex.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", marker) + after)
    return f"(?:{'|'.join(patterns)})"


def replace_outside_markers(pattern: str, new: str, text: str, options: VocabOptions) -> str:
    if options.markers:
        pattern = f"{marker_pattern(options.markers)}(*SKIP)(*FAIL)|{pattern}"
    return regex.sub(pattern, new, text)


def tidy_markers(markers: Iterable[str]) -> tuple[str, ...]:
    """The typed markers, each once, and spelled as the text will be."""
    return tuple(dict.fromkeys(" ".join(plain_spelling(marker).split()) for marker in markers))
