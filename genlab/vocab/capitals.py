"""Which words take a capital.

By default, a word has its usual spelling, and a capital where it begins a sentence or a heading.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from genlab.vocab.options import VocabOptions
from genlab.vocab.rules import Facts
from genlab.vocab.scripts import (
    BREAK,
    UNK,
    WORD,
    Casing,
    capitalise,
    is_mark,
    lower,
    token_class,
    upper,
)

SMALL, TITLE, CAPITALS = "aa", "Aa", "AA"
# These are searched for in the marks and spaces before a word.
SENTENCE_START = r"""[!?\n]|[^.]\.|\..|: ?[“„«‘"'] ?$"""  # but not the lone stop in example.org
SPEECH_TAG = r"""[!?] ?(?:[”“’»«"'\)] | [—–])$"""  # as before "said" in “Oh!” said Nell
LONGEST_HEADING = 5  # tokens
CASE_LEVELS = (
    "place usual",
    "before place usual",
    "place word",
    "before place word",
    "place word after",
)


def case_places(
    tokens: Sequence[str], spaces: Sequence[bool], spellings: dict[str, str], options: VocabOptions
) -> Iterator[tuple[int, Facts]]:
    """For each word, its position and the facts that decide its case."""
    headings = _headings(tokens) if options.keep_lines else set()
    # The word before, and the last few marks and spaces since. Prose begins as after a paragraph
    # that ends in a stop, since a bare break follows a title, where a book may set capitals.
    before, place = "", BREAK if options.keep_lines else f".{BREAK}"
    for i, (token, after) in enumerate(zip(tokens, [*tokens[1:], ""], strict=False)):
        place = place[-5:] + " " * spaces[i]
        if is_mark(token):
            place += token
            continue
        if i in headings:
            place = "heading"
        elif place == ". " and _follows_initials(tokens, spaces, i):
            place = "initials"  # after U.S. the sentence usually goes on
        usual = case_of(spellings[token]) if token in spellings else SMALL
        is_title = place == "heading" or (usual == SMALL and _starts_sentence(place))
        default = TITLE if is_title else usual
        facts = {
            "default": default,
            "word": token,
            "usual": usual,
            "place": place,
            "before": before,
            "after": after,
        }
        yield i, facts
        before, place = token, ""


def _follows_initials(tokens: Sequence[str], spaces: Sequence[bool], i: int) -> bool:
    """Whether the word before the full stop is one letter, joined to a stop before it."""
    letter = tokens[i - 2]
    return i > 3 and tokens[i - 3] == "." and len(letter) == 1 and not spaces[i - 2]


@lru_cache(maxsize=1 << 10)
def _starts_sentence(place: str) -> bool:
    return bool(re.search(SENTENCE_START, place)) and not re.search(SPEECH_TAG, place)


def _headings(tokens: Sequence[str]) -> set[int]:
    """The positions in a speaker's name: a few words after a blank line, up to a colon or stop."""
    padded = [BREAK, BREAK, *tokens, BREAK, BREAK]
    positions: set[int] = set()
    for start in range(len(tokens)):
        if padded[start] == padded[start + 1] == BREAK:
            stop = next(i for i in range(start, len(padded)) if is_mark(padded[i + 2]))
            is_name = padded[stop + 2] == ":" or padded[stop + 2 : stop + 4] == [".", BREAK]
            if is_name and stop - start < LONGEST_HEADING:
                positions.update(range(start, stop))
    return positions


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
    runs_on = [token_class(form.lstrip(" \t")) == WORD or form == "," for form in forms]
    mid_sentence = np.bincount(
        stream[1:][np.array(runs_on, bool)[stream[:-1]]], minlength=len(forms)
    )
    anywhere = np.bincount(stream, minlength=len(forms))
    usual = {}
    for i in np.lexsort((anywhere, mid_sentence)).tolist():  # the last, and commonest, wins
        spelling = forms[i].lstrip(" \t")
        # The rules give an item its capital, so a list need not be remembered word by word.
        if mid_sentence[i] or not options.is_list:
            usual[lower(spelling, casing)] = spelling
    return {word: spelling for word, spelling in usual.items() if spelling != word}
