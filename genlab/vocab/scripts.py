"""What splitting and decoding need to know about the world's writing."""

from functools import lru_cache

import regex

PARAGRAPH = "\n"  # the token for a paragraph break
UNK = "<UNK>"  # no text splits into this token, so the word "UNK" stays a word

# Scripts written without spaces between words. Each of their characters is a token.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"

WORD, NUMBER, WIDE = "word", "number", "wide"
_SHAPES = regex.compile(
    rf"(?P<{WIDE}>[{UNSPACED}\u3000-\u303f\uff00-\uff65])"
    rf"|(?P<{NUMBER}>\p{{N}})|(?P<{WORD}>\p{{L}}|\p{{M}}|{UNK})"
)


@lru_cache(maxsize=1 << 16)
def shape(token: str) -> str:
    """WORD, NUMBER or WIDE (unspaced scripts and their punctuation). A mark is its own shape."""
    match = _SHAPES.match(token)
    return str(match.lastgroup) if match else token


def is_mark(token: str) -> bool:
    return shape(token) not in (WORD, NUMBER, WIDE)
