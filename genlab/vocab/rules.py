"""Rules learned by counting: where a book overrules a default.

Each place in a text is described by its *facts*, such as the mark that stands there, the token
after it, and the default answer. A table looks at a few of those facts, and holds the book's answer
wherever that beats the answer so far. Later tables look at more facts, and overrule earlier ones.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import itemgetter, ne
from typing import NamedTuple

MARGIN = 2  # one example may be chance, so a rule must mend two more answers than it spoils
# A sure rule needs so many examples, and so many more for each one against it.
FEWEST_SURE, SURE_ODDS = 8, 30

Facts = dict[str, str]
Example = tuple[Facts, str]  # a place in the book, and the book's answer there


class Table(NamedTuple):
    facts: list[str]  # the names of those that it looks at
    answers: dict[str, str]  # by those facts' values, joined with tabs


Rules = list[Table]


def learn_rules(levels: Iterable[str], examples: Sequence[Example], margin: int = MARGIN) -> Rules:
    """A table for each level, such as "mark after". A level names at least two facts."""
    places, truths = [facts for facts, _ in examples], [truth for _, truth in examples]
    answers = [facts["default"] for facts in places]
    rules = []
    for names in map(str.split, levels):
        context_of = itemgetter(*names)
        mistakes = compress(examples, map(ne, answers, truths))
        wrong = Counter((context_of(facts), truth) for facts, truth in mistakes)
        # Only a context with enough mistakes can get a rule, and most have none.
        doubtful = {context for (context, _), times in wrong.items() if times >= margin}
        is_doubtful = map(doubtful.__contains__, map(context_of, places))
        contexts = {i: context_of(places[i]) for i in compress(count(), is_doubtful)}
        right = Counter(context for i, context in contexts.items() if answers[i] == truths[i])
        table = {}
        for (context, truth), mended in reversed(wrong.most_common()):  # the commonest stays
            if mended >= right[context] + margin:
                table[context] = truth
        for i, context in contexts.items():
            answers[i] = table.get(context, answers[i])
        rules.append(Table(names, {"\t".join(context): table[context] for context in table}))
    return [table for table in rules if table.answers]


def sure_rules(levels: Iterable[str], examples: Sequence[Example]) -> Rules:
    """A table for each level, with the contexts in which the book has hardly any other answer."""
    rules = []
    for names in map(str.split, levels):
        votes = Counter(("\t".join(itemgetter(*names)(facts)), truth) for facts, truth in examples)
        totals = Counter("\t".join(itemgetter(*names)(facts)) for facts, _ in examples)
        sure = {
            context: truth
            for (context, truth), times in votes.items()
            if times >= FEWEST_SURE + SURE_ODDS * (totals[context] - times)
        }
        rules.append(Table(names, sure))
    return rules


def apply_rules(rules: Rules, facts: Facts) -> str:
    answer = facts["default"]
    for names, answers in rules:
        answer = answers.get("\t".join([facts[name] for name in names]), answer)
    return answer
