"""Rules learned by counting: in this context, that is the usual answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from operator import ne
from typing import Protocol

Rules = list[dict[str, str]]  # context -> answer, one table a level, from general to specific
Context = tuple[str, ...]  # in a table, its facts are joined by "|"


class Question(Protocol):
    """The facts about one place in a text."""

    @property
    def guess(self) -> str:
        """The answer, unless a rule says otherwise."""


Level = Callable[[Question], Context]  # picks the facts that one table goes by


def learn_rules(
    levels: Sequence[Level],
    questions: Sequence[Question],
    answers: Sequence[str],
    *,
    exact: bool = False,
) -> Rules:
    """Level by level, keep the rules that mend more guesses than they spoil.

    One example may be chance, so a rule must gain two. With `exact`, the last level's need not.
    """
    if not questions:
        return []
    guesses = [question.guess for question in questions]
    rules: Rules = []
    for context_of in levels:
        # Most guesses are right already, and only a context with a wrong one can need a rule.
        doubtful = set(map(context_of, compress(questions, map(ne, guesses, answers))))
        contexts = enumerate(map(context_of, questions))
        places = {i: context for i, context in contexts if context in doubtful}
        examples = Counter((places[i], guesses[i], answers[i]) for i in places)
        table = _better_answers(examples, 0 if exact and context_of is levels[-1] else 1)
        for i, context in places.items():
            guesses[i] = table.get(context, guesses[i])
        rules.append({"|".join(context): answer for context, answer in table.items()})
    return rules


def _better_answers(examples: Counter[tuple[Context, str, str]], margin: int) -> dict[Context, str]:
    """From the counts of (context, guess, answer), each context's answer if it beats guessing."""
    already_right: Counter[Context] = Counter()
    votes: Counter[tuple[Context, str]] = Counter()
    for (context, guess, answer), number in examples.items():
        votes[context, answer] += number
        if guess == answer:
            already_right[context] += number
    table = {}
    for (context, answer), number in votes.items():
        if number > already_right[context] + margin:
            already_right[context] = number - margin
            table[context] = answer
    return table


def apply_rules(levels: Sequence[Level], rules: Rules, question: Question) -> str:
    answer = question.guess
    for context_of, table in zip(levels, rules, strict=False):
        answer = table.get("|".join(context_of(question)), answer)
    return answer
