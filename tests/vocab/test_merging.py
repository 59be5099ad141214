from collections import Counter

from genlab.vocab import split_text
from genlab.vocab.merging import MergeHistory
from genlab.vocab.subwords import subword_sample
from tests.helpers import STORY, vocabulary_of


def test_merge_by_merge_ends_where_the_speller_does_and_counts_never_rise():
    vocabulary = vocabulary_of(STORY, kind="subword", size=500)
    book = split_text(STORY, vocabulary.options)
    history = MergeHistory(
        vocabulary.tokenizer.merges, Counter(subword_sample(book, vocabulary.options))
    )
    last = len(history.merges)
    for word in [*book.words[:300], "naïve", "aaaa", "猫"]:
        assert history.stages(word, last)[-1][1] == vocabulary.spell([word])
    counts = [history.count(number) for number in range(1, last + 1)]
    assert counts == sorted(counts, reverse=True)
