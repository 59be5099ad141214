"""Cutting a text into word tokens: runs of letters and digits, and single marks."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import regex

from genlab import limits
from genlab.vocab.options import VocabOptions
from genlab.vocab.prose import Prose, learn_prose
from genlab.vocab.scripts import PARAGRAPH, UNSPACED

HYPHEN = "[-‐‑]"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
JOINER = "[\u200c\u200d]"  # Hindi and Persian shape letters with these, inside a word


def _token_pattern(inside: str, marks: str) -> regex.Pattern[str]:
    word = rf"{LETTER}(?:{LETTER}|{inside}(?={LETTER})){{0,{limits.TOKEN_CHARACTERS - 1}}}"
    plain_word = rf"[A-Za-z]{{1,{limits.TOKEN_CHARACTERS}}}+(?=[ ,.\n])"  # the same, but quicker
    return regex.compile(rf" ?(?:{plain_word}|{word}|{marks}[^ \n]\p{{M}}{{0,8}})|\n", regex.V1)


TOKEN = _token_pattern(JOINER, "")
TOKEN_WITH_HYPHENS = _token_pattern(f"[{JOINER}{HYPHEN}]", "--|")
BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
CHUNK = regex.compile(r"(?s).{1,200000}[^ \n]{0,1000}")  # ends between words, if there are any


def _written_tokens(text: str, options: VocabOptions) -> Iterator[list[str]]:
    """The tokens as written, a chunk at a time: 'It is.' -> ['It', ' is', '.']."""
    text = unicodedata.normalize("NFC", text)
    if options.hyphens == "drop":
        text = regex.sub(HYPHEN, " ", text)
    paragraphs = (" ".join(paragraph.split()) for paragraph in BLANK_LINE.split(text))
    text = (PARAGRAPH if options.keep_paragraphs else " ").join(filter(None, paragraphs))
    pattern = TOKEN_WITH_HYPHENS if options.hyphens == "keep" else TOKEN
    return (pattern.findall(chunk[0]) for chunk in CHUNK.finditer(text))


@dataclass(frozen=True, eq=False)
class SplitText:
    """A text as a stream of word tokens. Each distinct one is stored once.

    'The cat saw the dog' has words ['the', 'cat', 'saw', 'dog'] and stream [0, 1, 2, 0, 3].
    """

    words: list[str]  # in order of first appearance
    stream: np.ndarray
    forms: list[str]  # the same with capitals and any space before: 'The', ' cat', ..., ' the'
    form_stream: np.ndarray

    def __len__(self) -> int:
        return len(self.stream)

    @property
    def cut(self) -> int:
        """Where the held-out tenth begins."""
        return len(self) * 9 // 10

    def tokens(self, start: int = 0, stop: int | None = None) -> list[str]:
        return [self.words[i] for i in self.stream[start:stop].tolist()]

    def written(self, start: int = 0, stop: int | None = None) -> list[str]:
        """Like `tokens`, but joined they give the passage as the author wrote it."""
        return [self.forms[i] for i in self.form_stream[start:stop].tolist()]

    @cached_property
    def prose(self) -> Prose:
        return learn_prose(self.forms, self.form_stream)


def split_text(text: str, options: VocabOptions) -> SplitText:
    forms: dict[str, int] = defaultdict(count().__next__)
    chunks = [
        np.fromiter(map(forms.__getitem__, tokens), np.int32)
        for tokens in _written_tokens(text, options)
    ]
    form_stream = np.concatenate([np.empty(0, np.int32), *chunks])

    words: dict[str, int] = defaultdict(count().__next__)
    spellings = (form.lstrip(" ") for form in forms)
    tokens = spellings if options.keep_case else map(str.lower, spellings)
    word_of_form = np.fromiter(map(words.__getitem__, tokens), np.int32)
    return SplitText(list(words), word_of_form[form_stream], list(forms), form_stream)
