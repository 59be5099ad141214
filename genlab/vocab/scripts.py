"""What splitting and decoding need to know about the world's writing and its capitals."""

from functools import lru_cache
from typing import Literal

import regex

BREAK = "\n"  # the token for a paragraph break or, where lines are kept, a line break
GAP = "\N{NO-BREAK SPACE}"  # the token for a space in Thai, where it works as punctuation
UNK = "<UNK>"
APOSTROPHES = ("'", "’")
TERMINALS = frozenset(".!?。！？।؟")  # the marks that end a sentence

# Scripts written without spaces between words. Each of their characters is a token.
SPACED_PHRASES = r"\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}"
UNSPACED = rf"\p{{sc=Han}}\p{{sc=Hiragana}}\p{{sc=Katakana}}ー{SPACED_PHRASES}"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]&&[^{UNSPACED}]]"  # of a word or a number

WORD, NUMBER, WIDE = "word", "number", "wide"
_CLASSES = regex.compile(
    rf"(?P<{WIDE}>[{UNSPACED}{GAP}\u3000-\u303f\uff00-\uff65])"
    rf"|(?P<{NUMBER}>\p{{N}})|(?P<{WORD}>\p{{L}}|\p{{M}}|(?i:{UNK}))"
)

Casing = Literal["latin", "turkish"]  # in Turkish, İ is the capital of i, and I that of ı

HYPHEN = r"[\-‐‑]"
FLAG = r"\p{Regional_Indicator}{2}"
KEYCAP = r"[0-9]\ufe0f?\u20e3"
# A picture with its skin tone, its style or the letters of a region's flag.
PICTURE = "\\p{Extended_Pictographic}[\\p{M}\\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
EMOJI = rf"{FLAG}|{KEYCAP}|{PICTURE}(?:\u200d{PICTURE}){{0,8}}"


@lru_cache(maxsize=1 << 16)
def token_class(token: str) -> str:
    """WORD, NUMBER or WIDE (unspaced scripts and their punctuation). A mark is its own class."""
    match = _CLASSES.match(token)
    return str(match.lastgroup) if match else token


@lru_cache(maxsize=1 << 16)
def is_mark(token: str) -> bool:
    return token_class(token) not in (WORD, NUMBER, WIDE)


def casing_of(text: str) -> Casing:
    """The text's way of pairing letters. Turkish writes ı about half as often as i."""
    small = text.count("ı") > text.count("i") / 10
    capital = text.count("İ") > (text.count("I") + text.count("i")) / 3
    return "turkish" if small or capital else "latin"


def lower(word: str, casing: Casing) -> str:
    if casing == "turkish":
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()  # Python alone would give i with a second dot


def upper(word: str, casing: Casing) -> str:
    return (word.replace("i", "İ") if casing == "turkish" else word).upper()


def capitalise(word: str, casing: Casing) -> str:
    word = lower(word, casing)
    if casing == "turkish" and word.startswith("i"):
        return "İ" + word[1:]
    return word.capitalize()
