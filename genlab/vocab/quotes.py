"""Telling an opening straight quote from a closing one, and both from an apostrophe.

Taking them in turn fails for good after one unpaired mark. So each mark also weighs its
neighbours (`" said` closes, `" Why` opens), and the likeliest reading of the whole passage wins.

A single quote between two words is the hard case: "it's", "boys' fault", "tell 'em". It joins them
only where the book or the language is known to, so it never glues two words together by chance.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from genlab.vocab.rules import Rules, apply_rules, learn_rules
from genlab.vocab.scripts import BREAK, WORD, is_mark, token_class

PAIRED_MARKS = frozenset("\"'_*")
OPENING, CLOSING, NEITHER = ROLES = range(3)
BEGINS_INSIDE = -1.0  # the log-odds that a passage begins within a quotation

Evidence = dict[str, list[int]]  # for each clue, how often the mark had each role
APOSTROPHES = ("'", "’")
UNSURE = "?"  # it opens or closes a quotation, and the passage must tell which
# The first guesses, for English and French. What a book does differently is learned.
JOINED_ENDINGS = frozenset(["s", "t", "d", "m", "ll", "re", "ve", "am", "clock"])
JOINED_BEGINNINGS = frozenset(["o", "d", "l", "j", "n", "c", "qu"])
CLIPPED_WORDS = frozenset(["em", "un", "im", "ere", "tis", "twas"])
QUOTE_FAMILIES = ('"“”„«»', "'‘’‚`")


class ApostropheQuestion(NamedTuple):
    guess: str  # a role's number, or UNSURE
    before: str
    after: str


APOSTROPHE_LEVELS = (
    attrgetter("after", "guess"),
    attrgetter("before", "guess"),
    attrgetter("before", "after"),
)


def apostrophe_question(before: str, after: str) -> ApostropheQuestion:
    guess = UNSURE
    if after in JOINED_ENDINGS or before in JOINED_BEGINNINGS:
        guess = str(NEITHER)
    elif after in CLIPPED_WORDS:
        guess = str(OPENING)
    elif before.endswith("s"):
        guess = str(CLOSING)
    return ApostropheQuestion(guess, before, after)


def learn_apostrophes(forms: list[str], stream: np.ndarray) -> Rules:
    """Rules for the role of an apostrophe between two words, from all of a text as written."""
    spelled = [form.lstrip(" ").lower() for form in forms]
    is_word = np.array([token_class(word) == WORD for word in spelled], bool)
    is_apostrophe = np.array([word in APOSTROPHES for word in spelled], bool)
    found = is_word[stream[:-2]] & is_apostrophe[stream[1:-1]] & is_word[stream[2:]]
    questions, answers = [], []
    for start in np.flatnonzero(found).tolist():
        before, mark, after = stream[start : start + 3].tolist()
        role = OPENING if forms[mark][0] == " " else CLOSING if forms[after][0] == " " else NEITHER
        questions.append(apostrophe_question(spelled[before], spelled[after]))
        answers.append(str(role))
    return learn_rules(APOSTROPHE_LEVELS, questions, answers, exact=True)


def apostrophe_roles(tokens: Sequence[str], rules: Rules) -> dict[int, tuple[int, ...]]:
    """The roles that each apostrophe between two words may have, by position."""
    roles: dict[int, tuple[int, ...]] = {}
    for i, token in enumerate(tokens if rules else ()):
        if token in APOSTROPHES and {*map(token_class, neighbours(tokens, i))} == {WORD}:
            question = apostrophe_question(tokens[i - 1].lower(), tokens[i + 1].lower())
            answer = apply_rules(APOSTROPHE_LEVELS, rules, question)
            roles[i] = (CLOSING, OPENING) if answer == UNSURE else (int(answer),)
    return roles


def neighbours(tokens: Sequence[str], i: int) -> tuple[str, str]:
    return tokens[i - 1] if i else BREAK, tokens[i + 1] if i + 1 < len(tokens) else BREAK


def role_as_written(tokens: Sequence[str], i: int, space_before: bool, space_after: bool) -> int:
    if space_before != space_after:
        return OPENING if space_before else CLOSING
    mark_before, mark_after = map(is_mark, neighbours(tokens, i))
    if mark_before != mark_after:  # as in --"Why or "so",
        return OPENING if mark_before else CLOSING
    return CLOSING if mark_before else NEITHER


def learn_evidence(tokens: Sequence[str], roles: dict[int, int]) -> Evidence:
    evidence: Evidence = defaultdict(lambda: [0, 0, 0])
    inside = dict.fromkeys(PAIRED_MARKS, False)
    for i, role in roles.items():
        mark = tokens[i]
        for clue in (mark, f"{mark}{inside[mark]:d}", *_clues(tokens, i)):
            evidence[clue][role] += 1
        inside[mark] = _inside_after(role, inside[mark])
    return {clue: counts for clue, counts in evidence.items() if sum(counts) > 1}


def guess_roles(tokens: Sequence[str], evidence: Evidence, apostrophes: Rules) -> dict[int, int]:
    """The role of each paired mark, and of each apostrophe between two words, by position."""
    allowed = apostrophe_roles(tokens, apostrophes)
    roles = {i: choices[0] for i, choices in allowed.items()}
    for mark in PAIRED_MARKS.intersection(tokens):
        roles |= _likeliest_roles(tokens, mark, evidence, allowed)
    return roles


class _Move(NamedTuple):
    score: float  # the log-likelihood of the best reading that ends with this move
    was_inside: bool  # a quotation
    role: int


def _likeliest_roles(
    tokens: Sequence[str], mark: str, evidence: Evidence, allowed: dict[int, tuple[int, ...]]
) -> dict[int, int]:
    """Viterbi's algorithm, over two states: inside a quotation, and outside."""
    places = [i for i, token in enumerate(tokens) if token == mark]
    transitions = {
        False: _chances(evidence.get(f"{mark}0"), prior=(0.8, 0.1, 0.1)),
        True: _chances(evidence.get(f"{mark}1"), prior=(0.1, 0.8, 0.1)),
    }
    best = {False: 0.0, True: BEGINS_INSIDE}  # the best reading so far that ends in each state
    trail: list[dict[bool, _Move]] = []
    for i in places:
        support = _support(tokens, i, evidence)
        moves = [
            _Move(score + math.log(transitions[inside][role]) + support[role], inside, role)
            for inside, score in best.items()
            for role in allowed.get(i, ROLES)
        ]
        # Of the moves that lead to one state, the best comes last and stays.
        trail.append({_inside_after(move.role, move.was_inside): move for move in sorted(moves)})
        best = {inside: move.score for inside, move in trail[-1].items()}

    roles, inside = {}, max(sorted(best), key=best.__getitem__)
    for i, moves_to in zip(reversed(places), reversed(trail), strict=True):
        move = moves_to[inside]
        roles[i], inside = move.role, move.was_inside
    return roles


def _support(tokens: Sequence[str], i: int, evidence: Evidence) -> list[float]:
    """Naive Bayes: for each role, the log of how much likelier the mark's neighbours make it."""
    prior = _chances(evidence.get(tokens[i]), [1 / 3] * 3)
    clues = [_chances(evidence.get(clue), prior) for clue in _clues(tokens, i)]
    support = [sum(math.log(clue[role] / prior[role]) for clue in clues) for role in ROLES]
    if neighbours(tokens, i)[0] == BREAK:  # there is nothing to close
        support[OPENING] += 100
    elif tokens[i] == "'" and neighbours(tokens, i)[1] == BREAK:  # and here nothing to open
        support[CLOSING] += 5
    return support


def _inside_after(role: int, inside: bool) -> bool:
    return inside if role == NEITHER else role == OPENING


def _clues(tokens: Sequence[str], i: int) -> tuple[str, ...]:
    mark, (before, after) = tokens[i], neighbours(tokens, i)
    lead_in = tokens[i - 2] if i > 1 else BREAK
    return (
        f"{mark}|{token_class(before)}|{token_class(after)}",
        f"{mark}|<{lead_in}",
        f"{mark}|>{after}",
    )


def _chances(counts: Sequence[int] | None, prior: Sequence[float]) -> list[float]:
    counts = counts or (0, 0, 0)
    return [(n + 2 * p) / (sum(counts) + 2) for n, p in zip(counts, prior, strict=True)]
