"""The questions that decoding asks: where spaces go, and which words take a capital.

Each question has a first guess. detokenize.py learns where a book answers differently.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import regex

from genlab.vocab.options import VocabOptions
from genlab.vocab.quotes import neighbours
from genlab.vocab.scripts import (
    BREAK,
    EMOJI,
    NUMBER,
    UNK,
    WORD,
    Casing,
    capitalise,
    is_mark,
    lower,
    token_class,
    upper,
)

# A mark's spacing, drawn as it looks: opening, closing, standing apart, or joining.
OPENS, CLOSES, APART, JOINS = " x", "x ", " x ", "x"
MARKER = "<.>"  # stands for any marker while rules are learned or applied; it ends a sentence
DOMAINS = frozenset(["com", "org", "edu", "gov", "io"])
INSIDE_WORDS = (".", "@", ":")  # the marks of addresses and abbreviations
IS_EMOJI = regex.compile(EMOJI)

SMALL, TITLE, CAPITALS = "aa", "Aa", "AA"
SENTENCE_END = re.compile("[.!?\n]")
LONGEST_HEADING = 5  # tokens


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
    """The facts that decide a mark's spaces. `role` is whether it opens, closes or joins."""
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
    """Count the pairs of words that the text usually joins by a mark, such as "a.m"."""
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


class CaseQuestion(NamedTuple):
    guess: str
    word: str
    usual: str  # the word's usual case
    place: str  # the marks and spaces since the word before, or "heading"
    before: str
    after: str


CASE_LEVELS = (
    attrgetter("place", "usual"),
    attrgetter("before", "place", "usual"),
    attrgetter("place", "word"),
    attrgetter("before", "place", "word"),
    attrgetter("place", "word", "after"),
)


def case_of(spelling: str) -> str:
    if len(spelling) > 1 and spelling.isupper():
        return CAPITALS
    return TITLE if spelling[0].isupper() else SMALL


def in_case(usual: str, case: str, casing: Casing) -> str:
    if case == case_of(usual) or UNK in usual:
        return usual  # McDonald stays McDonald
    return {CAPITALS: upper, TITLE: capitalise, SMALL: lower}[case](usual, casing)


def usual_spellings(
    forms: list[str], stream: np.ndarray, options: VocabOptions, casing: Casing
) -> dict[str, str]:
    """Each word's commonest spelling, judged where it follows a word or a comma if it ever does."""
    runs_on = [token_class(form.lstrip(" ")) == WORD or form == "," for form in forms]
    mid_sentence = np.bincount(
        stream[1:][np.array(runs_on, bool)[stream[:-1]]], minlength=len(forms)
    )
    anywhere = np.bincount(stream, minlength=len(forms))
    usual = {}
    for i in np.lexsort((anywhere, mid_sentence)).tolist():  # the last, and commonest, wins
        spelling = forms[i].lstrip(" ")
        # The rules give an item its capital, so a list need not be remembered word by word.
        if mid_sentence[i] or not options.is_list:
            usual[lower(spelling, casing)] = spelling
    return {word: spelling for word, spelling in usual.items() if spelling != word}


def case_questions(
    tokens: Sequence[str], spaces: Sequence[bool], spellings: dict[str, str], options: VocabOptions
) -> Iterator[tuple[int, CaseQuestion]]:
    """For each word, its position and the question of its case."""
    headings = _headings(tokens) if options.keep_lines else set()
    before, gap = "", BREAK  # the word before, and the marks and spaces since
    for i, token in enumerate(tokens):
        gap = gap[-5:]
        if spaces[i]:
            gap += " "
        if is_mark(token):
            gap += token
            continue
        usual = case_of(spellings[token]) if token in spellings else SMALL
        is_inner_dot = gap == "." and token_class(before) == WORD
        opens = usual == SMALL and SENTENCE_END.search(gap) and not is_inner_dot
        place = "heading" if i in headings else gap
        after = tokens[i + 1] if i + 1 < len(tokens) else ""
        guess = TITLE if opens or i in headings else usual
        yield i, CaseQuestion(guess, token, usual, place, before, after)
        before, gap = token, ""


def _headings(tokens: Sequence[str]) -> set[int]:
    """The positions in a speaker's name: a few words after a blank line, up to a colon or stop."""
    positions: set[int] = set()
    for start in range(len(tokens)):
        if start and list(tokens[max(start - 2, 0) : start]) != [BREAK, BREAK]:
            continue
        for stop in range(start, min(start + LONGEST_HEADING, len(tokens))):
            if is_mark(tokens[stop]):
                ends_line = list(tokens[stop + 1 : stop + 2]) in ([], [BREAK])
                if tokens[stop] == ":" or (tokens[stop] == "." and ends_line):
                    positions.update(range(start, stop))
                break
    return positions
