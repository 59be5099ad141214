"""Rules learned by counting: in this context, that is the usual answer."""

import operator
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

Rules = list[dict[str, str]]  # context -> answer, one table a level, from general to specific


class Question(NamedTuple):
    guess: str  # the answer unless a rule says otherwise
    contexts: tuple[str, ...]  # one for each level


def learn_rules(questions: Sequence[Question], answers: Sequence[str]) -> Rules:
    """Level by level, keep the rules that mend more guesses than they spoil."""
    guesses = [question.guess for question in questions]
    rules: Rules = []
    for contexts in zip(*(question.contexts for question in questions), strict=True):
        # Most guesses are right already, and only a context with a wrong one can need a rule.
        doubtful = set(compress(contexts, map(operator.ne, guesses, answers)))
        places = [i for i, context in enumerate(contexts) if context in doubtful]
        table = _better_answers(Counter((contexts[i], guesses[i], answers[i]) for i in places))
        for i in places:
            guesses[i] = table.get(contexts[i], guesses[i])
        rules.append(table)
    return rules


def _better_answers(examples: Counter[tuple[str, str, str]]) -> dict[str, str]:
    """From the counts of (context, guess, answer), each context's answer if it beats guessing."""
    already_right: Counter[str] = Counter()
    votes: Counter[tuple[str, str]] = Counter()
    for (context, guess, answer), number in examples.items():
        votes[context, answer] += number
        if guess == answer:
            already_right[context] += number
    table = {}
    for (context, answer), number in votes.items():
        if number > already_right[context] + 1:  # once may be chance
            already_right[context] = number - 1
            table[context] = answer
    return table


def apply_rules(rules: Rules, question: Question) -> str:
    answer = question.guess
    for table, context in zip(rules, question.contexts, strict=False):
        answer = table.get(context, answer)
    return answer
