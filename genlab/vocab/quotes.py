"""Telling an opening straight quote from a closing one, and both from an apostrophe.

Taking them in turn fails for good after one unpaired mark. So each mark also weighs its
neighbours (`" said` closes, `" Why` opens), and the likeliest reading of the whole passage wins.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from genlab.vocab.scripts import BREAK, is_mark, token_class

PAIRED_MARKS = frozenset("\"'_*")
OPENING, CLOSING, NEITHER = ROLES = range(3)
BEGINS_INSIDE = -1.0  # the log-odds that a passage begins within a quotation

Evidence = dict[str, list[int]]  # for each clue, how often the mark had each role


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


def guess_roles(tokens: Sequence[str], evidence: Evidence) -> dict[int, int]:
    """The role of each paired mark, by position."""
    roles: dict[int, int] = {}
    for mark in PAIRED_MARKS.intersection(tokens):
        roles |= _likeliest_roles(tokens, mark, evidence)
    return roles


class _Move(NamedTuple):
    score: float  # the log-likelihood of the best reading that ends with this move
    was_inside: bool  # a quotation
    role: int


def _likeliest_roles(tokens: Sequence[str], mark: str, evidence: Evidence) -> dict[int, int]:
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
            for role in ROLES
        ]
        # Of the moves that lead to one state, the best comes last and stays.
        trail.append({_inside_after(move.role, move.was_inside): move for move in sorted(moves)})
        best = {inside: move.score for inside, move in trail[-1].items()}

    roles, inside = {}, best[True] > best[False]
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
