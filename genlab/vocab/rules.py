"""Rules learned by counting: in this context, that is the usual answer."""

from collections import Counter
from collections.abc import Sequence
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
        examples = zip(contexts, guesses, answers, strict=True)
        already_right = Counter(context for context, guess, answer in examples if guess == answer)
        table = {}
        for (context, answer), votes in Counter(zip(contexts, answers, strict=True)).items():
            if votes > already_right[context] + 1:  # once may be chance
                already_right[context] = votes - 1
                table[context] = answer
        guesses = [table.get(context, old) for context, old in zip(contexts, guesses, strict=True)]
        rules.append(table)
    return rules


def apply_rules(rules: Rules, question: Question) -> str:
    answer = question.guess
    for table, context in zip(rules, question.contexts, strict=False):
        answer = table.get(context, answer)
    return answer
