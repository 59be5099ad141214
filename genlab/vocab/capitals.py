"""A word's capitals: what is asked of the rules, and the first guess."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from genlab.vocab.casing import Casing, capitalise, lower, upper
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, UNK, WORD, is_mark, token_class

SMALL, TITLE, CAPITALS = "aa", "Aa", "AA"
SENTENCE_END = re.compile("[.!?\n]")
LONGEST_HEADING = 5  # tokens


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
