"""The spaces around a mark: what is asked of the rules, and the first guess."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import regex

from genlab.vocab.quotes import neighbours
from genlab.vocab.scripts import BREAK, NUMBER, WORD, is_mark, token_class
from genlab.vocab.tokenising import EMOJI

# A mark's spacing, drawn as it looks: opening, closing, standing apart, or joining.
OPENS, CLOSES, APART, JOINS = " x", "x ", " x ", "x"
MARKER = "<.>"  # stands for any marker while rules are learned or applied; it ends a sentence
DOMAINS = frozenset(["com", "org", "edu", "gov", "io"])
INSIDE_WORDS = (".", "@", ":")  # the marks of addresses and abbreviations
IS_EMOJI = regex.compile(EMOJI)


class SpacingQuestion(NamedTuple):
    guess: str
    mark: str
    role: str
    before: str
    after: str
    class_before: str
    class_after: str


SPACING_LEVELS = (
    attrgetter("mark", "role"),
    attrgetter("mark", "role", "class_after"),
    attrgetter("mark", "role", "class_before"),
    attrgetter("mark", "role", "class_before", "class_after"),
    attrgetter("mark", "role", "class_before", "after"),
    attrgetter("mark", "role", "before", "class_after"),
)


HANGUL, HAN = regex.compile(r"\p{sc=Hangul}"), regex.compile(r"\p{sc=Han}")
# The commonest Korean particles and verb endings, which are written on to the word before them.
PARTICLE = regex.compile(
    "(?:[은는이가을를의에로와과도만들]|에서|에게|으로|부터|까지|처럼|보다)+$|이다|이었|하[다는고여였]|했|[되된]"
)


class GapQuestion(NamedTuple):
    """Whether a space parts a Han character from the Korean word or character beside it."""

    guess: str  # " " or ""
    before: str
    after: str


GAP_LEVELS = (attrgetter("after", "guess"), attrgetter("before", "after"))


def is_korean(tokens: Iterable[str]) -> bool:
    """Korean keeps its spaces beside Han characters. Chinese and Japanese have none."""
    return bool(HANGUL.search("".join(tokens)))


def gap_questions(tokens: Sequence[str]) -> Iterator[tuple[int, GapQuestion]]:
    """For each place where a Han character meets a word, the position after it and its question."""
    for i, (before, after) in enumerate(pairwise(tokens), 1):
        if (HAN.match(before) or HAN.match(after)) and not (is_mark(before) or is_mark(after)):
            follows_word = token_class(before) == WORD
            joins = not follows_word if HAN.match(after) else PARTICLE.match(after)
            yield i, GapQuestion("" if joins else " ", before, after)


def marks(tokens: Sequence[str]) -> list[int]:
    return [i for i, token in enumerate(tokens) if is_mark(token)]


def spacing_as_written(written: Sequence[str], i: int) -> str:
    space_before = i == 0 or written[i].startswith(" ") or written[i - 1] == BREAK
    space_after = i + 1 == len(written) or written[i + 1].startswith((" ", BREAK))
    if space_before:
        return APART if space_after else OPENS
    return CLOSES if space_after else JOINS


def usual_spacing(mark: str) -> str:
    if mark == MARKER:
        return APART
    return OPENS if unicodedata.category(mark[0]) in ("Ps", "Pi") else CLOSES


def spacing_question(tokens: Sequence[str], i: int, role: int | None) -> SpacingQuestion:
    """`role` says whether the mark opens, closes or joins, where that is known."""
    if role is not None:
        guess = (OPENS, CLOSES, JOINS)[role]
    elif IS_EMOJI.match(tokens[i]):
        guess = APART
    else:
        guess = usual_spacing(tokens[i])
    before, after = neighbours(tokens, i)
    return SpacingQuestion(
        guess, tokens[i], str(role), before, after, token_class(before), token_class(after)
    )


def is_inner(tokens: Sequence[str], i: int, joined: Container[str]) -> bool:
    """Whether a mark stands inside something: 10:30, 3.50, 1,000, example.org or a.m."""
    mark, (before, after) = tokens[i], neighbours(tokens, i)
    if token_class(before) == token_class(after) == NUMBER:
        return mark in (".", ":", "/") or (mark == "," and len(after) == 3)
    if mark == "." and not is_mark(before) and (before == "www" or after in DOMAINS):
        return True
    return before + mark + after in joined


def learn_joined(forms: list[str], stream: np.ndarray) -> dict[str, int]:
    """Two words that the text joins by a mark more often than it parts them, and how often."""
    is_word = np.array([token_class(form.lstrip(" ")) == WORD for form in forms], bool)
    may_join = np.array([form in INSIDE_WORDS for form in forms], bool)
    starts = np.flatnonzero(is_word[stream[:-2]] & may_join[stream[1:-1]] & is_word[stream[2:]])
    joined: Counter[str] = Counter()
    for start in starts.tolist():
        before, mark, after = (forms[i] for i in stream[start : start + 3])
        # A capital after the mark is a sentence that lacks its space.
        is_joined = not after.startswith(" ") and (after.islower() or len(after) == 1)
        joined[(before.lstrip(" ") + mark + after.lstrip(" ")).lower()] += 1 if is_joined else -1
    return dict(+joined)
