"""Turning tokens back into prose, by habits learned from the book.

Splitting throws away spaces and capitals. Where they go differs from book to book (French puts
a space before "?", German capitalises nouns), so nothing here knows a language. Two lists of
rules are learned by counting: one for the spaces around each mark, one for each word's capital.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import eq

import numpy as np

from genlab.vocab.quotes import (
    PAIRED_MARKS,
    Evidence,
    guess_roles,
    learn_evidence,
    neighbours,
    role_as_written,
)
from genlab.vocab.scripts import PARAGRAPH, UNK, WIDE, WORD, is_mark, shape

SAMPLE_BLOCKS, BLOCK_TOKENS = 20, 3_000  # rules come from this much of a long book

# A mark's spacing, drawn as it looks: opening, closing, standing apart, or joining.
OPENS, CLOSES, APART, JOINS = " x", "x ", " x ", "x"
SENTENCE_END = re.compile("[.!?\n]")
QUOTE_FAMILIES = ('"“”„«»', "'‘’‚`")

Rules = list[dict[str, str]]  # context -> answer, one table a level, from general to specific


def learn_rules(examples: Iterable[tuple[str, ...]]) -> Rules:
    """From rows of (answer, first guess, contexts...), keep the rules that mend a guess."""
    answers, guesses, *levels = [*zip(*examples, strict=True)] or [(), ()]
    rules: Rules = []
    for contexts in levels:
        already_right = Counter(compress(contexts, map(eq, guesses, answers)))
        table = {}
        for (context, answer), votes in Counter(zip(contexts, answers, strict=True)).items():
            if votes > already_right.get(context, 0) + 1:  # once may be chance
                already_right[context] = votes - 1
                table[context] = answer
        guesses = tuple(map(table.get, contexts, guesses))
        rules.append(table)
    return rules


def apply_rules(rules: Rules, guess: str, *contexts: str) -> str:
    for table, context in zip(rules, contexts, strict=False):
        guess = table.get(context, guess)
    return guess


@dataclass(frozen=True)
class Prose:
    spacing: Rules
    capitals: Rules
    spellings: dict[str, str]  # a word's usual spelling, where that is not lowercase
    pairing: Evidence
    quotes: dict[str, tuple[int, int]]  # how often each quotation mark opens, and closes

    def write(self, tokens: Sequence[str], *, restore_capitals: bool = True) -> list[str]:
        """['it', '’', 's', 'anna', '.'] -> ['It', '’', 's', ' Anna', '.']"""
        spaces = self._spaces(tokens)
        spelled = list(tokens)
        if restore_capitals:
            for i, contexts in _case_contexts(tokens, spaces, self.spellings):
                usual = self.spellings.get(tokens[i], tokens[i])
                spelled[i] = _in_case(usual, apply_rules(self.capitals, *contexts))
        return [
            "\n\n" if token == PARAGRAPH else " " * space + token
            for space, token in zip(spaces, spelled, strict=True)
        ]

    def _spaces(self, tokens: Sequence[str]) -> list[bool]:
        """Whether a space comes before each token. Between two marks, the second decides."""
        spaces = [True] * (len(tokens) + 1)
        roles = guess_roles(tokens, self.pairing)
        for i in _marks(tokens):
            spacing = apply_rules(self.spacing, *_spacing_contexts(tokens, i, roles.get(i)))
            spaces[i], spaces[i + 1] = spacing.startswith(" "), spacing.endswith(" ")
        tight = [True] + [token == PARAGRAPH or shape(token) == WIDE for token in tokens]
        return [spaces[i] and not (tight[i] or tight[i + 1]) for i in range(len(tokens))]

    def in_own_quotes(self, written: Sequence[str]) -> dict[int, str]:
        """Where a prompt has a quotation mark that the book hardly uses, the book's own mark."""
        tokens = [form.lstrip(" ") for form in written]
        swaps = {}
        for i in _marks(tokens):
            for family in (family for family in QUOTE_FAMILIES if tokens[i] in family):
                follows_text = i > 0 and written[i] == tokens[i] and tokens[i - 1] not in "\n([—--"
                role = int(follows_text or _spacing(written, i) == CLOSES)
                own = max(family, key=lambda mark: self.quotes.get(mark, (0, 0))[role])
                if 20 * sum(self.quotes.get(tokens[i], ())) < self.quotes.get(own, (0, 0))[role]:
                    swaps[i] = own
        return swaps


def learn_prose(forms: list[str], stream: np.ndarray) -> Prose:
    """Learn from a text's tokens as written: `forms[i]` for each i in `stream`."""
    spellings = _usual_spellings(forms, stream)
    if len(stream) > SAMPLE_BLOCKS * BLOCK_TOKENS:
        blocks = np.array_split(stream, SAMPLE_BLOCKS)
        stream = np.concatenate([block[:BLOCK_TOKENS] for block in blocks])
    written = [forms[i] for i in stream.tolist()]
    tokens = [form.lstrip(" ").lower() for form in written]

    spacings = {i: _spacing(written, i) for i in _marks(tokens)}
    roles = {
        i: role_as_written(tokens, i, spacing.startswith(" "), spacing.endswith(" "))
        for i, spacing in spacings.items()
        if tokens[i] in PAIRED_MARKS
    }
    spacing_examples = (
        (spacing, *_spacing_contexts(tokens, i, roles.get(i))) for i, spacing in spacings.items()
    )
    spaces = [form.startswith(" ") for form in written]
    case_examples = (
        (_case(written[i].lstrip(" ")), *contexts)
        for i, contexts in _case_contexts(tokens, spaces, spellings)
    )
    uses = Counter(
        (tokens[i], (_first_guess(tokens[i]) if spacing == APART else spacing) == OPENS)
        for i, spacing in spacings.items()
    )
    return Prose(
        spacing=learn_rules(spacing_examples),
        capitals=learn_rules(case_examples),
        spellings=spellings,
        pairing=learn_evidence(tokens, roles),
        quotes={mark: (uses[mark, True], uses[mark, False]) for mark in "".join(QUOTE_FAMILIES)},
    )


# Spaces


def _marks(tokens: Sequence[str]) -> Iterator[int]:
    return compress(range(len(tokens)), map(is_mark, tokens))


def _spacing(written: Sequence[str], i: int) -> str:
    before = i == 0 or written[i].startswith(" ") or written[i - 1] == PARAGRAPH
    after = i + 1 == len(written) or written[i + 1].startswith((" ", PARAGRAPH))
    return " " * before + "x" + " " * after


def _first_guess(mark: str) -> str:
    return OPENS if unicodedata.category(mark[0]) in ("Ps", "Pi") else CLOSES


def _spacing_contexts(tokens: Sequence[str], i: int, role: int | None) -> tuple[str, ...]:
    """A first guess at the spaces around a mark, then the contexts that may change it."""
    before, after = neighbours(tokens, i)
    mark = f"{tokens[i]}|{role}"
    return (
        _first_guess(tokens[i]) if role is None else (OPENS, CLOSES, JOINS)[role],
        mark,
        f"{mark}|{shape(after)}",
        f"{mark}|{shape(before)}",
        f"{mark}|{shape(before)}|{shape(after)}",
        f"{mark}|{shape(before)}|{after}",
        f"{mark}|{before}|{shape(after)}",
    )


# Capitals


def _case(spelling: str) -> str:
    if len(spelling) > 1 and spelling.isupper():
        return "AA"
    return "Aa" if spelling[0].isupper() else "aa"


def _in_case(usual: str, case: str) -> str:
    if case == _case(usual) or UNK in usual:
        return usual  # McDonald stays McDonald
    return {"AA": str.upper, "Aa": str.capitalize, "aa": str.lower}[case](usual)


def _usual_spellings(forms: list[str], stream: np.ndarray) -> dict[str, str]:
    """Each word's commonest spelling, judged where it follows a word or a comma if it ever does."""
    runs_on = np.array([shape(form.lstrip(" ")) == WORD or form == "," for form in forms], bool)
    mid_sentence = np.bincount(stream[1:][runs_on[stream[:-1]]], minlength=len(forms))
    anywhere = np.bincount(stream, minlength=len(forms))
    ranked = (forms[i].lstrip(" ") for i in np.lexsort((anywhere, mid_sentence)).tolist())
    usual = {spelling.lower(): spelling for spelling in ranked}  # the last, and commonest, wins
    return {word: spelling for word, spelling in usual.items() if spelling != word}


def _case_contexts(
    tokens: Sequence[str], spaces: Sequence[bool], spellings: dict[str, str]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """For each word: its position, then its usual case and the contexts that may change that."""
    before, gap = "", PARAGRAPH  # the word before, and the marks and spaces since
    for i, token in enumerate(tokens):
        gap = gap[-5:] + " " * spaces[i]
        if is_mark(token):
            gap += token
            continue
        usual = _case(spellings[token]) if token in spellings else "aa"
        after = tokens[i + 1] if i + 1 < len(tokens) else ""
        opens = usual == "aa" and SENTENCE_END.search(gap)
        contexts = (
            f"{gap}|{usual}",
            f"{before}|{gap}|{usual}",
            f"{gap}|{token}",
            f"{before}|{gap}|{token}",
            f"{gap}|{token}|{after}",
        )
        yield i, ("Aa" if opens else usual, *contexts)
        before, gap = token, ""
