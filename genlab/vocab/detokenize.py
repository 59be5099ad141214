"""Turning tokens back into prose: `mr . darcy smiled .` into "Mr. Darcy smiled."

Splitting throws away spaces and capitals. Three steps put them back:

1. Each mark gets a role: it opens, closes, joins or stands apart (marks.py).
2. A space parts two tokens, unless the role of one of them forbids it.
3. Each word gets its case (capitals.py).

Each step has a default, and rules counted in the book overrule it (rules.py). That is how French
keeps its space before "?", and "Mr." ends no sentence.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import regex

from genlab.vocab.capitals import CASE_LEVELS, case_of, case_places, in_case, usual_spellings
from genlab.vocab.contractions import Contractions, learn_contractions
from genlab.vocab.marks import (
    APART,
    BY_PAIR,
    CLOSES,
    DASHES,
    JOINS,
    MARKER,
    OPENS,
    ROLE_LEVELS,
    SURE_LEVELS,
    MarkReader,
    Uses,
    find_pairs,
    role_as_written,
)
from genlab.vocab.options import VocabOptions
from genlab.vocab.rules import (
    MARGIN,
    Example,
    Facts,
    Rules,
    apply_rules,
    learn_rules,
    sure_rules,
)
from genlab.vocab.scripts import BREAK, GAP, TERMINALS, WIDE, Casing, is_mark, lower, token_class

SAMPLE_BLOCKS, BLOCK_TOKENS = 20, 3_000  # rules come from this much of a long book
SPACE = " "
HANGUL = regex.compile(r"\p{sc=Hangul}")
SPACE_LEVELS = ("left right", "left after", "before after")


@dataclass(frozen=True, kw_only=True)
class Prose:
    """A book's habits of spacing, capitals and quotation marks."""

    roles: Rules
    spaces: Rules
    capitals: Rules
    spellings: dict[str, str]  # a word's usual spelling, where that is not lowercase
    uses: dict[str, Uses]  # of each mark
    casing: Casing
    contractions: Contractions | None = None  # None if they were not learned

    @cached_property
    def pairs(self) -> dict[str, str]:
        return find_pairs(self.uses)

    @property
    def endings(self) -> dict[str, list[str]]:
        return self.contractions.endings if self.contractions else {}

    def write(self, words: Sequence[str], options: VocabOptions) -> list[str]:
        """['it', '’', 's', 'anna', '.'] -> ['It', '’', 's', ' Anna', '.']"""
        tokens = _plain_tokens(words, options, self.casing)
        reader, roles = MarkReader(tokens, self.pairs, self.endings, options.keep_lines), {}
        for i in _mark_places(tokens):
            facts = reader.facts(i)
            roles[i] = apply_rules(self.roles, facts)
            reader.note(facts, roles[i])
        spaces = _default_spaces(tokens, roles)
        for i, facts in _space_places(tokens, roles, spaces):
            spaces[i] = apply_rules(self.spaces, facts) == SPACE
        written = list(words)
        if not options.keep_case:
            for i, facts in case_places(tokens, spaces, self.spellings, options):
                usual = self.spellings.get(words[i], words[i])
                written[i] = in_case(usual, apply_rules(self.capitals, facts), self.casing)
        shown_as = {BREAK: BREAK if options.keep_lines else "\n\n", GAP: " "}
        shown = [shown_as.get(word, word) for word in written]
        return [SPACE * space + word for space, word in zip(spaces, shown, strict=True)]

    def awaited(self, words: Sequence[str], options: VocabOptions) -> list[str]:
        """The closing marks that are still to come, outermost first: ['”', ')'] after “It (or"""
        if options.keep_case or options.markers:
            words = _plain_tokens(words, options, self.casing)
        reader = MarkReader(words, self.pairs, self.endings, options.keep_lines)
        paired = {BREAK, *self.pairs, *self.pairs.values()}
        for i in [i for i, word in enumerate(words) if word in paired]:
            facts = reader.facts(i)
            reader.note(facts, apply_rules(self.roles, facts))
        return [pair.closer for pair in reader.open]


def learn_prose(
    forms: list[str], stream: np.ndarray, options: VocabOptions, casing: Casing
) -> Prose:
    """Learn from a text's tokens as written: `forms[i]` for each i in `stream`."""
    spellings = usual_spellings(forms, stream, options, casing)
    # The rules are learned as if a contraction that occurs once were new. So they learn that the
    # French s' joins any word, and not only those that follow it in this book.
    contractions, endings = learn_contractions(forms, stream, casing)
    if len(stream) > SAMPLE_BLOCKS * BLOCK_TOKENS:
        blocks = np.array_split(stream, SAMPLE_BLOCKS)
        stream = np.concatenate([block[:BLOCK_TOKENS] for block in blocks])
    spelled = [form.lstrip(" \t") for form in forms]
    token_of_form = _plain_tokens(spelled, options, casing)
    sample = stream.tolist()
    tokens = [token_of_form[i] for i in sample]
    spaces = [forms[i] != spelled[i] for i in sample]

    # The text is read twice, since the first reading tells which marks make a pair. It skips
    # the commas, which are half of the marks.
    reader = MarkReader(tokens, {}, endings, options.keep_lines)
    places = _mark_places(tokens)
    uses = _count_uses(_read_as_written(reader, spaces, [i for i in places if tokens[i] != ","]))
    reader = MarkReader(tokens, find_pairs(uses), endings, options.keep_lines)
    marks = _read_as_written(reader, spaces, places)
    roles = {i: role for i, (_, role) in marks.items()}
    gaps = _space_places(tokens, roles, _default_spaces(tokens, roles))
    # Korean spaces its Han characters word by word, so there one example is enough for a rule.
    margin = 1 if HANGUL.search("".join(spelled)) else MARGIN
    cases = case_places(tokens, spaces, spellings, options)
    case_of_form = [case_of(word) for word in spelled]
    # One unpaired straight quote would turn all the later ones round. Neighbours that leave no
    # doubt, such as a "said" after it, set them right again.
    straight = [mark for mark in marks.values() if mark[0]["shape"] == BY_PAIR and mark[1] != JOINS]
    return Prose(
        roles=sure_rules(SURE_LEVELS, straight) + learn_rules(ROLE_LEVELS, [*marks.values()]),
        spaces=learn_rules(SPACE_LEVELS, [(facts, SPACE * spaces[i]) for i, facts in gaps], margin),
        capitals=learn_rules(CASE_LEVELS, [(facts, case_of_form[sample[i]]) for i, facts in cases]),
        spellings=spellings,
        uses=uses,
        casing=casing,
        contractions=contractions,
    )


def _read_as_written(
    reader: MarkReader, spaces: Sequence[bool], places: Iterable[int]
) -> dict[int, Example]:
    """By position, each mark's facts and the role that the author's spaces give it."""
    marks = {}
    for i in places:
        facts = reader.facts(i)
        space_before = spaces[i] or facts["before"] == BREAK
        role = role_as_written(space_before, facts["after"] == BREAK or spaces[i + 1], facts)
        reader.note(facts, role)
        marks[i] = facts, role
    return marks


def _count_uses(marks: dict[int, Example]) -> dict[str, Uses]:
    def use(facts: Facts, role: str) -> str:
        if role != APART:
            return role
        opens_speech = facts["mark"] in DASHES and facts["before"] in TERMINALS  # Sim. — Não.
        return OPENS if opens_speech else facts["default"]

    times = Counter((facts["mark"], use(facts, role)) for facts, role in marks.values())
    return {
        mark: Uses(times[mark, OPENS], times[mark, CLOSES], times[mark, JOINS]) for mark, _ in times
    }


def _plain_tokens(words: Iterable[str], options: VocabOptions, casing: Casing) -> list[str]:
    """The words as the rules know them: in lowercase, and with one name for every marker."""
    return [MARKER if word in options.markers else lower(word, casing) for word in words]


def _mark_places(tokens: Sequence[str]) -> list[int]:
    return [i for i, token in enumerate(tokens) if is_mark(token)]


def _default_spaces(tokens: Sequence[str], roles: dict[int, str]) -> list[bool]:
    """Whether a space comes before each token. Chinese and its like have none."""
    looks = [
        JOINS if token == BREAK or token_class(token) == WIDE else roles.get(i, APART)
        for i, token in enumerate(tokens)
    ]
    return [left[-1] == right[0] == SPACE for left, right in pairwise([JOINS, *looks])]


def _space_places(
    tokens: Sequence[str], roles: dict[int, str], spaces: Sequence[bool]
) -> Iterator[tuple[int, Facts]]:
    """The places where roles may not tell: between two marks, and beside a Han character."""
    for i, (left, right) in enumerate(pairwise(map(token_class, tokens)), 1):
        is_doubtful = (i in roles and i - 1 in roles) or left == WIDE or right == WIDE
        if is_doubtful and BREAK not in (left, right):
            facts = {"left": left + roles.get(i - 1, ""), "right": right + roles.get(i, "")}
            yield (
                i,
                facts | {"default": SPACE * spaces[i], "before": tokens[i - 1], "after": tokens[i]},
            )
