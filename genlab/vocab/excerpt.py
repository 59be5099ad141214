"""The few rows that show how a vocabulary is laid out: its top, its cut, and UNK."""

from collections import Counter
from typing import NamedTuple

from genlab.vocab.vocabulary import Vocabulary

TOP, KEPT, CUT, LAST = 4, 2, 2, 2  # how many rows of each


class EntryRow(NamedTuple):
    id: int | None  # None for a token that was cut
    token: str
    times: int


class Excerpt(NamedTuple):
    entries: list[EntryRow]  # the first ones, and the rarest that were kept
    cut: list[EntryRow]  # the commonest that were not
    last: list[EntryRow]  # the markers and UNK


def excerpt(vocabulary: Vocabulary, counts: Counter[str]) -> Excerpt:
    """`counts` are of all the text's tokens, whether or not they have an entry."""
    rows = [EntryRow(i, token, vocabulary.counts[i]) for i, token in enumerate(vocabulary.entries)]
    specials = len(vocabulary.options.markers) + (vocabulary.unk is not None)
    ordinary, last = rows[: len(rows) - specials], rows[len(rows) - specials :]
    cut = [EntryRow(None, *each) for each in lost_tokens(vocabulary, counts).most_common(CUT)]
    rarest = sorted(ordinary, key=lambda row: -row.times)[-KEPT:]
    return Excerpt(sorted({*ordinary[:TOP], *rarest}), cut, last[-LAST:])


def lost_tokens(vocabulary: Vocabulary, counts: Counter[str]) -> Counter[str]:
    entries = vocabulary.token_to_index
    return Counter({token: times for token, times in counts.items() if token not in entries})
