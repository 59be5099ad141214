"""What splitting and decoding need to know about the world's writing."""

from functools import lru_cache

import regex

BREAK = "\n"  # the token for a paragraph break or, where lines are kept, a line break
GAP = "\N{NO-BREAK SPACE}"  # the token for a space in Thai, where it works as punctuation
UNK = "<UNK>"  # no book splits into this token, so the word "UNK" stays a word

# Scripts written without spaces between words. Each of their characters is a token.
SPACED_PHRASES = r"\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}"
UNSPACED = rf"\p{{sc=Han}}\p{{sc=Hiragana}}\p{{sc=Katakana}}ー{SPACED_PHRASES}"

WORD, NUMBER, WIDE = "word", "number", "wide"
_CLASSES = regex.compile(
    rf"(?P<{WIDE}>[{UNSPACED}{GAP}\u3000-\u303f\uff00-\uff65])"
    rf"|(?P<{NUMBER}>\p{{N}})|(?P<{WORD}>\p{{L}}|\p{{M}}|{UNK})"
)


@lru_cache(maxsize=1 << 16)
def token_class(token: str) -> str:
    """WORD, NUMBER or WIDE (unspaced scripts and their punctuation). A mark is its own class."""
    match = _CLASSES.match(token)
    return str(match.lastgroup) if match else token


@lru_cache(maxsize=1 << 16)
def is_mark(token: str) -> bool:
    return token_class(token) not in (WORD, NUMBER, WIDE)
