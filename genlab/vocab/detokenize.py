"""Turning tokens back into prose, by habits learned from the book.

Splitting throws away spaces and capitals. Where they go differs from book to book (French puts
a space before "?", German capitalises nouns), so two lists of rules are learned by counting: one
for the spaces around each mark, one for each word's capital.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import regex

from genlab.vocab.contractions import Contractions, learn_contractions
from genlab.vocab.options import VocabOptions
from genlab.vocab.quotes import (
    APOSTROPHES,
    CLOSING,
    NEITHER,
    OPENING,
    PAIRED_MARKS,
    QUOTE_FAMILIES,
    Evidence,
    apostrophe_roles,
    guess_roles,
    learn_apostrophes,
    learn_evidence,
    role_as_written,
)
from genlab.vocab.rules import Rules, apply_rules, learn_rules
from genlab.vocab.scripts import BREAK, GAP, WIDE, Casing, is_mark, lower, token_class
from genlab.vocab.spacing import (
    APART,
    CASE_LEVELS,
    CLOSES,
    GAP_LEVELS,
    HAN,
    MARKER,
    OPENS,
    SPACING_LEVELS,
    case_of,
    case_questions,
    gap_questions,
    in_case,
    is_inner,
    is_korean,
    learn_joined,
    marks,
    spacing_as_written,
    spacing_question,
    usual_spacing,
    usual_spellings,
)

T = TypeVar("T")
LABELS = {"word", "number", "wide", "none", "heading", "aa", "unk", "0", "1", "2"}  # in contexts
SAMPLE_BLOCKS, BLOCK_TOKENS = 20, 3_000  # rules come from this much of a long book
BEFORE_OPENING_QUOTE = (BREAK, "(", "[", "—", "-", "--")

TERMINALS = frozenset(".!?。！？।")
ITALICS = "_"
OTHER_PAIRS = {"(": ")", "[": "]", "「": "」", "『": "』", ITALICS: ITALICS}


@dataclass(frozen=True, kw_only=True)
class Prose:
    """A book's habits of spacing, capitals and quotation marks.

    Rules answer a *question*: the facts about one place in a text, such as a mark's neighbours.
    A quotation mark's *role* is whether it opens, closes or does neither.
    """

    spacing: Rules
    capitals: Rules
    spellings: dict[str, str]  # a word's usual spelling, where that is not lowercase
    pairing: Evidence  # what a straight quote's neighbours say about its role
    quotes: dict[str, tuple[int, int]]  # how often each quotation mark opens, and closes
    joined: dict[str, int] = field(default_factory=dict)  # such as "a.m"
    casing: Casing = "unicode"
    apostrophes: Rules = field(default_factory=list)
    gaps: Rules = field(default_factory=list)  # beside Han characters, in Korean
    contractions: Contractions | None = None  # None if they were not learned

    def write(self, words: Sequence[str], options: VocabOptions) -> list[str]:
        """['it', '’', 's', 'anna', '.'] -> ['It', '’', 's', ' Anna', '.']"""
        tokens = [MARKER if word in options.markers else word for word in words]
        spaces = self._spaces(tokens)
        written = list(words)
        if not options.keep_case:
            for i, question in case_questions(tokens, spaces, self.spellings, options):
                usual = self.spellings.get(tokens[i], tokens[i])
                case = apply_rules(CASE_LEVELS, self.capitals, question)
                written[i] = in_case(usual, case, self.casing)
        for i, token in enumerate(tokens):
            if token == BREAK and not options.keep_lines:
                written[i] = "\n\n"
            elif token == GAP:
                written[i] = " "
            elif spaces[i]:
                written[i] = " " + written[i]
        return written

    def only_about(self, words: Iterable[str]) -> "Prose":
        """The habits that name no other words than these, in alphabetical order."""
        known = {lower(word, self.casing) for word in words} | LABELS

        def is_known(context: str) -> bool:
            named = regex.findall(r"[\p{L}\p{M}\p{N}]+", context)
            return all(lower(word, self.casing) in known for word in named)

        def kept(table: dict[str, T]) -> dict[str, T]:
            return {context: table[context] for context in sorted(filter(is_known, table))}

        learned = self.contractions
        return replace(
            self,
            spacing=[*map(kept, self.spacing)],
            capitals=[*map(kept, self.capitals)],
            spellings=kept(self.spellings),
            pairing=kept(self.pairing),
            joined=kept(self.joined),
            apostrophes=[*map(kept, self.apostrophes)],
            gaps=[*map(kept, self.gaps)],
            contractions=learned
            and Contractions(
                endings={s: sorted(filter(is_known, e)) for s, e in kept(learned.endings).items()},
                bound_stems=sorted(filter(is_known, learned.bound_stems)),
                bound_endings=sorted(filter(is_known, learned.bound_endings)),
            ),
        )

    def _spaces(self, tokens: Sequence[str]) -> list[bool]:
        """Whether a space comes before each token. Between two marks, the second decides."""
        spaces = [True] * (len(tokens) + 1)
        roles = guess_roles(tokens, self.pairing, self.apostrophes)
        roles |= _inner_roles(tokens, self.joined)
        for i in marks(tokens):
            question = spacing_question(tokens, i, roles.get(i))
            spacing = apply_rules(SPACING_LEVELS, self.spacing, question)
            spaces[i], spaces[i + 1] = spacing.startswith(" "), spacing.endswith(" ")
        tight = [True] + [token == BREAK or token_class(token) == WIDE for token in tokens]
        if is_korean(tokens):
            tight = [True] + [tight[i] and not HAN.match(t) for i, t in enumerate(tokens, 1)]
            for i, gap in gap_questions(tokens):
                spaces[i] = bool(apply_rules(GAP_LEVELS, self.gaps, gap))
        return [spaces[i] and not (tight[i] or tight[i + 1]) for i in range(len(tokens))]

    def in_own_quotes(self, written: Sequence[str]) -> dict[int, str]:
        """The book's usual mark, by position, for each typed quotation mark that it hardly uses."""
        tokens = [form.lstrip(" ") for form in written]
        swaps = {}
        for i in marks(tokens):
            if not any(tokens[i] in family for family in QUOTE_FAMILIES):
                continue
            touches_text = i > 0 and not written[i].startswith(" ")
            follows_text = touches_text and tokens[i - 1] not in (*BEFORE_OPENING_QUOTE, GAP)
            role = CLOSING if follows_text or spacing_as_written(written, i) == CLOSES else OPENING
            if (own := self.own_quote(tokens[i], role)) != tokens[i]:
                swaps[i] = own
        return swaps

    def own_quote(self, typed: str, role: int) -> str:
        """The book's usual mark for opening or closing, unless it uses the typed one too."""
        family = next(family for family in QUOTE_FAMILIES if typed in family)
        uses = {mark: self.quotes.get(mark, (0, 0))[role] for mark in family}
        own = max(uses, key=uses.__getitem__)
        return own if 20 * sum(self.quotes.get(typed, ())) < uses[own] else typed


def learn_prose(
    forms: list[str], stream: np.ndarray, options: VocabOptions, casing: Casing
) -> Prose:
    """Learn from a text's tokens as written: `forms[i]` for each i in `stream`."""
    spellings = usual_spellings(forms, stream, options, casing)
    joined, apostrophes = learn_joined(forms, stream), learn_apostrophes(forms, stream)
    contractions = learn_contractions(forms, stream)
    if len(stream) > SAMPLE_BLOCKS * BLOCK_TOKENS:
        blocks = np.array_split(stream, SAMPLE_BLOCKS)
        stream = np.concatenate([block[:BLOCK_TOKENS] for block in blocks])
    spelled = [form.lstrip(" ") for form in forms]
    token_of_form = [MARKER if word in options.markers else lower(word, casing) for word in spelled]
    case_of_form = [case_of(word) for word in spelled]
    sample = stream.tolist()
    written = [forms[i] for i in sample]
    tokens = [token_of_form[i] for i in sample]

    spacings = {i: spacing_as_written(written, i) for i in marks(tokens)}
    paired_roles = {
        i: role_as_written(tokens, i, spacing.startswith(" "), spacing.endswith(" "))
        for i, spacing in spacings.items()
        if tokens[i] in PAIRED_MARKS
    }
    roles = {i: choices[0] for i, choices in apostrophe_roles(tokens, apostrophes).items()}
    roles |= paired_roles | _inner_roles(tokens, joined)
    spacing_questions = [spacing_question(tokens, i, roles.get(i)) for i in spacings]
    spaces = [form.startswith(" ") for form in written]
    cases = dict(case_questions(tokens, spaces, spellings, options))
    cases_as_written = [case_of_form[sample[i]] for i in cases]
    gaps = dict(gap_questions(tokens)) if is_korean(spelled) else {}
    gaps_as_written = [" " if spaces[i] else "" for i in gaps]
    return Prose(
        spacing=learn_rules(SPACING_LEVELS, spacing_questions, list(spacings.values())),
        capitals=learn_rules(CASE_LEVELS, list(cases.values()), cases_as_written),
        spellings=spellings,
        pairing=learn_evidence(tokens, paired_roles),
        quotes=_quote_uses(tokens, spacings),
        joined=joined,
        casing=casing,
        apostrophes=apostrophes,
        gaps=learn_rules(GAP_LEVELS, list(gaps.values()), gaps_as_written, exact=True),
        contractions=contractions,
    )


def _inner_roles(tokens: Sequence[str], joined: dict[str, int]) -> dict[int, int]:
    return {i: NEITHER for i in marks(tokens) if is_inner(tokens, i, joined)}


def _quote_uses(tokens: Sequence[str], spacings: dict[int, str]) -> dict[str, tuple[int, int]]:
    opening: Counter[str] = Counter()
    closing: Counter[str] = Counter()
    for i, spacing in spacings.items():
        opens = (usual_spacing(tokens[i]) if spacing == APART else spacing) == OPENS
        (opening if opens else closing)[tokens[i]] += 1
    return {mark: (opening[mark], closing[mark]) for mark in "".join(QUOTE_FAMILIES)}


class Sentences:
    """Tells whether a sentence has ended, and which quotations and brackets are still open."""

    def __init__(self, prose: Prose) -> None:
        self.spellings = prose.spellings
        double, single = (_usual_pair(prose, family) for family in QUOTE_FAMILIES)
        self.speech = max(double, single, key=lambda pair: prose.quotes.get(pair[0], (0, 0))[0])
        self.closer_of = dict([double, single]) | OTHER_PAIRS

    def open_marks(self, words: Sequence[str]) -> list[str]:
        """The marks that are not yet closed, outermost first: ['“', '('] after “It was (or so"""
        stack: list[str] = []
        for before, word in zip([BREAK, *words], words, strict=False):
            if word in APOSTROPHES and not is_mark(before):
                continue  # it closes a quotation only after a mark, as in ‘Go,’
            if word == BREAK:
                stack.clear()
            elif stack and word == self.closer_of[stack[-1]]:
                stack.pop()
            elif word in self.closer_of:
                stack.append(word)
        return stack

    def has_ended(self, words: Sequence[str]) -> bool:
        """Whether the last words end a sentence, even if a quotation is still open."""
        end = len(words)
        while end and words[end - 1] in self.closer_of.values():
            end -= 1
        if end < 2 or words[end - 1] not in TERMINALS:
            return False
        return words[end - 1] != "." or not self._may_be_abbreviation(words[end - 2])

    def _may_be_abbreviation(self, word: str) -> bool:
        """Whether a word may be one like "Mrs" or "J". A wrong yes costs only another sentence."""
        return len(word) <= 3 and self.spellings.get(word, word).istitle()


def _usual_pair(prose: Prose, family: str) -> tuple[str, str]:
    """The marks with which the book most often opens and closes this family of quotation."""
    uses = {mark: prose.quotes.get(mark, (0, 0)) for mark in family}
    return max(uses, key=lambda mark: uses[mark][0]), max(uses, key=lambda mark: uses[mark][1])
